// Shows pushes while no page is open, and serves a fallback page while the daemon is down. It caches nothing.
self.addEventListener('install', (event) => {
  self.skipWaiting();
  // In browsers that support static routes, requests do not have to wait for this worker to start.
  event.addRoutes?.([
    { condition: { requestMode: 'navigate' }, source: 'race-network-and-fetch-handler' },
    { condition: { urlPattern: '/*' }, source: 'network' },
  ]);
});
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

/** The page puts this worker's words in its address, in the page's language. */
const given = new URLSearchParams(self.location.search);

/** A browser updates a worker under the address that it was registered with, which may hold no text. */
const ENGLISH = {
  lang: 'en',
  title: 'Afterturn does not answer',
  text: 'This page keeps trying, and your drafts and unsent messages are kept.',
  advice: 'If the daemon was stopped, run `afterturn`.',
};

/** Returns a text of the waiting page as HTML. */
const worded = (name) =>
  (given.get(name) ?? ENGLISH[name])
    .replace(/[<&"]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/`(.+?)`/g, '<code>$1</code>');

const WAITING_PAGE = `<!doctype html>
<html lang="${worded('lang')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Afterturn</title>
<main style="margin: 35vh 24px 0; font: 15px/1.6 system-ui; text-align: center">
<h1 style="font-size: 20px">${worded('title')}</h1>
<p>${worded('text')}<br>${worded('advice')}
</main>
<script>setTimeout(() => location.reload(), 2000)</script>`;

self.addEventListener('fetch', (event) => {
  if (event.request.mode !== 'navigate') return;
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  event.respondWith(fetch(event.request).catch(() => new Response(WAITING_PAGE, { status: 503, headers })));
});

// Chromium loses a notification if the list is read while it is being shown, so this worker and pages share a lock.
self.addEventListener('push', (event) =>
  event.waitUntil(navigator.locks.request('notices', () => notify(event.data.json()))),
);

/** Shows a push, replacing the thread's previous one. A repeated or out-of-order push makes no sound. */
async function notify({ kind, title, text, at, threadId }) {
  // The extra usage warning is sent only once, so it has its own tag and later pushes do not replace it.
  const tag = kind === 'extra_usage' ? kind : (threadId ?? 'test');
  const [shown] = await self.registration.getNotifications({ tag });
  const renotify = !(shown?.timestamp >= at);
  const body = text.replace(/^[^:.]+/, (opening) => given.get(kind) ?? opening);
  const options = { body, timestamp: at, tag, renotify, data: { threadId }, icon: '/icon-192.png' };
  return self.registration.showNotification(title, options);
}

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data.threadId));
});

/** Opens the thread at this browser's own address for the daemon, which can differ from the address in the push. */
async function show(threadId) {
  const url = new URL(threadId ? `/threads/${encodeURIComponent(threadId)}` : '/', self.location.origin).href;
  const pages = await self.clients.matchAll({ type: 'window' });
  const page = pages.find((open) => open.url === url) ?? pages[0];
  if (!page) return self.clients.openWindow(url);
  if (threadId) page.postMessage({ threadId });
  return page.focus();
}
