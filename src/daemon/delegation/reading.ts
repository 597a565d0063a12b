// Describes a delegated thread for its parent's model.

import { LIMITS } from '../../protocol/limits.ts';
import type { Item } from '../../protocol/records.ts';
import { lastChars } from '../../protocol/text.ts';
import { systemClock } from '../../system/clock.ts';
import { newsOf } from '../../thread/delegation.ts';
import type { ThreadState } from '../../thread/state.ts';
import { statusOf } from '../../thread/status.ts';
import type { Parts } from './parts.ts';

const ITEMS_PER_TURN = 100;

export function reportOn({ store }: Parts, child: ThreadState) {
  const { id, title, agent, settings, worktree } = child.head;
  const { status, progress, summary } = newsOf(child, (kind, recordId) => store.records.find(id, kind, recordId));
  const place = worktree && { folder: worktree.root, branch: worktree.branch };
  return { threadId: id, title, agent, mode: settings.mode, worktree: place, status, progress, report: summary };
}

/** Returns turns oldest first. If there is too much text, the newest is kept. */
export function transcriptOf({ reader, store }: Parts, id: string, count: number) {
  let room: number = LIMITS.transcriptChars;
  const fitted = (item: Item): string[] => {
    const line = room > 0 ? lineOf(item) : undefined;
    if (!line) return [];
    const kept = line.length > room ? `[…]${lastChars(line, room)}` : line;
    room -= line.length;
    return [kept];
  };
  const turns = store.records.turns(id, count).entries;
  const newestFirst = turns.toReversed().map(({ id: turnId, status, failure }) => {
    // Each turn is read separately, because tool outputs, which are left out here, would fill a shared page.
    const { items, hasEarlierItems } = reader.items(id, { turnId, items: room > 0 ? ITEMS_PER_TURN : 1 });
    const lines = items.toReversed().flatMap(fitted).reverse();
    return { status, failure: failure?.message, shortened: hasEarlierItems || room < 0 || undefined, lines };
  });
  return newestFirst.reverse();
}

function lineOf(item: Item): string | undefined {
  if (item.kind === 'tool') return `tool (${item.status}): ${item.title}`;
  const speaker = { user: 'user', text: 'agent', plan: 'plan', notice: 'notice', reasoning: undefined }[item.kind];
  return speaker && item.text ? `${speaker}: ${item.text}` : undefined;
}

/** Also resolves when the thread is deleted, the time is up, or the caller disconnects. */
export async function untilIdle({ feed }: Parts, child: ThreadState, ms: number, abandoned?: AbortSignal) {
  if (statusOf(child) === 'idle' || abandoned?.aborted) return;
  const undo: (() => void)[] = [];
  await new Promise<unknown>((resolve) => {
    abandoned?.addEventListener('abort', resolve);
    undo.push(
      systemClock.after(ms, () => resolve(undefined)),
      feed.followThread(child.head.id, (frame) => {
        if (frame.type === 'deleted' || (frame.type === 'changes' && frame.summary?.status === 'idle')) resolve(frame);
      }),
    );
  });
  for (const step of undo) step();
}
