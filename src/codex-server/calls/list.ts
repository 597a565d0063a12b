// Our threads and the stock server's as one list.
import { z } from 'zod';
import type { ThreadSummary } from '../../protocol/records.ts';
import { subagentThread } from '../project/subagents.ts';
import { threadOf } from '../project/threads.ts';
import type { Door } from '../server.ts';
import { followList } from './list-news.ts';
import { flag, limit, type Methods, method, text, unknownCursor } from './method.ts';

const THREADS_PER_PAGE = 25;
/** How the stock server marks the sessions behind our own Codex threads, which would otherwise be listed twice. */
const OUR_ORIGINATOR = 'afterturn';

const names = z.array(z.string()).nullish();
const FILTERS = {
  cursor: text,
  limit,
  archived: flag,
  cwd: z.union([text, names]).optional(),
  searchTerm: text,
  sourceKinds: names,
  includedThreadIds: names,
  excludedThreadIds: names,
  sectionId: text,
  projectId: text,
  parentThreadId: text,
  ancestorThreadId: text,
  attachedToThreadId: text,
};
type Filters = z.output<z.ZodObject<typeof FILTERS>>;

interface Listed {
  updatedAt: number;
  originator?: string | null;
}
type Source = (cursor?: string) => Promise<{ data: Listed[]; nextCursor?: string | null }>;

/** For each source, the page that it is on and how much of that has been given. */
const Positions = z.array(z.object({ cursor: z.string().optional(), taken: z.number().int().min(0) }));

/** Only the stock server has these. */
const isGroup = ({ sectionId, projectId, attachedToThreadId }: Filters) => sectionId || projectId || attachedToThreadId;

function ourThreads(door: Door, filters: Filters): Source {
  const { cwd, searchTerm, sourceKinds, includedThreadIds, excludedThreadIds } = filters;
  const parentId = filters.parentThreadId ?? filters.ancestorThreadId;
  if (parentId) return async () => ({ data: filters.archived ? [] : subagentsOf(door, parentId) });
  if (isGroup(filters) || (sourceKinds?.length && !sourceKinds.includes('vscode'))) return async () => ({ data: [] });
  // A Codex client takes every path for one of this machine.
  const matches = (thread: ThreadSummary) =>
    !thread.machine &&
    (!cwd || [cwd].flat().includes(thread.cwd)) &&
    (!searchTerm || thread.title.toLowerCase().includes(searchTerm.toLowerCase())) &&
    (includedThreadIds?.includes(thread.id) ?? true) &&
    !excludedThreadIds?.includes(thread.id);
  return async (after) => {
    const { threads, next } = await door.call('listThreads', { archived: filters.archived ?? false, after });
    return { data: threads.filter(matches).map((thread) => threadOf(thread)), nextCursor: next };
  };
}

function subagentsOf(door: Door, threadId: string) {
  const parent = door.watches.get(threadId)?.thread;
  if (!parent) return [];
  return parent.tasks
    .filter(({ kind }) => kind === 'subagent')
    .map((task) => {
      const id = door.placeOf(parent).subagentIdOf(task.id);
      return threadOf({ ...subagentThread(parent, task, { items: [], hasEarlierItems: false }), id });
    })
    .reverse();
}

async function merged(sources: Source[], cursor: string | null | undefined, size: number) {
  const positions = cursor ? positionsIn(cursor) : [];
  const readers = await Promise.all(
    sources.map(async (source, at) => {
      const position = positions[at] ?? { taken: 0 };
      return { source, position, page: await source(position.cursor) };
    }),
  );
  const headOf = ({ page, position }: (typeof readers)[number]) => page.data[position.taken];
  const data: Listed[] = [];
  for (;;) {
    for (const reader of readers) {
      while (!headOf(reader) && reader.page.nextCursor) {
        reader.position = { cursor: reader.page.nextCursor, taken: 0 };
        reader.page = await reader.source(reader.position.cursor);
      }
    }
    const [newest] = readers.filter(headOf).sort((a, b) => (headOf(b)?.updatedAt ?? 0) - (headOf(a)?.updatedAt ?? 0));
    if (!newest) return { data, nextCursor: null };
    if (data.length === size) return { data, nextCursor: JSON.stringify(readers.map(({ position }) => position)) };
    data.push(headOf(newest) as Listed);
    newest.position.taken++;
  }
}

function positionsIn(cursor: string) {
  try {
    return Positions.parse(JSON.parse(cursor));
  } catch {
    throw unknownCursor();
  }
}

export const listMethods: Methods = {
  'thread/list': method(FILTERS, async (door, filters) => {
    const { stock } = door;
    const sources = [ourThreads(door, filters)];
    const readStates = {};
    if (stock) {
      sources.push(async (cursor) => {
        const page = await stock.call<Awaited<ReturnType<Source>> & { readStates?: object }>('thread/list', {
          ...filters,
          // Two lists can be merged only in the one order that both have.
          ...(!isGroup(filters) && { sortKey: 'updated_at', sortDirection: 'desc' }),
          cursor,
        });
        Object.assign(readStates, page.readStates);
        return { ...page, data: page.data.filter(({ originator }) => originator !== OUR_ORIGINATOR) };
      });
    }
    if (!door.ended.signal.aborted) door.listNews ??= followList(door);
    await door.listNews;
    return { ...(await merged(sources, filters.cursor, filters.limit || THREADS_PER_PAGE)), readStates };
  }),

  'thread/loaded/list': method({ cursor: text }, async (door, params) => {
    const theirs = await door.stock?.call<{ data: string[] }>('thread/loaded/list', params);
    const open = [...door.watches.keys()];
    const subagents = open.flatMap((threadId) => subagentsOf(door, threadId).map(({ id }) => id));
    const ours = params.cursor ? [] : [...door.drafts.keys(), ...open, ...subagents];
    return { nextCursor: null, ...theirs, data: [...new Set([...ours, ...(theirs?.data ?? [])])] };
  }),
};
