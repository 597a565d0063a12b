// Shows pushes while no page is open, and stands in for a page that cannot be loaded. It caches nothing.
self.addEventListener('install', (event) => {
  self.skipWaiting();
  // Where the browser has routes, no request waits for this worker to start.
  event.addRoutes?.([
    { condition: { requestMode: 'navigate' }, source: 'race-network-and-fetch-handler' },
    { condition: { urlPattern: '/*' }, source: 'network' },
  ]);
});
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

const WAITING_PAGE = `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Afterturn</title>
<main style="margin: 35vh 24px 0; font: 15px/1.6 system-ui; text-align: center">
<h1 style="font-size: 20px">Afterturn does not answer</h1>
<p>This page keeps trying, and your drafts and waiting messages are kept.<br>If the daemon was stopped, run <code>afterturn</code>.
</main>
<script>setTimeout(() => location.reload(), 2000)</script>`;

self.addEventListener('fetch', (event) => {
  if (event.request.mode !== 'navigate') return;
  const headers = { 'content-type': 'text/html; charset=utf-8' };
  event.respondWith(fetch(event.request).catch(() => new Response(WAITING_PAGE, { status: 503, headers })));
});

// Chromium forgets a notice that is being shown while anyone lists them, so this worker and the pages share a lock.
self.addEventListener('push', (event) =>
  event.waitUntil(navigator.locks.request('notices', () => notify(event.data.json()))),
);

/** A thread's newest takes the place of its last. One that was sent again, or was overtaken, makes no sound. */
async function notify({ kind, title, text, at, threadId }) {
  // Extra usage is told only once, so the end of the turn must not replace it.
  const tag = kind === 'extra_usage' ? kind : (threadId ?? 'test');
  const [shown] = await self.registration.getNotifications({ tag });
  const renotify = !(shown?.timestamp >= at);
  const options = { body: text, timestamp: at, tag, renotify, data: { threadId }, icon: '/icon-192.png' };
  return self.registration.showNotification(title, options);
}

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data.threadId));
});

/** At this browser's own address for the daemon, which need not be the one in the push. */
async function show(threadId) {
  const url = new URL(threadId ? `/threads/${encodeURIComponent(threadId)}` : '/', self.location.origin).href;
  const pages = await self.clients.matchAll({ type: 'window' });
  const page = pages.find((open) => open.url === url) ?? pages[0];
  if (!page) return self.clients.openWindow(url);
  if (threadId) page.postMessage({ threadId });
  return page.focus();
}
