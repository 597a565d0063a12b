// Fetches the thread that the address names while the main bundle is still loading. Its socket can open only later,
// and then needs two round trips. The page's first script has this file, so it imports no other code.
import type { Thread } from '../../protocol/records.ts';

export const PAGE = { turns: 10, items: 200, bytes: 256 * 1024 };

/** The app is not drawn until the answer is there, so a slow one is left to the socket. */
const TIMEOUT_MS = 1000;

declare global {
  var firstThread: Promise<Thread | undefined> | undefined;
}

/** Resolves with undefined on any failure, which the thread's follower then meets and explains. */
export async function fetchFirstThread(): Promise<Thread | undefined> {
  const id = /^\/threads\/([\w-]+)/.exec(location.pathname)?.[1];
  const token = JSON.parse(localStorage.getItem('afterturn.token') ?? 'null');
  if (!id || !token) return undefined;
  const query = new URLSearchParams(Object.entries(PAGE).map(([name, size]) => [name, String(size)]));
  const options = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  return fetch(`/api/threads/${id}?${query}`, options)
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
}
