import { RETRY_MS } from '../../src/daemon/core/engine.ts';
import { AfterturnError } from '../../src/protocol/errors.ts';
import { MOMENT_MS } from './daemon-process.ts';
import { DAEMON_WAIT_MS } from './runner-process.ts';
import type { World } from './world.ts';

/** Faults that strike where the code that shows them asks `mayFail`. */
export const QUIRKS = {
  ignoreStop: 1,
  failStart: 1,
  failWork: 1,
  refuseMessage: 1,
  oddFrames: 1,
  unstorableEvents: 1,
  misattribute: 1,
  largeOutput: 1,
  silence: 1,
  failRunnerStart: 1,
  fullOutbox: 1,
};

/** Faults that can also strike in the middle of a write. */
export const CRASHES = {
  killDaemon: (world: World, downMs?: number) => world.replaceDaemon(downMs),

  killRunner(world: World) {
    for (const runner of world.runners) runner.kill();
  },

  killBoth(world: World) {
    CRASHES.killRunner(world);
    world.replaceDaemon();
  },

  cutPower(world: World) {
    CRASHES.killBoth(world);
    for (const runner of world.runners) {
      runner.endAgents();
      runner.saved = [];
      runner.mayLose ||= runner.lastSeqTaken === undefined;
    }
    world.lostPower = true;
  },
};

export const FAULTS = {
  ...CRASHES,

  killDaemonForLong: (world: World) =>
    world.replaceDaemon(DAEMON_WAIT_MS + world.choose.value('downtime offset', [-10, 100, 60_000])),

  terminateRunner: (world: World) => world.daemon.runner?.terminate(),

  hangRunner: (world: World) => world.daemon.runner?.hang(),

  crashAgent: (world: World) => world.choose.pick('crashed agent', world.daemon.runner?.agents ?? [])?.crash(),

  restartDaemon(world: World, keepAgents = world.choose.chance('agents are kept', 0.6)) {
    const { daemon } = world;
    if (!daemon.isUp) return;
    void daemon
      .shutDown(keepAgents)
      .catch((error) => world.expect(error instanceof AfterturnError, error.stack))
      .then(() => daemon.alive && world.replaceDaemon());
  },

  upgrade(world: World) {
    const { runner } = world.daemon;
    world.replaceDaemon();
    world.build = world.newId('build');
    if (runner && world.choose.chance('link version differs', 0.5)) runner.speaksAnotherVersion = runner.mayLose = true;
  },

  upsetLink(world: World) {
    const { runner } = world.daemon;
    // A link that breaks before its hello looks like a runner that is gone.
    if (!world.linkIsCalm) return;
    const stallMs = world.choose.value('link stall', [0, 0, 30, 300]);
    if (stallMs) runner.socket.stall(stallMs);
    else runner.socket.cut();
    runner.calmAt = world.clock.now() + stallMs + MOMENT_MS;
  },

  upsetViewer({ choose, viewers }: World) {
    const socket = choose.pick('upset viewer', viewers)?.socket;
    if (choose.chance('viewer is cut', 0.5)) socket?.cut();
    else socket?.stall(choose.value('viewer stall', [100, 1000, 100_000]));
  },

  fillDisk(world: World) {
    const { disk, clock, choose } = world;
    if (disk.isFull) return;
    const fullMs = choose.value('disk full for', [5, 300, 2500, 15_000, 50_000]);
    disk.isFull = true;
    disk.calmAt = clock.now() + fullMs + RETRY_MS + MOMENT_MS;
    clock.after(fullMs, () => {
      disk.isFull = false;
    });
    if (choose.chance('nobody stops', 0.7)) return;
    clock.after(choose.upTo('stop delay', fullMs), () => {
      const thread = choose.pick('stopped thread', world.liveThreads);
      if (thread && world.daemon.isUp) world.user.stopEverything(thread);
    });
  },
};

export const FAULT_WEIGHTS = {
  ...Object.fromEntries(Object.keys(FAULTS).map((name) => [name, 1])),
  killDaemon: 3,
  upsetLink: 3,
  upsetViewer: 5,
  fillDisk: 3,
};
