// Finds a folder's files by name, for the composer, the palette and the links in texts.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { fdir } from 'fdir';
import { FileIndex } from './file-index.ts';

const MAX_HITS = 30;
const MAX_FILES_WITHOUT_GIT = 100_000;
const MAX_DEPTH_WITHOUT_GIT = 12;
const MAX_LISTINGS = 8;
/** A listing is used this long, so that each keystroke does not list the folder again. */
const FRESH_MS = 2000;
const MAX_UNUSED_MS = 5 * 60_000;
/** A search waits for a new listing if the last one took no longer. Otherwise it uses the old one meanwhile. */
const MAX_QUICK_MS = 100;

const listings = new Map<string, Listing>();

export async function findFiles(cwd: string, query: string): Promise<string[]> {
  const listing = listingOf(cwd);
  const found = (await listing.index()).search(query, MAX_HITS);
  // The file may be newer than the listing.
  return found.length || !listing.next ? found : (await listing.next).search(query, MAX_HITS);
}

/** Returns at most two paths, which is enough to tell whether `end` names a single file. */
export async function filesEndingWith(cwd: string, end: string): Promise<string[]> {
  return (await listingOf(cwd).index()).endingWith(end, 2);
}

function listingOf(cwd: string): Listing {
  const listing = listings.get(cwd) ?? new Listing(cwd);
  listings.delete(cwd);
  listings.set(cwd, listing);
  if (listings.size > MAX_LISTINGS) listings.delete(listings.keys().next().value as string);
  return listing;
}

class Listing {
  /** The listing that is being made. */
  next?: Promise<FileIndex>;
  readonly #cwd: string;
  #last?: { index: FileIndex; digest: string; at: number; tookMs: number };
  #expiry?: NodeJS.Timeout;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  index(): FileIndex | Promise<FileIndex> {
    const last = this.#last;
    // A slow listing is repeated less often.
    if (last && Date.now() - last.at < Math.max(FRESH_MS, 5 * last.tookMs)) return last.index;
    this.next ??= this.#list().finally(() => {
      this.next = undefined;
    });
    if (!last || last.tookMs <= MAX_QUICK_MS) return this.next;
    this.next.catch(() => {});
    return last.index;
  }

  async #list(): Promise<FileIndex> {
    const [cwd, start] = [this.#cwd, Date.now()];
    const listed = await listFiles(cwd);
    const digest = createHash('sha1').update(listed).digest('hex');
    const tookMs = Date.now() - start;
    const index =
      this.#last?.digest === digest ? this.#last.index : await FileIndex.of(listed.split('\0').filter(Boolean));
    this.#last = { index, digest, at: Date.now(), tookMs };
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => listings.delete(cwd), MAX_UNUSED_MS).unref();
    return index;
  }
}

/** Returns the paths, separated by NULs. */
async function listFiles(cwd: string): Promise<string> {
  // The folder may not be trusted yet, and a repository's fsmonitor setting names a command to run.
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate'];
  const options = { cwd, maxBuffer: 128 * 1024 * 1024, timeout: 10_000 };
  const listed = await promisify(execFile)('git', ['-c', 'core.fsmonitor=false', ...listing], options).catch(() => {});
  // Git lists nothing in a folder that an outer repository ignores.
  if (listed?.stdout) return listed.stdout;
  const limits = { maxDepth: MAX_DEPTH_WITHOUT_GIT, maxFiles: MAX_FILES_WITHOUT_GIT };
  const files = await new fdir({ relativePaths: true, pathSeparator: '/', ...limits })
    .exclude((name) => name.startsWith('.') || name === 'node_modules')
    .crawl(cwd)
    .withPromise();
  return files.join('\0');
}
