// What every page does: report on forms, and show where one is in a menu that scrolls.

import "./queue.js";
import { UNREACHABLE, causeOf, say } from "./toast.js";

const on = (name, handler) => document.addEventListener(name, handler);

on("htmx:responseError", ({ detail: { xhr } }) =>
  say(causeOf(xhr.status, xhr.getResponseHeader("content-type"), xhr.responseText), { isBad: true }),
);
on("htmx:sendError", () => say(UNREACHABLE, { isBad: true }));

on("htmx:afterSwap", ({ target, detail }) => {
  if (detail.requestConfig.verb === "post") say(target.dataset.notice ?? "");
  if (target.id === "main") target.focus({ preventScroll: true });
  if (target.id === "trial") target.scrollIntoView({ block: "nearest" });
});

on("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.querySelector("[data-upload]");
  if (bar && detail.total) Object.assign(bar, { hidden: false, value: detail.loaded / detail.total });
});

on("click", ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  getSelection().selectAllChildren(document.getElementById(target.dataset.copy));
  say(document.execCommand("copy") ? "Copied." : "It is selected: copy it with your keyboard."); // works without HTTPS too
});
on("change", ({ target }) => {
  const ticks = target.matches(".columns select") ? target.closest("li").querySelectorAll("[type=checkbox]") : [];
  for (const tick of ticks) tick.checked = false; // they are hidden unless this is the column of labels
});
on("change", ({ target }) => target.matches(".filters select") && target.form.requestSubmit());

for (const link of document.querySelectorAll("nav [aria-current]")) {
  const menu = link.parentElement;
  menu.scrollLeft = link.offsetLeft - (menu.clientWidth - link.clientWidth) / 2;
}
