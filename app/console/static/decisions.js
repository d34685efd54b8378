// Sends decisions one after another, so that the keyboard never waits and undo always means the latest.
import { UNREACHABLE, causeOf, reloadSaying, say } from "./toast.js";

const history = [];
let last = Promise.resolve();
let unsent = 0;

addEventListener("beforeunload", (event) => unsent && event.preventDefault());
// A form may have made a later decision, which only the server knows of.
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "main" && history.splice(0));

// Resolves to the task's result, or to undefined if it failed.
function inTurn(task) {
  unsent += 1;
  last = last
    .then(task)
    .catch((error) => say(error.message, { isBad: true }))
    .finally(() => (unsent -= 1));
  return last;
}

async function post(path, body, entries) {
  const seen = entries.map(({ dataset: { id, state, through, since } }) => ({ id, state, through, since }));
  const response = await fetch(document.body.dataset.site + path, {
    method: "POST",
    headers: { "Content-Type": "application/json", "HX-Request": "true" },
    body: JSON.stringify({ ...body, entries: seen }),
  }).catch(() => Promise.reject(new Error(UNREACHABLE)));
  if (!response.ok) throw new Error(causeOf(response.status, response.headers.get("content-type"), await response.text()));
  const answer = await response.json();
  if (!answer.now) return answer;
  answer.overtaken = entries.filter((entry) => answer.now[entry.dataset.id]?.overtaken);
  for (const entry of entries) show(entry, answer.now[entry.dataset.id], answer.since);
  for (const count of document.querySelectorAll("[data-waiting]")) {
    count.textContent = answer.waiting.toLocaleString("en");
    count.dataset.waiting = answer.waiting;
  }
  if (entries.length) document.body.dispatchEvent(new Event("decided"));
  return answer;
}

// The server's templates have escaped what is set as HTML here.
function show(entry, now, since) {
  if (!now) return void (entry.hidden = true); // it has been deleted
  if (now.live) {
    const live = Object.assign(document.createElement("ol"), { innerHTML: now.live }).firstElementChild;
    for (const name of ["through", "campaign"]) delete entry.dataset[name];
    Object.assign(entry.dataset, live.dataset);
    entry.replaceChildren(...live.children);
  } else {
    Object.assign(entry.dataset, { state: now.state, folder: now.folder, since });
    entry.querySelector("[data-standing]").innerHTML = now.standing;
    entry.querySelector("[data-record]").innerHTML = now.record;
  }
  Object.assign(entry.querySelector("[data-overtaken]"), { hidden: !now.overtaken, textContent: now.overtaken ?? "" });
}

// Resolves to the entries that were not decided.
export async function decide(action, entries, note) {
  const left = await inTurn(async () => {
    const answer = await post("decide", { action, note }, entries);
    const { decision, overtaken, offer } = answer;
    if (decision && decision !== history.at(-1)?.decision) {
      history.push({ decision, entries: entries.filter((entry) => !overtaken.includes(entry)) });
    }
    const cause =
      overtaken.length > 1
        ? `${overtaken.length} changed since you loaded them, and were left alone. Decide again to overrule.`
        : overtaken[0]?.querySelector("[data-overtaken]").textContent;
    const message = [answer.message, cause].filter(Boolean).join(" ") || "It has been deleted.";
    say(message, { isBad: overtaken.length > 0, canUndo: Boolean(decision), offer });
    return overtaken;
  });
  return left ?? entries;
}

// Takes back that decision or else the latest, also one from an earlier page. Resolves to the entries that came back.
export async function undo(decision) {
  const outcome = await inTurn(async () => {
    const step = decision ? { decision } : (history.at(-1) ?? {});
    const entries = step.entries?.filter((entry) => entry.isConnected) ?? [];
    const answer = await post("undo", { decision: step.decision }, entries);
    if (!decision) history.pop();
    say(answer.message, { canUndo: history.length > 0 });
    return { entries, reload: answer.decision && !entries.length && answer.message };
  });
  if (outcome?.reload) reloadSaying(outcome.reload);
  return outcome?.entries ?? [];
}
