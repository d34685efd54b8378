// Working through a list of submissions, by keyboard or by pointer.

import { decide, undo } from "./decisions.js";
import { say } from "./toast.js";

const KEYS_OFF = "chaffwall-keys-off";
const STAYS_IN = { spam: "spam", ham: "published", remove: "removed" };

const one = (selector) => document.querySelector(selector);
const shown = () => [...document.querySelectorAll(".entry:not([hidden])")];
const box = (entry) => entry.firstElementChild;
const selected = () => shown().filter((entry) => box(entry).checked);
const current = () => one(".entry.current:not([hidden])");

function moveTo(entry, { focus = true } = {}) {
  if (!entry) return;
  one(".entry.current")?.classList.remove("current");
  entry.classList.add("current");
  if (!focus) return;
  entry.focus({ preventScroll: true });
  entry.scrollIntoView({ block: entry.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
}

function step(by) {
  const entries = shown();
  moveTo(current() ? entries[entries.indexOf(current()) + by] : entries[0]);
}

function refresh() {
  if (!one(".entries")) return;
  const count = selected().length;
  one("[data-bulk]").hidden = !count;
  one("[data-selected]").textContent = count ? `${count} selected` : "Select all";
  one("[data-select-all]").checked = count > 0 && count === shown().length;
  const cleared = one("[data-cleared]");
  if (cleared) cleared.hidden = shown().length > 0 || one(".more") !== null;
  // Only the queue opens on its first entry: elsewhere the list may be out of sight.
  if (cleared && !current()) moveTo(shown()[0], { focus: false });
}

function select(entries, checked) {
  for (const entry of entries) box(entry).checked = checked;
  refresh();
}

function apply(action, wanted) {
  const fits = ({ dataset }) =>
    (action === "restore") === (dataset.folder === "removed") && !(action === "remove" && dataset.through);
  const entries = wanted.filter(fits);
  if (!entries.length) {
    const hint = action === "remove" ? "Open the campaign's copies to remove them." : "Restore it first.";
    return wanted.length && say(hint);
  }
  const before = shown();
  const leaves = !["all", STAYS_IN[action]].includes(one(".entries").dataset.folder);
  select(entries, false);
  for (const entry of entries) entry.hidden = leaves;
  const rest = before.slice(before.indexOf(entries[0])).filter((entry) => !entries.includes(entry));
  moveTo(rest[0] ?? shown().at(-1));
  refresh();
  decide(action, entries).then(refresh);
}

async function takeBack() {
  const [first] = await undo();
  moveTo(first);
  select(first ? selected() : [], false); // the next key should decide what came back
}

function help() {
  one("[data-keys-on]").checked = !localStorage.getItem(KEYS_OFF);
  one("#help").showModal();
}

const targets = () => (selected().length ? selected() : [current()].filter(Boolean));
const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  s: () => apply("spam", targets()),
  h: () => apply("ham", targets()),
  r: () => apply(targets()[0]?.dataset.folder === "removed" ? "restore" : "remove", targets()),
  z: takeBack,
  u: takeBack,
  x: () => current() && select([current()], !box(current()).checked),
  a: () => select(shown(), selected().length < shown().length),
  o: () => current()?.querySelector("[data-open]").click(),
  "/": () => one("[type=search]")?.select(),
  "?": help,
};

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || one("dialog[open]");
  if (key === "escape" && event.target.matches("[type=search]")) moveTo(current());
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  if (!one(".entries") || localStorage.getItem(KEYS_OFF)) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(key)) KEYS[key](); // a key held down must not decide the whole queue
});

document.addEventListener("click", ({ target, detail: clicks }) => {
  const entry = target.closest(".entry");
  const action = target.closest("[data-action]")?.dataset.action;
  moveTo(entry, { focus: false });
  // The second half of a double click would land on the entry that has just moved up.
  if (action && clicks < 2) apply(action, entry ? [entry] : selected());
  if (target.closest("[data-undo]")) takeBack();
  if (target.closest("[data-help]")) help();
});

document.addEventListener("focusin", ({ target }) => moveTo(target.closest(".entry"), { focus: false }));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-keys-on]")) localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
  if (target.matches("[data-select-all]")) select(shown(), target.checked);
  refresh();
});

// A long campaign can reach into the next page, and its first row already stands for all of it.
document.addEventListener("htmx:afterSettle", () => {
  const campaigns = new Set();
  for (const entry of document.querySelectorAll(".entry[data-campaign]")) {
    if (campaigns.has(entry.dataset.campaign)) entry.remove();
    campaigns.add(entry.dataset.campaign);
  }
  refresh();
});

refresh();
