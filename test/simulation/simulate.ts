// The bundle's entry: one seed or scenario, from its first thread until everything has settled.
import { checkList, checkNoLitter, checkThread, unsettled } from './checks.ts';
import { checkWakes } from './delegation.ts';
import { FAULTS } from './faults.ts';
import { checkMerges } from './merges.ts';
import type { Scenario, Step } from './scenario.ts';
import { checkTriggers } from './triggers.ts';
import { Viewer } from './viewer.ts';
import { type Options, World } from './world.ts';

const MAX_SETTLING_MS = 4 * 60 * 60_000;
const MAX_PAGES = 20_000;

export async function simulate(source: number | Scenario, options: Options = {}) {
  const world = new World(source, options);
  const steps: Step[] = [];
  const fail = (error) => world.expect(false, error.stack);
  process.on('unhandledRejection', fail);
  try {
    for (const step of typeof source === 'number' ? drawSteps(world) : source.steps) {
      if (world.failure) break;
      steps.push(step);
      world.choose.begin(step);
      await (step.do === 'settle' ? settle(world) : take(world, step));
    }
  } catch (error) {
    fail(error);
  } finally {
    process.off('unhandledRejection', fail);
    world.disk.loseUnsynced();
  }
  const { failure, boundaries, machine, counts, disk } = world;
  if (steps.at(-1).do !== 'settle') steps.push({ do: 'settle' });
  return { failure, boundaries, counts: { ...counts, commits: disk.commits }, scenario: { machine, steps } };
}

/** Each step is drawn after the one before it was taken. */
function* drawSteps(world: World): Generator<Step> {
  const { random } = world;
  const maxThreads = random.pick([1, 1, 2, 3]);
  yield { do: 'begin' };
  for (let rounds = 3 + random.upTo(random.pick([2, 2, 4, 4, 6, 8, 32])); rounds > 0; rounds--) {
    const thenMs = random.chance(0.04) ? 12_000 : random.delay();
    const threads = world.liveThreads.length;
    if (world.faults.length && world.threads.size && random.chance(0.25))
      yield { do: random.pick(world.faults), thenMs };
    else if (threads < maxThreads) yield { do: 'newThread', thenMs };
    else yield { do: random.pick(world.acts), thread: random.upTo(threads - 1), thenMs };
  }
  yield { do: 'settle' };
}

async function take(world: World, step: Step): Promise<void> {
  const { choose, clock } = world;
  act(world, step);
  await clock.run(step.thenMs ?? 0);
  for (
    let ms = 500;
    !world.daemon.isUp && ms < MAX_SETTLING_MS && !choose.chance('daemon is not awaited', 0.2);
    ms *= 4
  )
    await clock.run(ms);
  if (world.daemon.isUp && world.threads.size && choose.chance('thread is checked', 0.3)) {
    checkThread(world, choose.pick('checked thread', [...world.threads.values()]));
    checkList(world);
  }
}

function act(world: World, { do: name, thread: place = 0 }: Step): void {
  const { user, liveThreads } = world;
  if (name === 'begin') {
    world.startDaemon();
    if (world.choose.chance('list is viewed', 0.3)) world.clock.after(0, () => world.viewers.push(new Viewer(world)));
  } else if (name in FAULTS) {
    world.trace?.('fault', name);
    FAULTS[name](world);
  } else if (world.daemon.isUp) {
    const thread = name === 'newThread' ? user.create() : liveThreads[Math.min(place, liveThreads.length - 1)];
    if (thread && world.daemon.isUp) user[name === 'newThread' ? 'send' : name](thread);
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
  checkMerges(world);
  // This check writes to the store itself. Those writes are not counted, or a crash would be planned for the check.
  const { boundaries } = world;
  checkNoLitter(world);
  world.boundaries = boundaries;
}
