// Merges Afterturn's threads and the upstream server's threads into one list.
import { z } from 'zod';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { Connection } from '../connection.ts';
import { subagentThread } from '../translate/subagents.ts';
import { threadOf } from '../translate/threads.ts';
import { followList } from './list-updates.ts';
import { flag, limit, type Methods, method, text, unknownCursor } from './method.ts';

const THREADS_PER_PAGE = 25;
/** Our own Codex threads have this originator upstream. They are filtered out so they are not listed twice. */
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

/** The merged list's cursor holds, for each source, its current page and how many entries of it were returned. */
const Positions = z.array(z.object({ cursor: z.string().optional(), taken: z.number().int().min(0) }));

/** Sections, projects and attached threads exist only on the upstream server. */
const isGroup = ({ sectionId, projectId, attachedToThreadId }: Filters) => sectionId || projectId || attachedToThreadId;

function ourThreads(connection: Connection, filters: Filters): Source {
  const { cwd, searchTerm, sourceKinds, includedThreadIds, excludedThreadIds } = filters;
  const parentId = filters.parentThreadId ?? filters.ancestorThreadId;
  if (parentId) return async () => ({ data: filters.archived ? [] : subagentsOf(connection, parentId) });
  if (isGroup(filters) || (sourceKinds?.length && !sourceKinds.includes('vscode'))) return async () => ({ data: [] });
  // Threads on other machines are left out, because a Codex client assumes that every path is local.
  const matches = (thread: ThreadSummary) =>
    !thread.machine &&
    (!cwd || [cwd].flat().includes(thread.cwd)) &&
    (!searchTerm || thread.title.toLowerCase().includes(searchTerm.toLowerCase())) &&
    (includedThreadIds?.includes(thread.id) ?? true) &&
    !excludedThreadIds?.includes(thread.id);
  return async (after) => {
    const { threads, next } = await connection.call('listThreads', { archived: filters.archived ?? false, after });
    return { data: threads.filter(matches).map((thread) => threadOf(thread)), nextCursor: next };
  };
}

function subagentsOf(connection: Connection, threadId: string) {
  const parent = connection.watches.get(threadId)?.thread;
  if (!parent) return [];
  return parent.tasks
    .filter(({ kind }) => kind === 'subagent')
    .map((task) => {
      const id = connection.placeOf(parent).subagentIdOf(task.id);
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
  'thread/list': method(FILTERS, async (connection, filters) => {
    const { upstream } = connection;
    const sources = [ourThreads(connection, filters)];
    const readStates = {};
    if (upstream) {
      sources.push(async (cursor) => {
        const page = await upstream.call<Awaited<ReturnType<Source>> & { readStates?: object }>('thread/list', {
          ...filters,
          // Merging needs both lists in the same order, and ours is always newest first.
          ...(!isGroup(filters) && { sortKey: 'updated_at', sortDirection: 'desc' }),
          cursor,
        });
        Object.assign(readStates, page.readStates);
        return { ...page, data: page.data.filter(({ originator }) => originator !== OUR_ORIGINATOR) };
      });
    }
    if (!connection.ended.signal.aborted) connection.listUpdates ??= followList(connection);
    await connection.listUpdates;
    return { ...(await merged(sources, filters.cursor, filters.limit || THREADS_PER_PAGE)), readStates };
  }),

  'thread/loaded/list': method({ cursor: text }, async (connection, params) => {
    const theirs = await connection.upstream?.call<{ data: string[] }>('thread/loaded/list', params);
    const open = [...connection.watches.keys()];
    const subagents = open.flatMap((threadId) => subagentsOf(connection, threadId).map(({ id }) => id));
    const ours = params.cursor ? [] : [...connection.drafts.keys(), ...open, ...subagents];
    return { nextCursor: null, ...theirs, data: [...new Set([...ours, ...(theirs?.data ?? [])])] };
  }),
};
