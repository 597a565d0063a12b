// What one thread's transition means for its parent and children. It joins the same commit, so no crash can part them.
import { newsOf } from './delegation.ts';
import type { Outcome, World } from './draft.ts';
import type { ThreadInput } from './input.ts';

type Consequence = [threadId: string, input: ThreadInput];

export function consequencesOf(
  input: ThreadInput,
  { state, changes, relatives = [] }: Outcome,
  find: World['find'],
): Consequence[] {
  const consequences: Consequence[] = [...relatives];
  // A child that reports its own stop needs no other.
  for (const change of input.type === 'childChanged' ? [] : changes) {
    if (change.type !== 'put' || change.kind !== 'task') continue;
    const { threadId, status } = change.record;
    if (threadId && status === 'stopped') consequences.push([threadId, { type: 'stopEverything' }]);
  }
  const { id, title, delegation } = state.head;
  const parentId = delegation?.parentId;
  if (!parentId) return consequences;
  if (input.type === 'delegated')
    consequences.push([parentId, { type: 'childStarted', id, title, prompt: input.prompt }]);
  const isStopped = input.type === 'stopEverything' || (input.type === 'update' && input.patch.archived);
  const news = isStopped ? { status: 'stopped' as const } : newsOf(state, find);
  return [...consequences, [parentId, { type: 'childChanged', id, news }]];
}
