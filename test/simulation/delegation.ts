// What must hold between a thread and those that it hands work to.
import { statusOf } from '../../src/thread/status.ts';
import type { World } from './world.ts';

/** The tasks that a wake tells of. Absent for any other message. */
export function toldOf(text?: string): string[] | undefined {
  if (!text || !/^<(delegated-results|afterturn-wake)>/.test(text)) return undefined;
  return [...text.matchAll(/"threadId": "(\w+)"|\[task (\w+)\]/g)].map(([, threadId, taskId]) => threadId ?? taskId);
}

/** The tries of merges and the runs of checks that a wake tells of. */
export const failuresIn = (text = '') => [...text.matchAll(/\[(?:merge|check) (\w+)\]/g)].map(([, mark]) => mark);

/** Run on each wake that an agent reads. */
export function checkRepeat(world: World, text: string): void {
  for (const part of text.split('<afterturn-wake>')) {
    const mark = /\[(?:task trigger\d+|(?:merge|check) \w+)\]/.exec(part)?.[0];
    if (!mark) continue;
    const isMarked = part.includes('sent again after a crash');
    world.expect(isMarked || !world.wakesRead.has(mark), `${mark} was read again as if it were new`);
    world.wakesRead.add(mark);
  }
}

export function childrenOf(world: World, parent) {
  return world.liveThreads.filter((thread) => thread.parent === parent);
}

export function checkChildren(world: World, parent): void {
  const { ledger } = world.daemon.engine;
  for (const { threadId } of ledger.state(parent.id).tasks.filter(({ kind }) => kind === 'thread')) {
    const child = ledger.state(threadId);
    world.expect(child && statusOf(child) !== 'idle', `${threadId} shows as running in its parent, but is not`);
  }
}

/** Once all has settled. `isOwed` lasts from handing over the work until the parent's agent hears of it, or is stopped. */
export function checkWakes(world: World): void {
  const { store, engine, reader } = world.daemon;
  for (const { id, parent } of world.liveThreads.filter(({ isOwed }) => isOwed)) {
    const { status } = store.records.find(parent.id, 'task', id) ?? {};
    const isUnheard = status === 'completed' || status === 'failed';
    const items = reader.thread(parent.id, { turns: 10_000, items: 10_000 }).turns.flatMap((turn) => turn.items);
    const saysSo = [...items, ...engine.state(parent.id).head.notices].some(
      ({ id, level }) => level === 'warning' && !id.startsWith('limit-'),
    );
    world.expect(!isUnheard || saysSo, `${parent.id} was never woken for ${id}`);
  }
}
