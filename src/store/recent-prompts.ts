// Reads what the user has sent from the threads' own records, so that deleting a thread also deletes its prompts.
import { LIMITS } from '../protocol/limits.ts';
import type { Item, Message } from '../protocol/records.ts';
import { THREAD } from './record-store.ts';
import type { Store } from './store.ts';

interface Entry {
  threadId: string;
  kind: 'message' | 'turn';
  id: string;
  at: number;
}

export interface RecentPrompt {
  threadId: string;
  text: string;
  at: number;
}

/** Turns are read as well as messages, because an imported or forked turn has no message record. */
const ENTRIES = `
  SELECT kind, id, coalesce(json ->> 'createdAt', json ->> 'startedAt') AS at FROM records
  WHERE thread = ${THREAD} AND kind = ? AND owner = ''
    AND coalesce(json ->> 'origin', 'user') = 'user' AND coalesce(json ->> 'delegated', json ->> 'automatic') IS NULL
  ORDER BY seq DESC LIMIT ${LIMITS.recalledPrompts}`;

const latestThreads = (archived: number) => `SELECT * FROM (
  SELECT id, summary ->> 'agent' AS agent, updated_at FROM threads WHERE archived = ${archived}
  ORDER BY updated_at DESC LIMIT ${LIMITS.recalledThreads})`;

export function threadsToRecall({ db }: Store): { id: string; agent: string }[] {
  const sql = `${latestThreads(0)} UNION ALL ${latestThreads(1)} ORDER BY updated_at DESC LIMIT ${LIMITS.recalledThreads}`;
  return db.all(sql);
}

/** Returns distinct prompts: those of the thread `firstId`, and then those of the others, each the newest first. */
export function recentPrompts(store: Store, firstId: string | undefined, otherIds: string[]): RecentPrompt[] {
  const entriesOf = (threadIds: string[]) =>
    threadIds
      .flatMap((threadId) =>
        ['message', 'turn'].flatMap((kind) =>
          store.db.all<Entry>(ENTRIES, threadId, kind).map((entry) => ({ ...entry, threadId })),
        ),
      )
      .sort((a, b) => b.at - a.at);
  const prompts = new Map<string, RecentPrompt>();
  let room = LIMITS.recalledChars;
  for (const threadIds of [firstId ? [firstId] : [], otherIds]) {
    for (const entry of entriesOf(threadIds)) {
      const text = textOf(store, entry);
      if (!text?.trim() || prompts.has(text)) continue;
      prompts.set(text, { threadId: entry.threadId, text, at: entry.at });
      room -= text.length;
      if (room <= 0 || prompts.size === LIMITS.recalledPrompts) return [...prompts.values()];
    }
  }
  return [...prompts.values()];
}

function textOf({ records }: Store, { threadId, kind, id }: Entry): string | undefined {
  const typed = (item?: Item) => (item?.kind === 'user' ? item.text : undefined);
  if (kind === 'turn') {
    const item = records.firstItem(threadId, id);
    return item && !records.find(threadId, 'message', item.id) ? typed(item) : undefined;
  }
  const { text, state } = records.find(threadId, 'message', id) as Message;
  return state === 'delivered' ? typed(records.find(threadId, 'item', id)) : text;
}
