// Finds the thread or other record that the user named on the command line.
import { existsSync, realpathSync } from 'node:fs';
import type { Client } from '../client/client.ts';
import { AfterturnError, importFailed } from '../protocol/errors.ts';
import type { Thread, ThreadSummary } from '../protocol/records.ts';
import { typedPath } from '../system/paths.ts';
import { daemon } from './daemon.ts';
import { oneLine } from './text/clean.ts';
import { excerpt, shortId, shownPath } from './text/format.ts';
import { note, paint } from './text/output.ts';

const MAX_CANDIDATES = 10;

export interface Choices<Entry> {
  /** The noun to use in error messages, such as "running task". */
  noun: string;
  entries: Entry[];
  describe(entry: Entry): string;
  /** The command that lists the entries, which error messages suggest. */
  listedBy: string;
}

/** Returns the entry whose id is or starts with `prefix`. Without a prefix, there must be exactly one entry. */
export function pick<Entry extends { id: string }>(prefix: string | undefined, choices: Choices<Entry>): Entry {
  const { noun, entries, describe, listedBy } = choices;
  refuseEmpty(prefix, noun);
  const exact = entries.find(({ id }) => id === prefix);
  const matches = exact ? [exact] : entries.filter(({ id }) => id.startsWith(prefix ?? ''));
  const [only, second] = matches;
  if (!only) {
    const missing = prefix ? `No ${noun} has an id that starts with "${prefix}".` : `There is no ${noun}.`;
    throw new AfterturnError('not_found', `${missing} See \`${listedBy}\`.`);
  }
  if (!second) return only;
  const lines = matches.slice(0, MAX_CANDIDATES).map((entry) => `  ${entry.id}  ${excerpt(describe(entry), 60)}`);
  if (matches.length > MAX_CANDIDATES) lines.push('  and more');
  const trouble = prefix ? `"${prefix}" matches more than one ${noun}` : `There is more than one ${noun}`;
  throw new AfterturnError('invalid_input', [`${trouble}. Name one of these:`, ...lines].join('\n'));
}

/** An empty id usually comes from an unset shell variable, and must not match whichever entry happens to exist. */
function refuseEmpty(prefix: string | undefined, noun: string): void {
  if (prefix === '') throw new AfterturnError('invalid_input', `The id of the ${noun} is empty.`);
}

/** Returns a function that shortens ids to at least 8 characters, and to more if that is needed to tell them apart. */
export function shortener(entries: { id: string }[]): (id: string) => string {
  const ids = new Set(entries.map(({ id }) => id));
  let length = 8;
  while (new Set([...ids].map((id) => id.slice(0, length))).size < ids.size) length += 2;
  return (id) => id.slice(0, length);
}

export async function* everyThread(client: Client, query: { archived?: boolean; limit?: number } = {}) {
  let after: string | undefined;
  do {
    const page = await client.call('listThreads', { ...query, after });
    yield* page.threads;
    after = page.next;
  } while (after);
}

/** The current folder's real path, as the daemon names it. On Windows, `process.cwd()` can differ from it. */
export const currentFolder = () => realpathSync.native('.');

/** Resolves the folder that the user typed. A path on another machine is left for that machine to resolve. */
export function placeOf(folder: string | undefined, machine: string | undefined): { cwd: string; machine?: string } {
  if (machine === undefined) return { cwd: typedPath(folder ?? '.') };
  refuseEmpty(machine, 'machine');
  if (folder) return { cwd: folder, machine };
  throw new AfterturnError('invalid_input', `Name the folder on ${machine}, such as /srv/app or '~/app'.`);
}

export interface Named {
  client: Client;
  threadId: string;
  summary: ThreadSummary;
}

/** Finds the thread whose id starts with `name`. `last` means the most recently active thread in the current folder. */
export async function namedThread(name = 'last'): Promise<Named> {
  refuseEmpty(name, 'thread');
  const client = await daemon();
  const summary =
    name === 'last'
      ? await lastThread(client)
      : pick(name.toLowerCase(), {
          noun: 'thread',
          entries: (await client.call('listThreads', { prefix: name.toLowerCase() })).threads,
          describe: ({ title }) => title,
          listedBy: 'afterturn ls',
        });
  return { client, threadId: summary.id, summary };
}

/** Like `namedThread`, but first imports any work that was done in the agent's own terminal. */
export async function importedThread(name?: string, { required = false } = {}): Promise<Named> {
  const named = await namedThread(name);
  const { problem } = await named.client.call('catchUp', { threadId: named.threadId });
  if (problem && required) throw importFailed(problem);
  if (problem) note(paint.yellow(oneLine(problem)));
  return named;
}

/** Fetches a thread's queue, open requests and running tasks, with as little history as possible. */
export function currentState({ client, threadId }: Pick<Named, 'client' | 'threadId'>): Promise<Thread> {
  return client.call('getThread', { threadId, turns: 1, items: 1 });
}

async function lastThread(client: Client): Promise<ThreadSummary> {
  const here = currentFolder();
  let last: ThreadSummary | undefined;
  const elsewhere = new Map<string, string>();
  for await (const thread of everyThread(client)) {
    const isHere = !thread.machine && (thread.cwd === here || thread.worktree?.project === here);
    if (!thread.machine) elsewhere.set(thread.worktree?.project ?? thread.cwd, thread.id);
    if (isHere && !thread.parentId && thread.updatedAt > (last?.updatedAt ?? 0)) last = thread;
    // The first page also has older threads that are pinned or busy, so only an ordinary thread can end the search.
    if (last && thread.updatedAt <= last.updatedAt && !thread.pinned && thread.status === 'idle') break;
  }
  if (last) return last;
  const problem = `There is no thread in ${shownPath(here)}. Name one from \`afterturn ls\`.`;
  const [gone, id] = [...elsewhere].find(([folder]) => !existsSync(folder)) ?? [];
  const hint =
    gone && id ? ` ${shownPath(gone)} is gone. If it moved here, run \`afterturn move ${shortId(id)} .\`` : '';
  throw new AfterturnError('not_found', problem + hint);
}
