// Triggers and checks: the production watchers on simulated commands, and the rule that each trigger wakes exactly once.
import { Checks } from '../../src/daemon/triggers/checks.ts';
import { submitWithRetries } from '../../src/daemon/triggers/retry.ts';
import { TriggerWatcher } from '../../src/daemon/triggers/watcher.ts';
import { Truth } from './truth.ts';
import type { World } from './world.ts';

const DAY_MS = 86_400_000;

/** Every wake names its task in this way, so that the truth can tell from the agent's side what it was woken for. */
export const markOf = (taskId: string) => `[task ${taskId}]`;

export function newTrigger(world: World) {
  const { random, clock } = world;
  const id = world.newId('trigger');
  const at = clock.now() + random.pick([0, random.delay(), 8000]);
  const condition = random.pick([
    { on: 'time', at },
    { on: 'command', command: String(at), everyMs: random.pick([100, 2000]) },
  ]);
  return { type: 'addTrigger', id, title: id, trigger: { ...condition, text: markOf(id), expiresAt: at + DAY_MS } };
}

/** Returns the function to call with each thread at the start, and after each change. */
export function watchTriggers(world: World, parts, isUp: () => boolean) {
  const { random } = world;
  const { clock, engine } = parts;
  const pause = () => new Promise((resolve) => clock.after(random.delay(), resolve));
  const gate = {
    async submit(threadId, input) {
      await pause();
      if (!isUp()) await new Promise(() => {});
      world.trace?.('host', threadId, input);
      engine.act(threadId, input);
    },
  };
  /** A command is the time from which it succeeds. */
  async function poll({ command }) {
    await pause();
    return { failure: clock.now() < Number(command) ? 'failed' : undefined, output: () => '' };
  }
  async function runCheck() {
    await pause();
    const fails = random.chance(0.6);
    return { failure: fails ? 'failed' : undefined, output: '', fingerprint: `${random.upTo(3)}`, coversFiles: true };
  }
  const watchers = [new TriggerWatcher({ ...parts, gate, poll }), new Checks({ ...parts, gate, runCheck })];
  return {
    follow(threadId: string, state) {
      for (const watcher of watchers) watcher.follow(threadId, state);
    },
    sendWakes: (threadId: string) =>
      submitWithRetries({ ...parts, gate }, threadId, { type: 'sendWakes' }, new AbortController().signal),
    close() {
      for (const watcher of watchers) watcher.close();
    },
  };
}

/** Once all has settled. A trigger is `isOwed` until the user stops it or its thread. */
export function checkTriggers(world: World): void {
  const { db } = world.daemon.store;
  for (const thread of world.liveThreads) {
    const { timesWoken } = new Truth(world, thread);
    const sql = "SELECT 1 FROM notifications WHERE json ->> 'threadId' = ? AND json ->> 'text' LIKE '%not be woken%'";
    for (const [id, { isOwed }] of thread.triggers ?? []) {
      const times = timesWoken.get(id) ?? 0;
      world.expect(times < 2, `${thread.id} was woken twice for ${id}`);
      world.expect(times || !isOwed || db.get(sql, thread.id), `${thread.id} was never woken for ${id}`);
    }
  }
}
