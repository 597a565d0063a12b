// A check loop's command, and the rule that a loop passes only on a run that passed after the agent's last turn.
import type { World } from './world.ts';

/** The output names the run, so that a wake and an ended loop can be traced to it. */
export async function runCheck(world: World, { engine, gate }, threadId: string) {
  const id = world.newId('check');
  const turnId = engine.state(threadId).head.lastTurn?.id;
  await gate.pause();
  const fails = world.choose.chance('check fails', 0.6);
  const output = `[check ${id}]`;
  world.checkRuns.set(output, { fails, turnId });
  world.counts.checks++;
  const fingerprint = `${world.choose.upTo('check output', 3)}`;
  return { failure: fails ? 'failed' : undefined, output, fingerprint, coversFiles: true };
}

/** Run whenever a thread's check changes. */
export function checkLoopChange(world: World, { before, state }): void {
  const { id, check, lastTurn } = state.head;
  if (!check || check === before?.head.check) return;
  world.expect(check.round <= check.maxRounds, `the check of ${id} went past its last round`);
  if (check.state !== 'passed') return;
  const run = world.checkRuns.get(world.daemon.engine.findRecord(id, 'task', check.id).output);
  world.expect(
    run && !run.fails && run.turnId === lastTurn.id,
    `the check of ${id} passed on work that it did not test`,
  );
}
