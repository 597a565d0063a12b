// The daemon adds this script to each previewed page. It runs as part of that page, so the app trusts nothing that it says.
(() => {
  const MAX_TEXT_CHARS = 2000;
  const MAX_ERRORS = 200;
  /** A cookie can expire without any change that the page could see. */
  const MAX_COOKIE_AGE_MS = 10_000;
  const { app, port, ports, stamp, isThirdParty } = JSON.parse(document.currentScript.dataset.settings);
  // A framework that hydrates the whole document would not expect this element.
  document.currentScript.remove();

  /** Wraps a function or class. `change` sees the arguments first, and can return others. */
  function intercept(owner, name, change) {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => Reflect.apply(original, self, change(...args) ?? args),
      construct: (original, args, kind) => Reflect.construct(original, change(...args) ?? args, kind),
    });
  }

  const realCookie = Object.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  const replaceCookie = (accessors) =>
    Object.defineProperty(Document.prototype, 'cookie', { ...realCookie, ...accessors });

  /** Does for scripts what the daemon does for the `Set-Cookie` header. */
  function keepCookies() {
    replaceCookie({
      set(cookie) {
        const forHost = String(cookie).replace(/;\s*domain\s*=[^;]*/gi, '');
        realCookie.set.call(this, isThirdParty ? `${forHost}; SameSite=None; Secure; Partitioned` : forHost);
      },
    });
  }

  /** Other previews share this host's cookies, so no script may touch them. The daemon reads and sets this page's own. */
  function askForCookies() {
    const Request = XMLHttpRequest;
    let known;
    // `document.cookie` is synchronous, so the request is too.
    function ask(query) {
      try {
        const request = new Request();
        request.open('POST', location.origin + location.pathname, false);
        request.setRequestHeader('afterturn-cookie', new URLSearchParams(query));
        request.send();
        return request.getResponseHeader('afterturn-cookie') ? request.responseText : undefined;
      } catch {
        return undefined;
      }
    }
    replaceCookie({
      get() {
        const cookies = realCookie.get.call(this).split('; ');
        const version = `${location.pathname} ${cookies.filter((cookie) => cookie.startsWith(`${stamp}=`))}`;
        if (known?.version !== version || Date.now() - known.at > MAX_COOKIE_AGE_MS)
          known = { version, at: Date.now(), text: ask({ get: '' }) ?? known?.text ?? '' };
        return known.text;
      },
      set: (cookie) => void ask({ set: cookie }),
    });
    // It would write to the shared cookies. Pages fall back on `document.cookie` in browsers that lack it.
    delete window.cookieStore;
  }

  /** Some browsers deny storage to a frame of another site, and most pages crash at that. */
  function keepStorage() {
    try {
      return void localStorage.length;
    } catch {
      // The frame's name outlasts a reload of the page, so the stored values are kept there.
    }
    const stored = window.name.startsWith('{"localStorage"') ? JSON.parse(window.name) : {};
    const saved = () => {
      window.name = JSON.stringify(stored);
      return true;
    };
    for (const name of ['localStorage', 'sessionStorage']) {
      const keys = () => Object.keys(stored[name]);
      const methods = {
        getItem: (key) => (keys().includes(String(key)) ? stored[name][key] : null),
        setItem: (key, value) => void Object.assign(stored[name], { [key]: value }),
        removeItem: (key) => void delete stored[name][key],
        clear: () => keys().forEach(methods.removeItem),
        key: (index) => keys()[index] ?? null,
        get length() {
          return keys().length;
        },
      };
      stored[name] = new Proxy(Object.assign(Object.create(methods), stored[name]), {
        set: (items, key, value) => Reflect.set(items, key, String(value)) && saved(),
        deleteProperty: (items, key) => Reflect.deleteProperty(items, key) && saved(),
      });
      Object.defineProperty(window, name, { value: stored[name], configurable: true });
    }
  }

  /** Pages name their thread's ports, as for an API or for hot reload. This device reaches them only through the preview. */
  function keepRequestsHere() {
    const here = (address) => {
      if (!URL.canParse(address)) return undefined;
      const url = new URL(address);
      const hosts = ['localhost', '127.0.0.1', '0.0.0.0', '[::1]', location.hostname];
      const named = Number(url.port);
      if (![port, ...ports].includes(named) || !hosts.includes(url.hostname)) return undefined;
      const origin = url.protocol.startsWith('ws') ? location.origin.replace('http', 'ws') : location.origin;
      return origin + (named === port ? '' : `/.afterturn/ports/${named}`) + url.pathname + url.search + url.hash;
    };
    for (const name of ['fetch', 'Request', 'WebSocket', 'EventSource'])
      intercept(window, name, (address, ...rest) => here(address) && [here(address), ...rest]);
    intercept(
      XMLHttpRequest.prototype,
      'open',
      (method, address, ...rest) => here(address) && [method, here(address), ...rest],
    );
    const correct = (element, name) => {
      const address = here(element?.getAttribute(name));
      // A page that is loaded from another port would look for its files on this one.
      if (address && !address.includes('/.afterturn/ports/')) element.setAttribute(name, address);
    };
    addEventListener('click', ({ target }) => correct(target.closest?.('a'), 'href'), true);
    addEventListener('submit', ({ target }) => correct(target, 'action'), true);
  }

  const tell = (type, text = '') => parent.postMessage({ afterturn: type, text: text.slice(0, MAX_TEXT_CHARS) }, app);

  function reportAddress() {
    const report = () => tell('address', location.pathname + location.search + location.hash);
    for (const name of ['pushState', 'replaceState']) intercept(history, name, () => void queueMicrotask(report));
    for (const name of ['popstate', 'hashchange', 'pageshow']) addEventListener(name, report);
    report();
  }

  function textOf(value) {
    if (value instanceof Error) return value.stack?.includes(value.message) ? value.stack : `${value}\n${value.stack}`;
    try {
      return typeof value === 'object' ? String(JSON.stringify(value)) : String(value);
    } catch {
      return Object.prototype.toString.call(value);
    }
  }

  function reportErrors() {
    let count = 0;
    const report = (text) => void (count++ < MAX_ERRORS && tell('error', text));
    intercept(console, 'error', (...args) => {
      const first = textOf(args.shift()).replace(/%[sdifoOc]/g, (mark) => (args.length ? textOf(args.shift()) : mark));
      report([first, ...args.map(textOf)].join(' '));
    });
    const onError = ({ target, error, message, filename, lineno }) => {
      if (target !== window) report(`Failed to load ${target.src || target.href}`);
      else report(error instanceof Error ? textOf(error) : `${message} (${filename}:${lineno})`);
    };
    addEventListener('error', onError, true);
    addEventListener('unhandledrejection', ({ reason }) => report(`Unhandled rejection: ${textOf(reason)}`));
    // Vite shows a compiler's error in an overlay instead of the console.
    const overlays = new MutationObserver((changes) => {
      for (const { localName, shadowRoot } of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
        if (localName !== 'vite-error-overlay') continue;
        report(['.message', '.file', '.frame'].map((part) => shadowRoot?.querySelector(part)?.textContent).join('\n'));
      }
    });
    addEventListener('DOMContentLoaded', () => document.body && overlays.observe(document.body, { childList: true }));
  }

  function selectorOf(element) {
    const { id, localName, classList, parentElement } = element;
    if (id) return `${localName}#${CSS.escape(id)}`;
    if (!parentElement || localName === 'body') return localName;
    const twins = [...parentElement.children].filter((other) => other.localName === localName);
    const classes = [...classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    const place = twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : '';
    return `${selectorOf(parentElement)} > ${localName}${classes.join('')}${place}`;
  }

  function offerPicking() {
    let outline;
    const stop = () => {
      outline?.remove();
      outline = undefined;
    };
    addEventListener('message', ({ source, origin, data }) => {
      if (source !== parent || origin !== app || data?.afterturn !== 'pick') return;
      stop();
      if (data.isOn) outline = document.documentElement.appendChild(document.createElement('div'));
    });
    // These listeners come before the page's own, so the click that picks an element does not also press it.
    const whilePicking = (name, act) => {
      const listener = (event) => {
        if (!outline) return;
        event.stopImmediatePropagation();
        act?.(event);
      };
      addEventListener(name, listener, true);
    };
    for (const name of ['pointerdown', 'pointerup', 'mouseup', 'touchstart', 'touchend']) whilePicking(name);
    whilePicking('mousedown', (event) => event.preventDefault());
    whilePicking('pointermove', ({ target }) => {
      const { top, left, width, height } = target.getBoundingClientRect();
      outline.style.cssText = `position: fixed; z-index: 2147483647; pointer-events: none; outline: 2px solid #1663c4;
        background: #1663c422; top: ${top}px; left: ${left}px; width: ${width}px; height: ${height}px`;
    });
    whilePicking('click', (event) => {
      event.preventDefault();
      stop();
      tell('element', `${selectorOf(event.target)}\n${event.target.outerHTML}`);
    });
    whilePicking('keydown', ({ key }) => key === 'Escape' && tell('cancel'));
  }

  if (stamp) askForCookies();
  else keepCookies();
  keepStorage();
  keepRequestsHere();
  if (parent === window || parent !== top) return;
  tell('load');
  reportAddress();
  reportErrors();
  offerPicking();
})();
