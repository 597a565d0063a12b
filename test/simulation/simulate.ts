// The bundle's entry: one seed from its first thread until everything has settled.
import { checkList, checkNoLitter, checkThread, unsettled } from './checks.ts';
import { checkWakes } from './delegation.ts';
import { FAULTS } from './faults.ts';
import { checkTriggers } from './triggers.ts';
import { Viewer } from './viewer.ts';
import { type Options, World } from './world.ts';

const MAX_SETTLING_MS = 4 * 60 * 60_000;
const MAX_PAGES = 20_000;

export async function simulate(seed: number, options: Options = {}) {
  const world = new World(seed, options);
  const fail = (error) => world.expect(false, error.stack);
  process.on('unhandledRejection', fail);
  try {
    await misbehave(world);
    await settle(world);
  } catch (error) {
    fail(error);
  } finally {
    process.off('unhandledRejection', fail);
    world.disk.loseUnsynced();
  }
  return { failure: world.failure, boundaries: world.boundaries, commits: world.disk.commits };
}

async function misbehave(world: World): Promise<void> {
  const { random, clock, user } = world;
  const mostThreads = random.pick([1, 1, 2, 3]);
  await clock.run(0);
  if (random.chance(0.3)) world.viewers.push(new Viewer(world));
  for (let rounds = 3 + random.upTo(random.pick([2, 2, 4, 4, 6, 8, 32])); rounds > 0 && !world.failure; rounds--) {
    if (world.faults.length && world.threads.size && random.chance(0.25)) {
      const fault = random.pick(world.faults);
      world.trace?.('fault', fault);
      FAULTS[fault](world);
    } else if (world.daemon.isUp) {
      const isNew = world.liveThreads.length < mostThreads;
      const thread = isNew ? user.create() : random.pick(world.liveThreads);
      if (thread && world.daemon.isUp) user[isNew ? 'send' : random.pick(world.acts)](thread);
    }
    await clock.run(random.chance(0.04) ? 12_000 : random.delay());
    for (let ms = 500; !world.daemon.isUp && random.chance(0.8); ms *= 4) await clock.run(ms);
    if (world.daemon.isUp && world.threads.size && random.chance(0.3)) {
      checkThread(world, random.pick([...world.threads.values()]));
      checkList(world);
    }
  }
}

async function settle(world: World): Promise<void> {
  const { clock, viewers } = world;
  world.isSettling = true;
  world.trace?.('faults stop');
  for (let ms = 2000, left = 'everything'; left && !world.failure; ms *= 3) {
    for (const thread of world.liveThreads) if (world.daemon.isUp) world.user.tidy(thread);
    await clock.run(ms);
    left = unsettled(world);
    world.expect(!left || ms < MAX_SETTLING_MS, `never settled: ${left}`);
  }
  for (let rounds = 0; !world.failure && viewers.filter((viewer) => viewer.browse()).length; rounds++) {
    for (let ms = 20; !viewers.every((viewer) => viewer.isCurrent) && ms < MAX_SETTLING_MS; ms *= 3)
      await clock.run(ms);
    world.expect(rounds < MAX_PAGES, 'a client never reached the start of a thread');
  }
  if (world.failure) return;
  for (const thread of world.threads.values()) checkThread(world, thread);
  checkList(world);
  checkWakes(world);
  checkTriggers(world);
  // This check writes to the store itself. Those writes are not counted, or a crash would be planned for the check.
  const { boundaries } = world;
  checkNoLitter(world);
  world.boundaries = boundaries;
}
