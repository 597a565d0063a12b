// The limit on automatic turns. Some seeds have one so low that threads keep reaching it.
import type { Entry } from '../../src/daemon/core/ledger.ts';
import type { ThreadState } from '../../src/thread/state.ts';
import type { World } from './world.ts';

export const spendingIn = ({ maxTurns }: World) => ({
  defaults: { maxTurns },
  today: () => ({ usd: 0, hasUnpriced: false, endsAt: 0 }),
  planLimits: () => [],
  hasUnpricedTurns: () => false,
});

/** Whether the limit is closing this thread's agent, which may then be in the middle of work. */
export const isClosedAtLimit = ({ head }: ThreadState) => head.run?.closing === 'stop' && !!head.meter?.cutOff;

export function checkLimit(world: World, { before, state }: Entry): void {
  const [had, has] = [before?.head, state.head];
  const wasAtLimit = [had, has].every((head) => (head?.unattended?.turns ?? 0) >= world.maxTurns);
  const isWoken = has.wake && has.wake.id !== had?.wake?.id;
  // A delegated thread goes by its parent's count.
  world.expect(!isWoken || !wasAtLimit || has.delegation, `${has.id} was woken past its limit`);
}
