// The one line in which the console reports what it did, or why it could not.

const toast = document.querySelector("#toast");
const [line, offerLink, undoButton, dismissButton] = toast.children;
const KEPT = "chaffwall-message";
let timer;

export function say(message, { isBad = false, canUndo = false, offer } = {}) {
  line.textContent = message;
  toast.classList.toggle("bad", isBad);
  Object.assign(offerLink, { hidden: !offer, textContent: offer?.text ?? "", href: offer?.url ?? "#main" });
  undoButton.hidden = !canUndo;
  dismissButton.hidden = !message;
  clearTimeout(timer);
  if (message && !isBad && !canUndo && !offer) timer = setTimeout(say, 8000, "");
}

export function reloadSaying(message) {
  sessionStorage.setItem(KEPT, message);
  location.assign(location.href.split("#")[0]); // a reload would offer to send a form again
}

export const UNREACHABLE = "The server did not answer. Check the connection and try again.";

// The console refuses in plain text and the gateway in JSON; a proxy's own page is not worth showing.
export function causeOf(status, type, body) {
  if (type?.startsWith("text/plain")) return body;
  return type?.includes("problem+json") ? JSON.parse(body).detail : `The server answered with error ${status}.`;
}

dismissButton.addEventListener("click", () => say(""));
say(sessionStorage.getItem(KEPT) ?? "");
sessionStorage.removeItem(KEPT);
