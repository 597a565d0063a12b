// Keeps the threads that were open last, so that going back to one shows it at once. It is then resynced.
import type { ThreadView } from '../../client/thread-view.ts';
import type { Item } from '../../protocol/records.ts';

const MAX_THREADS = 12;
const MAX_CHARS = 8_000_000;
/** An allowance for the fields of an item that are not counted. */
const ITEM_CHARS = 300;

/** How the user left a conversation. The timeline fills it in. */
export interface Place {
  /** How far this page has shown the thread. */
  seenSeq?: number;
  /** The keys of the rows that were toggled. */
  toggled?: ReadonlySet<string>;
  /** The measured heights of rows, by key. */
  heights?: Map<unknown, number>;
  /** The row at the top of the screen, and how much of it was scrolled out. It is undefined at the end. */
  anchor?: { key: unknown; px: number };
}

const recent = new Map<string, { thread: ThreadView; place: Place; chars: number }>();

export const recentThread = (threadId: string) => recent.get(threadId);

/** Without `thread`, the thread is forgotten. */
export function keepThread(threadId: string, thread: ThreadView | undefined, place: Place): void {
  recent.delete(threadId);
  if (!thread) return;
  let chars = 0;
  for (const { items } of thread.turns) for (const item of items) chars += ITEM_CHARS + charsOf(item);
  if (chars > MAX_CHARS) return;
  // A transcript is loaded again when its task is opened.
  recent.set(threadId, { thread: { ...thread, transcripts: {} }, place, chars });
  let total = [...recent.values()].reduce((sum, kept) => sum + kept.chars, 0);
  for (const [oldestId, oldest] of recent) {
    if (recent.size <= MAX_THREADS && total <= MAX_CHARS) break;
    recent.delete(oldestId);
    total -= oldest.chars;
  }
}

function charsOf(item: Item): number {
  if (item.kind !== 'tool') return item.text?.length ?? 0;
  const { input = '', output = '', diffs = [] } = item;
  return diffs.reduce((sum, { patch }) => sum + patch.length, input.length + output.length);
}
