// A browser caches a failed `import()` until the page is reloaded. So the build makes every import wait for
// `fetchChunks`, which first loads the files into the HTTP cache with requests that can be retried.
import { AfterturnError } from '../../protocol/errors.ts';
import { addCatalog, catalogOf } from '../language/catalog.ts';
import { t } from '../language/text.ts';

const RESPONSE_TIMEOUT_MS = 15_000;
const preloaded = [...document.querySelectorAll('link[rel=modulepreload]')].map((link) => link.getAttribute('href'));
/** Many rows can want a file at once, so they share its request. A failed one is forgotten. */
const requests = new Map<string, Promise<void>>();

function fetchOnce(file: string): Promise<void> | undefined {
  if (preloaded.includes(`/${file}`)) return undefined;
  if (!requests.has(file)) {
    const request = fetchFile(file);
    requests.set(file, request);
    request.catch(() => requests.delete(file));
  }
  return requests.get(file);
}

async function fetchFile(file: string): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), RESPONSE_TIMEOUT_MS);
  const response = await fetch(`/${file}`, { signal: limit.signal }).finally(() => clearTimeout(timer));
  // A proxy answers with a 5xx status when the daemon is down.
  if (response.status >= 500) throw new Error(response.statusText);
  // An upgrade removes the files of the build that this page runs.
  if (response.status === 404 && file.endsWith('.js'))
    throw new AfterturnError('not_found', t('Afterturn was updated.'));
  if (response.ok && file.endsWith('.json')) addCatalog(await response.json());
  else await response.arrayBuffer();
}

export async function fetchChunks(files: string[] = []): Promise<void> {
  const catalogs = files.flatMap((file) => catalogOf(file) ?? []);
  await Promise.all([...files, ...catalogs].map(fetchOnce)).catch((error: unknown) => {
    if (error instanceof AfterturnError) throw error;
    throw new AfterturnError('daemon_unavailable', t('Afterturn does not answer. Try again when it is back.'));
  });
}
