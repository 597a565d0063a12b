// Keeps in the head what the inbox shows of a thread's latest work, so that listing threads reads no records.
import type { Change } from '../protocol/changes.ts';
import { dismissibleReasons } from '../protocol/inbox.ts';
import { endOfReply } from '../protocol/markdown/reply-end.ts';
import type { Item, ItemOf, TurnRecord } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import type { Head } from './state.ts';
import { asStep, summaryOf } from './status.ts';

export type Recap = Pick<Head, 'reply' | 'lastReply' | 'question' | 'failure' | 'changes' | 'step' | 'dismissed'>;

/** `turns` are the newest first, and `reply` is the last text in them. Every key is set, so that it replaces an old recap. */
export function recapOf(turns: TurnRecord[], reply?: ItemOf<'text'>): Recap {
  const { lastReply, question } = endOfReply(reply?.text ?? '');
  const isAnswered = turns.some(({ origin, seq }) => origin === 'user' && seq > (reply?.seq ?? 0));
  return {
    reply: reply && { id: reply.id, seq: reply.seq },
    lastReply,
    question: isAnswered ? undefined : question,
    failure: asStep(turns[0]?.failure?.message),
    changes: turns.map(sizeOf).find(Boolean),
    step: undefined,
    dismissed: undefined,
  };
}

export const isReply = (item?: Item): item is ItemOf<'text'> =>
  item?.kind === 'text' && !item.taskId && item.status !== 'running' && /\S/.test(item.text);

function sizeOf({ changes }: TurnRecord): Head['changes'] {
  return changes?.files ? { files: changes.files, added: changes.added, removed: changes.removed } : undefined;
}

/** Follows the records that a transition has put. Streamed text puts none, so it costs nothing here. */
export function noteRecap(draft: Draft, before: Head): void {
  for (const change of draft.changes) edit(draft, patchFor(draft.head, change));
  const { reply, dismissed } = draft.head;
  if (reply !== before.reply && draft.cut === undefined) readReply(draft);
  if (!dismissed) return;
  // A reason that has gone is forgotten, so that the thread shows again if it comes back.
  const present: string[] = dismissibleReasons(summaryOf(draft.state));
  const left = dismissed.filter((reason) => present.includes(reason));
  if (left.length < dismissed.length || !left.length) draft.edit({ dismissed: left.length ? left : undefined });
}

/** An import only notes which item is the last reply, and reads it once for each batch. */
export function noteImportedRecap(draft: Draft): void {
  for (const change of draft.changes) edit(draft, patchFor(draft.head, change));
}

export function readReply(draft: Draft): void {
  const { reply, lastTurn, delegation } = draft.head;
  const item = reply && draft.find('item', reply.id);
  if (!isReply(item)) return;
  const { lastReply, question } = endOfReply(item.text);
  if (item.turnId !== lastTurn?.id) return edit(draft, { lastReply });
  // A delegated thread's question goes to the agent of its parent.
  const isForUser = !delegation?.parentId || delegation.joined;
  const isLatest = draft.state.turn && !draft.state.items.some(({ kind, taskId }) => kind === 'tool' && !taskId);
  edit(draft, { lastReply, question: isForUser ? question : undefined, ...(isLatest && { step: lastReply }) });
}

export function dismiss(draft: Draft, isDismissed: boolean): void {
  draft.edit(
    isDismissed ? { dismissed: dismissibleReasons(summaryOf(draft.state)), unread: false } : { dismissed: undefined },
  );
}

function patchFor({ reply, lastTurn }: Head, change: Change): Partial<Recap> | undefined {
  if (change.type !== 'put') return undefined;
  if (change.kind === 'item') {
    const item = change.record;
    if (isReply(item)) return item.seq >= (reply?.seq ?? 0) ? { reply: { id: item.id, seq: item.seq } } : undefined;
    const isStep =
      item.kind === 'tool' && !item.taskId && (item.status === 'running' || item.endedAt === item.startedAt);
    return isStep && lastTurn?.status === 'running' ? { step: asStep(item.title) } : undefined;
  }
  if (change.kind !== 'turn') return undefined;
  const turn = change.record;
  const changes = sizeOf(turn);
  if (turn.status === 'running')
    return { failure: undefined, dismissed: undefined, ...(turn.origin === 'user' && { question: undefined }) };
  const end = turn.id === lastTurn?.id && { step: undefined, failure: asStep(turn.failure?.message) };
  return { ...end, ...(changes && { changes }) };
}

function edit(draft: Draft, patch: Partial<Recap> = {}): void {
  if (Object.entries(patch).some(([key, value]) => draft.head[key as keyof Recap] !== value)) draft.edit(patch);
}
