import { appended, type Change, isProse } from '../../protocol/changes.ts';
import { withId } from '../../thread/by-id.ts';
import type { ThreadState } from '../../thread/state.ts';

/** A thread's changes since the last commit, at most one per record. */
export type Unwritten = Map<string, Change>;

export function fold(unwritten: Unwritten, change: Change): void {
  const key = `${change.kind}:${change.type === 'put' ? change.record.id : change.id}`;
  const earlier = unwritten.get(key);
  if (change.type !== 'append' || !earlier) unwritten.set(key, change);
  else if (earlier.type === 'append') unwritten.set(key, { ...earlier, text: earlier.text + change.text });
  else if (earlier.type === 'put' && earlier.kind === 'item')
    unwritten.set(key, { ...earlier, record: appended(earlier.record, change.text) });
  else if (earlier.type === 'put' && earlier.kind === 'task')
    unwritten.set(key, { ...earlier, record: appended(earlier.record, change.text) });
}

export function folded(earlier: Unwritten, later: Unwritten): Unwritten {
  for (const change of later.values()) fold(earlier, change);
  return earlier;
}

/** Only prose is stored by appending. A command's output keeps just its end, so its whole record is written. */
export function asStored(change: Change, state: ThreadState): Change {
  if (change.type !== 'append') return change;
  if (change.kind === 'task') {
    const record = withId(state.tasks, change.id);
    return record ? { type: 'put', kind: 'task', record } : change;
  }
  const record = withId(state.items, change.id);
  return record && !isProse(record) ? { type: 'put', kind: 'item', record } : change;
}
