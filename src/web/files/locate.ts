// Asks the daemon which names are files. The names of a whole page go in one call.
import { LIMITS } from '../../protocol/limits.ts';
import { client } from '../connection/daemon.ts';
import { BoundedCache } from '../ui/cache.ts';

const GATHER_MS = 30;
const FOUND_CACHE_MS = 60_000;
/** The agent often names a file just before it creates it. */
const MISSING_CACHE_MS = 1000;

type Batch = { names: string[]; files: Promise<({ path: string } | null)[]> };

const answers = new BoundedCache<{ path: Promise<string | undefined>; until: number }>(5000);
const batches = new Map<string, Batch>();

/** Resolves to the file's path from the root of the checkout. It never rejects. */
export function locate(threadId: string, name: string): Promise<string | undefined> {
  const key = `${threadId} ${name}`;
  const known = answers.get(key);
  if (known && Date.now() < known.until) return known.path;
  const batch = batchFor(threadId);
  const at = batch.names.push(name) - 1;
  const answer = {
    until: Infinity,
    path: batch.files.then((files) => {
      answer.until = Date.now() + (files[at] ? FOUND_CACHE_MS : MISSING_CACHE_MS);
      return files[at]?.path;
    }),
  };
  answers.set(key, answer);
  return answer.path;
}

function batchFor(threadId: string): Batch {
  const open = batches.get(threadId);
  if (open && open.names.length < LIMITS.locatedNames) return open;
  const names: string[] = [];
  const files = new Promise((resolve) => setTimeout(resolve, GATHER_MS))
    .then(async () => {
      if (batches.get(threadId)?.names === names) batches.delete(threadId);
      return (await client.call('locateFiles', { threadId, names })).files;
    })
    .catch(() => []);
  batches.set(threadId, { names, files });
  return { names, files };
}
