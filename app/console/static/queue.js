// Working through a list of submissions, by keyboard or by pointer.

import { decide, undo } from "./decisions.js";
import { say } from "./toast.js";

const RETRY_MS = 3000;
const KEYS_OFF = "chaffwall-keys-off";
const STAYS_IN = { spam: "spam", ham: "published", trust: "published", remove: "removed" };

const one = (selector) => document.querySelector(selector);
const shown = () => [...document.querySelectorAll(".entry:not([hidden])")];
const box = (entry) => entry.firstElementChild;
const selected = () => shown().filter((entry) => box(entry).checked);
const current = () => one(".entry.current:not([hidden])");

let unanswered = 0;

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
  if (cleared) {
    const hasMore = "wholeQueue" in cleared.dataset && one("[data-waiting]").dataset.waiting !== "0";
    cleared.hidden = shown().length > 0 || one(".more") !== null || unanswered > 0;
    [cleared.children[0].hidden, cleared.children[1].hidden] = [hasMore, !hasMore];
  }
  // Only a page that is about its list opens on the first entry: elsewhere that may be out of sight.
  if (one("[data-opens-on-first]") && !current()) moveTo(shown()[0], { focus: false });
}

function select(entries, checked) {
  for (const entry of entries) box(entry).checked = checked;
  refresh();
}

async function apply(action, wanted) {
  const isRemoved = ({ dataset }) => dataset.folder === "removed";
  const entries = action === "trust" ? wanted : wanted.filter((entry) => (action === "restore") === isRemoved(entry));
  if (!entries.length) return wanted.length && say("Restore it first.");
  const before = shown();
  const leaves = !["all", STAYS_IN[action]].includes(one(".entries").dataset.folder);
  const note = one("[data-note]");
  const deciding = decide(action, entries, note.value);
  note.value = "";
  unanswered += 1;
  for (const entry of entries) entry.hidden = leaves;
  select(entries, false);
  const rest = before.slice(before.indexOf(entries[0])).filter((entry) => !entries.includes(entry));
  moveTo(rest[0] ?? shown().at(-1));
  const undecided = await deciding;
  unanswered -= 1;
  comeBackTo(undecided);
}

// The next key should decide what came back.
function comeBackTo(entries) {
  for (const entry of entries) entry.hidden = false;
  if (entries.length) select(selected(), false);
  moveTo(entries[0]);
  select(entries.length > 1 ? entries : [], true);
}

const takeBack = async (decision) => comeBackTo(await undo(decision));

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
  t: () => apply("trust", targets()),
  z: () => takeBack(),
  u: () => takeBack(),
  x: () => current() && select([current()], !box(current()).checked),
  a: () => select(shown(), selected().length < shown().length),
  o: () => current()?.querySelector("[data-open]").click(),
  "/": () => one("[type=search]")?.select(),
  "?": help,
};

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select") || one("dialog[open]");
  if (key === "escape" && event.target.matches("[type=search], [data-note]")) moveTo(current());
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  if (!one("zu".includes(key) ? ".entries, .decisions, [data-waiting]" : ".entries") || localStorage.getItem(KEYS_OFF)) return;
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
  const { undoDecision, confirm: question } = target.closest("[data-undo-decision]")?.dataset ?? {};
  if (undoDecision && clicks < 2 && (!question || confirm(question))) takeBack(undoDecision);
  if (target.closest("[data-help]")) help();
});

document.addEventListener("focusin", ({ target }) => moveTo(target.closest(".entry"), { focus: false }));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-keys-on]")) localStorage.setItem(KEYS_OFF, target.checked ? "" : "yes");
  if (target.matches("[data-select-all]")) select(shown(), target.checked);
  refresh();
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ target }) => {
    if (target.matches(".more")) setTimeout(() => target.dispatchEvent(new Event("retry")), RETRY_MS);
  });
}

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
