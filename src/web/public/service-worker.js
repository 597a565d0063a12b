// Shows pushes while no page is open. It handles no fetch, so it caches nothing and slows no load.
self.addEventListener('install', () => self.skipWaiting());
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

self.addEventListener('push', (event) => {
  const { title, text, at, threadId } = event.data.json();
  // A thread's newest takes the place of its last.
  const options = { body: text, timestamp: at, tag: threadId ?? 'test', renotify: true, data: { threadId } };
  event.waitUntil(self.registration.showNotification(title, { ...options, icon: '/icon-192.png' }));
});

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
