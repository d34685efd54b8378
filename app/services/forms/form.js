// Chaffwall's form script. It adds two fields to a site's forms: `honeypot`, which people cannot see, and `form_token`,
// which says when the form was opened and whether anyone typed. It stores nothing, and reads nothing that is typed.
(() => {
  const PATIENCE = 4000; // milliseconds that a form which is being sent waits for its token
  const script = document.currentScript;
  const settings = { ...script?.dataset, ...window.chaffwallForm };
  const source = settings.tokens ? new URL(settings.tokens, location.href) : new URL("form-token", script.src);
  const started = performance.now();
  // After Back or a reload, the browser may have put back what was typed.
  const isRevisit = ["back_forward", "reload"].includes(performance.getEntriesByType("navigation")[0]?.type);
  const guards = new WeakMap();

  const isWanted = (form) =>
    settings.forms ? form.matches(settings.forms) : form.matches("[method=post i]") || form.querySelector("textarea");

  function field(form, name, properties) {
    const own = form.querySelector(`input[name=${name}]`);
    return own ?? form.appendChild(Object.assign(document.createElement("input"), { name, ...properties }));
  }

  function guard(form) {
    const token = field(form, "form_token", { type: "hidden" });
    const honeypot = field(form, settings.honeypot ?? "honeypot", { type: "text", autocomplete: "off", tabIndex: -1, hidden: true });
    honeypot.style.setProperty("display", "none", "important"); // so neither screen readers nor autofill meet it
    let [tokens, fetching, hasTyped, hasWaited] = [null, null, isRevisit, false];

    const show = () => tokens && (token.value = hasTyped ? tokens.typed : tokens.opened);
    const prepare = () => {
      source.searchParams.set("age", Math.floor((performance.now() - started) / 1000));
      return (fetching ??= fetch(source, { method: "POST", credentials: "omit", referrerPolicy: "no-referrer" })
        .then((answer) => (answer.ok ? answer.json() : Promise.reject()))
        .then((fresh) => (tokens = fresh))
        .then(show, () => setTimeout(() => (fetching = null), PATIENCE)));
    };
    // A token is good once, and a page may stay open for a second comment.
    const spend = () => setTimeout(() => tokens && (tokens = fetching = null));

    return {
      prepare,
      typed() {
        hasTyped = true;
        show();
        prepare();
      },
      clicked: spend,
      sending(event) {
        if (tokens || hasWaited || !form.requestSubmit) return spend();
        event.preventDefault();
        event.stopImmediatePropagation();
        const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE));
        Promise.race([prepare(), timeout]).then(() =>
          setTimeout(() => {
            hasWaited = true;
            form.requestSubmit(event.submitter);
            hasWaited = false;
          }),
        );
      },
    };
  }

  function guardAround(element) {
    const form = element?.form ?? element?.closest?.("form");
    if (form instanceof HTMLFormElement && !guards.has(form) && isWanted(form)) guards.set(form, guard(form));
    return guards.get(form);
  }

  // On the window, so that they come before the page's own handlers, and reach forms that are added later.
  const on = (name, handler) => addEventListener(name, handler, true);
  on("focusin", ({ target }) => guardAround(target)?.prepare());
  for (const name of ["input", "paste", "keydown"]) {
    on(name, (event) => event.isTrusted && guardAround(event.target)?.typed());
  }
  // A rich text editor in a frame shows only that it has the focus.
  on("blur", () => setTimeout(() => document.activeElement?.matches("iframe") && guardAround(document.activeElement)?.typed()));
  on("click", ({ target }) => target.closest?.("button, input")?.type === "submit" && guardAround(target)?.clicked());
  on("submit", (event) => guardAround(event.target)?.sending(event));

  // Most readers never reach the form, and cause no request.
  const watcher = new IntersectionObserver((seen) => {
    for (const { target, isIntersecting } of seen) if (isIntersecting) guardAround(target).prepare();
  });
  const begin = () => [...document.forms].filter(guardAround).forEach((form) => watcher.observe(form));
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", begin);
  else begin();
})();
