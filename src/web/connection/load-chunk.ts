// A browser caches a failed `import()` until the page is reloaded. So the build makes every import wait for
// `fetchChunks`, which first loads the files into the HTTP cache with requests that can be retried.
import { AfterturnError } from '../../protocol/errors.ts';

const RESPONSE_TIMEOUT_MS = 15_000;
const fetched = new Set([document.querySelector('script[type=module]')?.getAttribute('src')]);

async function fetchOnce(url: string): Promise<void> {
  if (fetched.has(url)) return;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), RESPONSE_TIMEOUT_MS);
  const response = await fetch(url, { signal: limit.signal }).finally(() => clearTimeout(timer));
  // A proxy answers with a 5xx status when the daemon is down.
  if (response.status >= 500) throw new Error(response.statusText);
  await response.arrayBuffer();
  fetched.add(url);
}

export async function fetchChunks(files: string[] = []): Promise<void> {
  await Promise.all(files.map((file) => fetchOnce(`/${file}`))).catch(() => {
    throw new AfterturnError('daemon_unavailable', 'Afterturn does not answer. Try again when it is back.');
  });
}
