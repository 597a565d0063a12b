// A browser caches a failed `import()` until the page is reloaded. So the build makes every import wait for
// `fetchChunks`, which first loads the files into the HTTP cache with requests that can be retried.
import { AfterturnError } from '../../protocol/errors.ts';
import { addCatalog, catalogOf } from '../language/catalog.ts';
import { t } from '../language/text.ts';

const RESPONSE_TIMEOUT_MS = 15_000;
const fetched = new Set(
  [...document.querySelectorAll('link[rel=modulepreload]')].map((link) => link.getAttribute('href')),
);

async function fetchOnce(file: string): Promise<void> {
  const url = `/${file}`;
  if (fetched.has(url)) return;
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), RESPONSE_TIMEOUT_MS);
  const response = await fetch(url, { signal: limit.signal }).finally(() => clearTimeout(timer));
  // A proxy answers with a 5xx status when the daemon is down.
  if (response.status >= 500) throw new Error(response.statusText);
  if (response.ok && file.endsWith('.json')) addCatalog(await response.json());
  else await response.arrayBuffer();
  fetched.add(url);
}

export async function fetchChunks(files: string[] = []): Promise<void> {
  const catalogs = files.flatMap((file) => catalogOf(file) ?? []);
  await Promise.all([...files, ...catalogs].map(fetchOnce)).catch(() => {
    throw new AfterturnError('daemon_unavailable', t('Afterturn does not answer. Try again when it is back.'));
  });
}
