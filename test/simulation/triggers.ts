// Triggers and checks: the production watchers on simulated commands, and the rule that each trigger wakes exactly once.
import { Checks } from '../../src/daemon/triggers/checks.ts';
import { WaitingWakes } from '../../src/daemon/triggers/waiting-wakes.ts';
import { TriggerWatcher } from '../../src/daemon/triggers/watcher.ts';
import { runCheck } from './check-loops.ts';
import { Truth } from './truth.ts';
import type { World } from './world.ts';

const DAY_MS = 86_400_000;

/** Every wake names its task in this way, so that the truth can tell from the agent's side what it was woken for. */
export const markOf = (taskId: string) => `[task ${taskId}]`;

export function newTrigger(world: World) {
  const { choose, clock } = world;
  const id = world.newId('trigger');
  const at = clock.now() + choose.delay('trigger delay') + choose.value('trigger is late by', [0, 0, 8000]);
  const condition = choose.chance('trigger polls', 0.5)
    ? { on: 'command', command: String(at), everyMs: choose.value('poll interval', [100, 2000]) }
    : { on: 'time', at };
  return { type: 'addTrigger', id, title: id, trigger: { ...condition, text: markOf(id), expiresAt: at + DAY_MS } };
}

/** The gate keeps the host's inputs waiting for a while, as a snapshot does. */
export function slowGate(world: World, { clock, engine }, isUp: () => boolean) {
  const { choose } = world;
  const pause = () => new Promise((resolve) => clock.after(choose.delay('host delay'), resolve));
  return {
    pause,
    async submit(threadId, input) {
      await pause();
      if (!isUp()) await new Promise(() => {});
      world.trace?.('host', threadId, input);
      engine.act(threadId, input);
    },
  };
}

/** Its `follow` is to be called with each thread at the start, and after each change. */
export function watchTriggers(world: World, parts) {
  const { clock, gate } = parts;
  const { pause } = gate;
  /** A command is the time from which it succeeds. */
  async function poll({ command }) {
    await pause();
    return { failure: clock.now() < Number(command) ? 'failed' : undefined, output: () => '' };
  }
  const wakes = new WaitingWakes(parts);
  const watchers = [
    new TriggerWatcher({ ...parts, poll }),
    new Checks({ ...parts, runCheck: (id) => runCheck(world, parts, id) }),
    wakes,
  ];
  return {
    follow(threadId: string, state) {
      for (const watcher of watchers) watcher.follow(threadId, state);
    },
    resume: (head) => wakes.resume(head),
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
    // A check's task and a delegated thread can rightly wake an agent many times.
    for (const [id, times] of timesWoken)
      world.expect(times < 2 || /^(message|thread)/.test(id), `${thread.id} was woken twice for ${id}`);
    for (const [id, { isOwed }] of thread.triggers ?? []) {
      const times = timesWoken.get(id) ?? 0;
      world.expect(times || !isOwed || db.get(sql, thread.id), `${thread.id} was never woken for ${id}`);
    }
  }
}
