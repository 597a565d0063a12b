// The limit on automatic turns. Some seeds have one so low that threads keep reaching it.
import type { Entry } from '../../src/daemon/core/ledger.ts';
import type { World } from './world.ts';

export const spendingIn = ({ maxTurns }: World) => ({
  defaults: { maxTurns },
  today: () => ({ usd: 0, hasUnpriced: false, endsAt: 0 }),
  planLimits: () => [],
  hasUnpricedTurns: () => false,
});

/** A limit closes an agent that may be in the middle of work. The run can be gone by the end of the same commit. */
export function noteClosedAtLimit(world: World, { before, state }: Entry): void {
  const { id, meter, run = before?.head.run } = state.head;
  if (run && meter?.cutOff && meter.cutOff !== before?.head.meter?.cutOff) world.closedRuns.add(`${id}/${run.id}`);
}

export function checkLimit(world: World, { before, state }: Entry): void {
  const [had, has] = [before?.head, state.head];
  const wasAtLimit = [had, has].every((head) => (head?.unattended?.turns ?? 0) >= world.maxTurns);
  const isWoken = has.wake && has.wake.id !== had?.wake?.id;
  // A delegated thread goes by its parent's count.
  world.expect(!isWoken || !wasAtLimit || has.delegation, `${has.id} was woken past its limit`);
}
