// Nothing that only an agent's process holds is lost, unless the user asked for that or is told.
import type { Entry } from '../../src/daemon/core/ledger.ts';
import type { World } from './world.ts';

export const agentOf = ({ daemon }: World, { id, run }) =>
  daemon.runner?.agents.find(({ key }) => key === `${id}/${run?.id}`);

export function checkRelease(world: World, { before, state: { head }, changes }: Entry): void {
  if (head.run?.closing !== 'release' || before?.head.run?.closing || world.idleReleaseMs !== undefined) return;
  const agent = agentOf(world, head);
  if (!agent?.holds.size || world.closedRuns.has(agent.key) || agent.runner.isEnding) return;
  const isTold = JSON.stringify([changes, head.notices]).includes(`released-${head.run.id}`);
  // Behind a link that is not calm, the daemon may not have heard of the work yet.
  const hasHeardAll = world.daemon.engine.ledger.cursor.seq === agent.runner.outbox.lastSeq && agent.isIdle;
  world.expect(isTold || !hasHeardAll, `${agent.key} was released with its ${[...agent.holds]}`);
}
