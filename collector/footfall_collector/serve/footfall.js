/* Footfall's browser script: <script defer src="https://COLLECTOR/footfall.js" data-token="..."></script> */
(() => {
  "use strict";

  const DELAY_MS = 2000;
  const MAX_DELAY_MS = 60000;
  const MAX_QUEUED = 1000;
  const MAX_PROPERTIES = 64;
  // A page may have 64 KiB of keepalive requests under way, and its own must fit too.
  const KEEPALIVE_BYTES = 65536;
  const BATCH_BYTES = 16000;
  const MARK = "data-footfall";

  // Nothing here may throw into the page, nor leave it a rejected promise.
  const guarded = (action) => (...args) => {
    try {
      action(...args)?.catch?.(() => {});
    } catch {}
  };

  const text = (value, length = 200) =>
    value === undefined || value === null ? undefined : String(value).slice(0, length).replace(/\p{Cs}/gu, "\ufffd");

  const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

  function visitorId(storage) {
    const fresh = randomId();
    try {
      const kept = { local: () => localStorage, session: () => sessionStorage }[storage]?.();
      if (!kept) return fresh;
      if (!kept.getItem("footfall.visitor")) kept.setItem("footfall.visitor", fresh);
      return kept.getItem("footfall.visitor");
    } catch {
      return fresh;
    }
  }

  // Only plain values are kept: an object may hold anything, and one bad event would spoil its batch.
  function plain(properties) {
    const entries = Object.entries(properties ?? {})
      .filter(([, value]) => ["string", "number", "boolean", "bigint"].includes(typeof value))
      .slice(0, MAX_PROPERTIES);
    return Object.fromEntries(entries.map(([name, value]) => [text(name), text(value, 1000)]));
  }

  function outbox(url) {
    const queue = [];
    let timer;
    let delay = DELAY_MS;

    const later = () => (timer ??= setTimeout(guarded(flush), delay * (0.75 + Math.random() / 2)));

    async function post(events, keepalive) {
      const sent = new Date();
      const body = JSON.stringify(events.map((event) => Object.assign(event, { sent })));
      keepalive &&= new Blob([body]).size <= KEEPALIVE_BYTES;
      // Plain text, with no header of our own, needs no preflight.
      const options = { method: "POST", body, keepalive, credentials: "omit", referrerPolicy: "strict-origin" };
      const status = await fetch(url, options).then((reply) => reply.status, () => 0);
      if (status === 0 || status === 408 || status === 429 || status >= 500) {
        queue.unshift(...events.slice(0, Math.max(0, MAX_QUEUED - queue.length)));
        if (!timer) delay = Math.min(delay * 2, MAX_DELAY_MS);
        later();
      } else {
        delay = DELAY_MS;
      }
    }

    function flush() {
      timer = clearTimeout(timer);
      for (let first = true; queue.length; first = false) {
        let count = 0;
        for (let size = 0; count < queue.length && size < BATCH_BYTES; count++) {
          size += new Blob([JSON.stringify(queue[count])]).size;
        }
        guarded(post)(queue.splice(0, count), first || document.hidden);
      }
    }

    function add(event) {
      if (queue.length < MAX_QUEUED) queue.push(event);
      if (document.hidden || (queue.length >= 40 && delay === DELAY_MS)) flush();
      else later();
    }

    return { queue, add, flush };
  }

  // A path tells which page was opened. Its query, its ids and the user's name would tell who opened it.
  function pagePath(user) {
    const route = /^#!?\//.test(location.hash) ? location.hash.replace(/^#!?|\?.*/g, "") : "";
    const own = user && encodeURIComponent(user);
    const isId = /^\d+$|\d{4}|^(?=.*\d)[\w-]{16,}$/;
    return ((route ? location.pathname.replace(/\/$/, "") : location.pathname) + route)
      .split("/")
      .map((part) => (isId.test(part) ? ":id" : user && (part === own || part === user) ? ":user" : part))
      .join("/");
  }

  // The name of a shortcut, or nothing for a key that may be part of what somebody types.
  function shortcut(event) {
    const { key, ctrlKey, altKey, metaKey, shiftKey } = event;
    const target = event.composedPath()[0];
    const typing = target.isContentEditable || target.matches?.("input, textarea, select") || target.tagName?.includes("-");
    if (event.repeat || event.isComposing || target.type === "password") return;
    if (["Control", "Alt", "AltGraph", "Meta", "Shift"].includes(key) || event.getModifierState("AltGraph")) return;
    // Option on a Mac, and Ctrl with Alt on Windows, type characters.
    if (!/^F\d+$/.test(key) && !(altKey && !metaKey ? !typing : ctrlKey || metaKey)) return;
    const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
    return [ctrlKey && "Ctrl", altKey && "Alt", shiftKey && "Shift", metaKey && "Meta", name].filter(Boolean).join("+");
  }

  function start(script) {
    const settings = script.dataset;
    const url = new URL("v1/events", settings.collector?.replace(/\/?$/, "/") ?? script.src);
    if (settings.token) url.searchParams.set("token", settings.token);
    const { queue, add, flush } = outbox(url);
    const visitor = visitorId(settings.storage ?? "local");
    let who = { user: text(settings.user), customer: text(settings.customer) };
    let viewed;

    function track(name, properties) {
      if (typeof name !== "string" || !/[^\s\x1c-\x1f\x85]/.test(text(name))) return;
      const context = {
        page: pagePath(who.user),
        window: `${innerWidth}x${innerHeight}`,
        screen: `${screen.width}x${screen.height}`,
        language: navigator.language,
        bot: navigator.webdriver || undefined,
      };
      const event = { name: text(name), id: randomId(), time: new Date(), service: text(settings.service), visitor };
      add({ ...event, ...who, properties: { ...plain(context), ...plain(properties) } });
    }

    function identify(given) {
      const { user, customer = who.customer } = given ?? {};
      who = { user: text(user), customer: text(customer) };
      // A page often learns its user just after it loads. What was sent once must not change, or it would count twice.
      for (const event of queue) {
        if (event.sent || event.user) continue;
        Object.assign(event, who);
        if (event.properties.page === pagePath()) event.properties.page = pagePath(who.user);
      }
    }

    const page = (properties) => track("page.view", properties);
    const listen = (target, type, action) => target?.addEventListener(type, guarded(action), true);

    function viewIfNew() {
      const place = location.pathname + (/^#!?\//.test(location.hash) ? location.hash.split("?")[0] : "");
      if (place === viewed || document.prerendering) return;
      viewed = place;
      page();
    }

    if (settings.pages !== "false") {
      if (window.navigation?.currentEntry) listen(navigation, "currententrychange", viewIfNew);
      // Without the Navigation API, only a look can tell that the page has called pushState.
      else setInterval(guarded(viewIfNew), 250);
      listen(document, "prerenderingchange", viewIfNew);
      listen(window, "pageshow", (event) => event.persisted && page());
      viewIfNew();
    }
    if (settings.shortcuts !== "false") {
      listen(window, "keydown", (event) => {
        const keys = shortcut(event);
        if (keys) track("shortcut", { keys });
      });
    }
    listen(window, "click", (event) => {
      const path = event.composedPath();
      const marked = path.find((node) => node.hasAttribute?.(MARK));
      // A click on a label is followed by one on its control.
      const control = path.find((node) => node.control)?.control;
      if (!marked || (control && !path.includes(control) && marked.contains(control))) return;
      const properties = { via: event.detail || event.pointerType ? "pointer" : "keyboard" };
      for (const { name, value } of marked.attributes) {
        if (name.startsWith(`${MARK}-`)) properties[name.slice(MARK.length + 1)] = value;
      }
      track(marked.getAttribute(MARK), properties);
    });
    listen(document, "visibilitychange", () => document.hidden && flush());
    listen(window, "pagehide", flush);
    return { track, identify, page, flush };
  }

  guarded(() => {
    const early = window.footfall;
    if (early?.track) return;
    const script = document.currentScript;
    let actions = {};
    if (!navigator.globalPrivacyControl) guarded(() => (actions = start(script)))();
    const footfall = { push: guarded(([name, ...args]) => footfall[name](...args)) };
    for (const name of ["track", "identify", "page", "flush"]) footfall[name] = guarded((...args) => actions[name]?.(...args));
    window.footfall = footfall;
    if (Array.isArray(early)) early.forEach((call) => footfall.push(call));
  })();
})();
