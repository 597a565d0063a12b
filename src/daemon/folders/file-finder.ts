// Completes file names for the composer.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { fdir } from 'fdir';
import fuzzysort from 'fuzzysort';

const MAX_HITS = 30;
const MAX_FILES_WITHOUT_GIT = 20_000;
/** A folder's listing is cached this long, so that each keystroke does not list it again. */
const CACHE_MS = 5000;

const listings = new Map<string, Promise<string[]>>();

export async function findFiles(cwd: string, query: string): Promise<string[]> {
  if (!listings.has(cwd)) {
    listings.set(cwd, listFiles(cwd));
    setTimeout(() => {
      listings.delete(cwd);
      fuzzysort.cleanup();
    }, CACHE_MS).unref();
  }
  const files = (await listings.get(cwd)) ?? [];
  return query ? fuzzysort.go(query, files, { limit: MAX_HITS }).map(({ target }) => target) : files.slice(0, MAX_HITS);
}

async function listFiles(cwd: string): Promise<string[]> {
  // The folder may not be trusted yet, and a repository's fsmonitor setting names a command to run.
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--deduplicate'];
  const args = ['-c', 'core.fsmonitor=false', ...listing];
  try {
    const { stdout } = await promisify(execFile)('git', args, { cwd, maxBuffer: 128 * 1024 * 1024, timeout: 10_000 });
    return stdout.split('\0').filter(Boolean);
  } catch {
    return new fdir({ relativePaths: true, maxDepth: 6, maxFiles: MAX_FILES_WITHOUT_GIT, pathSeparator: '/' })
      .exclude((name) => name.startsWith('.') || name === 'node_modules')
      .crawl(cwd)
      .withPromise();
  }
}
