// Sends decisions one after another, so that the keyboard never waits and undo always means the latest.

import { UNREACHABLE, causeOf, say } from "./toast.js";

const DONE = { spam: "Marked as spam", ham: "Marked as not spam", remove: "Removed", restore: "Restored" };
const OPPOSITE = { remove: "restore", restore: "remove" };
const history = [];
let last = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent && event.preventDefault());

function inTurn(task) {
  unsent += 1;
  last = last
    .then(task)
    .catch((error) => say(error.message, { isBad: true, canUndo: history.length > 0 }))
    .finally(() => (unsent -= 1));
  return last;
}

async function post(path, body, entries) {
  const seen = entries.map(({ dataset: { id, state, through, since } }) => ({ id, state, through, since }));
  const response = await fetch(document.querySelector(".entries").dataset.site + path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "HX-Request": "true" },
    body: JSON.stringify({ ...body, entries: seen }),
  }).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!response.ok) throw new Error(causeOf(response.status, response.headers.get("content-type"), await response.text()));
  const answer = await response.json();
  for (const entry of entries) show(entry, answer.now[entry.dataset.id], answer.overtaken?.[entry.dataset.id]);
  for (const count of document.querySelectorAll("[data-waiting]")) count.textContent = answer.waiting.toLocaleString("en");
  return answer;
}

function show(entry, now, overtaken) {
  if (!now) return void (entry.hidden = true); // it has been deleted
  Object.assign(entry.dataset, { state: now.state, folder: now.folder });
  entry.querySelector("[data-standing]").innerHTML = now.standing; // escaped by the server's template
  Object.assign(entry.querySelector("[data-overtaken]"), { hidden: !overtaken, textContent: overtaken ?? "" });
  if (overtaken) entry.hidden = false;
}

export function decide(action, entries) {
  return inTurn(async () => {
    const before = entries.map((entry) => entry.dataset.state);
    const answer = await post("decide", { action }, entries).catch((error) => {
      for (const entry of entries) entry.hidden = false;
      throw error;
    });
    const changed = entries.filter((entry) => answer.changed.includes(entry.dataset.id));
    if (answer.decision || (OPPOSITE[action] && changed.length)) {
      const states = new Map(entries.map((entry, place) => [entry, before[place]]));
      history.push({ action, decision: answer.decision, entries: changed.length ? changed : entries, states });
    }
    const count = answer.changed.length;
    const causes = Object.values(answer.overtaken);
    const done = count ? `${DONE[action]}${count > 1 ? `: ${count.toLocaleString("en")} submissions` : ""}.` : "";
    const left = causes.length > 1 ? `${causes.length} changed since you loaded them, and were left alone.` : causes[0];
    const message = [done, left].filter(Boolean).join(" ") || "Another moderator had already decided the same.";
    say(message, { isBad: causes.length > 0, canUndo: count > 0 && history.length > 0 });
  });
}

// Resolves to the entries that came back.
export async function undo() {
  let entries = [];
  await inTurn(async () => {
    const step = history.at(-1);
    if (!step) return say("There is nothing to undo.");
    const { action, decision, states } = step;
    await post(decision ? "undo" : "decide", decision ? { decision } : { action: OPPOSITE[action] }, step.entries);
    ({ entries } = history.pop());
    for (const entry of entries) entry.hidden = false;
    const stands = entries.some((entry) => entry.dataset.state !== states.get(entry));
    const message = stands ? "Your decision is undone, but another moderator's still stands." : "Undone.";
    say(message, { isBad: stands, canUndo: history.length > 0 });
  });
  return entries;
}
