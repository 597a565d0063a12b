import { describeCall, type Names } from '../protocol/delegation-text.ts';
import type { ItemPatch, NewItem } from '../protocol/events.ts';
import type { Item, ItemOf } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { settleHandOver } from './hand-over.ts';

const MAX_WAITING_NOTICES = 10;

/** If no turn is open, a notice waits for the next turn. With `atOnce` it is added to the last turn instead. */
export function addItem(draft: Draft, item: NewItem, { atOnce = false } = {}): void {
  if (draft.find('item', item.id)) return;
  const { turn, tasks } = draft.state;
  if (!item.taskId && !turn && ((item.kind === 'notice' && !atOnce) || !draft.head.lastTurn)) {
    draft.edit({ notices: [...draft.head.notices, item].slice(-MAX_WAITING_NOTICES) });
    return;
  }
  const { delegation } = draft.head;
  if (item.kind !== 'user' && item.kind !== 'notice') settleHandOver(draft);
  if (delegation && item.kind === 'text' && !item.taskId)
    draft.edit({ delegation: { ...delegation, reportId: item.id } });
  // Output that arrives after its turn or task has ended is stored as closed, since nothing would close it later.
  const ownerIsOpen = item.taskId ? tasks.some((task) => task.id === item.taskId) : turn !== undefined;
  const status = item.status === 'running' && !ownerIsOpen ? 'cancelled' : item.status;
  const added: Item = {
    ...item,
    status,
    seq: draft.nextSeq(),
    turnId: item.taskId ? undefined : draft.head.lastTurn?.id,
    startedAt: draft.now,
    endedAt: status === 'running' ? undefined : draft.now,
  };
  draft.put('item', added.kind === 'tool' ? toolCall(draft, added) : added);
}

export function noteSkipped(draft: Draft): void {
  const id = `skipped-${draft.head.lastTurn?.id ?? 'start'}`;
  if (draft.head.notices.some((waiting) => waiting.id === id)) return;
  const text = "Some of the agent's output could not be read, and was skipped. `afterturn daemon logs` has the cause.";
  addItem(draft, { id, kind: 'notice', status: 'completed', level: 'warning', text }, { atOnce: true });
}

export function updateItem(draft: Draft, id: string, patch: ItemPatch): void {
  const item = draft.find('item', id);
  if (!item) return;
  // A closed item can gain a late result, but never runs again.
  const status = patch.status === 'running' ? item.status : (patch.status ?? item.status);
  const endedAt = status === 'running' ? undefined : (item.endedAt ?? draft.now);
  const change = { ...patch, status, endedAt };
  draft.put('item', item.kind === 'tool' ? toolCall(draft, item, change) : ({ ...item, ...change } as Item));
}

export const namesIn = (draft: Draft): Names => ({
  agentLabel: (agent) => draft.world.labelOf?.(agent) ?? agent,
  taskTitle: (id) => draft.find('task', id)?.title,
});

function toolCall(draft: Draft, given: ItemOf<'tool'>, patch?: Partial<ItemOf<'tool'>>): Item {
  const { call, startedId } = describeCall(namesIn(draft), given, patch);
  // Afterturn's tools are not told the id of the agent's call, so only the answer links the call to its task.
  const task = startedId && draft.find('task', startedId);
  if (task && !task.itemId) draft.put('task', { ...task, itemId: call.id });
  return call;
}

export function dropItem(draft: Draft, id: string): void {
  const item = draft.find('item', id);
  if (item) draft.removeItem(id, item.taskId);
}

/** Closes the items that a task, or the turn if there is no `taskId`, left open. Their text so far is kept. */
export function closeItems(draft: Draft, taskId: string | undefined, ownerCompleted: boolean): void {
  for (const item of draft.state.items) {
    if (item.taskId !== taskId) continue;
    const status = ownerCompleted && item.kind !== 'tool' ? 'completed' : 'cancelled';
    draft.put('item', { ...item, status, endedAt: draft.now });
  }
}
