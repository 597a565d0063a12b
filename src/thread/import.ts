// The rules for records that did not come from the thread's own agent process: an imported session, or a fork's copy.
import type { ImportedEvent } from '../protocol/imports.ts';
import { observe } from './agent-events.ts';
import type { Draft } from './draft.ts';
import { noteImportedRecap, readReply } from './recap.ts';
import type { Head, ThreadState } from './state.ts';

export type OpenRecords = Pick<ThreadState, 'turn' | 'items' | 'tasks'>;

export type ImportStep =
  | ({ type: 'event' } & ImportedEvent)
  /** `cut` removes the turn with that `seq`, and all later ones. */
  | { type: 'edit'; patch: Partial<Head>; cut?: number }
  /** Ends whatever is still running, so that an import which stops after any commit leaves an idle thread. */
  | { type: 'close'; taskStatus: 'lost' | 'stopped' }
  /** Undoes `close`, so that the next batch of events can continue these records. */
  | { type: 'reopen'; open: OpenRecords };

export function applyImport(draft: Draft, step: ImportStep): void {
  switch (step.type) {
    case 'event':
      return importEvent(draft, step);
    case 'edit':
      if (step.cut !== undefined) draft.cutAt(step.cut);
      return draft.edit(step.patch);
    case 'close':
      return close(draft, step.taskStatus);
    case 'reopen':
      if (step.open.turn) draft.put('turn', step.open.turn);
      for (const task of step.open.tasks) draft.put('task', task);
      for (const item of step.open.items) draft.put('item', item);
  }
}

function importEvent(draft: Draft, { at, event }: ImportedEvent): void {
  const { head, queue, requests } = draft.state;
  // An old event must not affect the user's queue, open requests, settings or unread mark.
  draft.state = { ...draft.state, queue: [], requests: [] };
  observe(draft, event);
  const { turn } = draft.state;
  if (turn && !turn.imported) draft.put('turn', { ...turn, imported: true });
  const { rev, updatedAt, lastTurn, costUsd, notices } = draft.head;
  draft.state = { ...draft.state, queue, requests, head: { ...head, rev, updatedAt, lastTurn, costUsd, notices } };
  noteImportedRecap(draft);
  // Usage is counted by model call and not by turn, because a turn can be imported again, or from a fork of its session.
  draft.facts.length = 0;
  if (event.type === 'used') draft.facts.push({ ...event, type: 'usage', at, agent: head.agent });
}

function close(draft: Draft, taskStatus: 'lost' | 'stopped'): void {
  const { turn, items, tasks } = draft.state;
  for (const item of items) draft.put('item', { ...item, status: 'cancelled', endedAt: item.startedAt });
  for (const { progress, waits, ...task } of tasks)
    if (task.kind !== 'trigger') draft.put('task', { ...task, status: taskStatus, endedAt: task.startedAt });
  if (turn) {
    draft.put('turn', { ...turn, status: 'interrupted', endedAt: turn.startedAt });
    draft.edit({ lastTurn: { id: turn.id, status: 'interrupted' } });
  }
  if (draft.head.step) draft.edit({ step: undefined });
  readReply(draft);
  // Imported records are not broadcast, so a client that reconnects must load the thread again.
  draft.edit({ resetRev: draft.head.rev + 1 });
}
