// What must hold at any moment, and what must hold in the end.
import { Ledger } from '../../src/daemon/core/ledger.ts';
import { isUnderWay } from '../../src/thread/merge.ts';
import { summaryOf } from '../../src/thread/status.ts';
import { MOMENT_MS } from './daemon-process.ts';
import { checkChildren, toldOf } from './delegation.ts';
import { difference } from './difference.ts';
import type { RunnerProcess } from './runner-process.ts';
import { Truth } from './truth.ts';
import type { World } from './world.ts';

export const EVERYTHING = { turns: 10_000, items: 10_000 };

export function checkThread(world: World, thread): void {
  const viewers = world.viewers.filter((viewer) => viewer.threadId === thread.id && viewer.isCurrent);
  if (thread.isDeleted) {
    world.expect(!world.daemon.engine.ledger.state(thread.id), `deleted ${thread.id} is back`);
    for (const { follower } of viewers) world.expect(follower.getState().deleted, 'a client missed a deletion');
    return;
  }
  const { reader } = world.daemon;
  const fresh = { ...reader.thread(thread.id, EVERYTHING), transcripts: {} };
  for (const { id: taskId, kind } of fresh.tasks) {
    if (kind === 'subagent') fresh.transcripts[taskId] = reader.items(thread.id, { taskId, ...EVERYTHING });
  }
  checkNothingIsLate(world, thread);
  checkOutput(world, thread, fresh);
  checkMessages(world, thread, fresh);
  checkChildren(world, thread);
  checkStore(world, thread);
  const { threads } = reader.list({ archived: fresh.archived });
  same(
    world,
    'the listed summary',
    threads.find(({ id }) => id === thread.id),
    summaryOf(world.daemon.engine.state(thread.id)),
  );
  for (const viewer of viewers) checkView(world, viewer.follower.getState().thread, fresh);
}

export function checkList(world: World): void {
  const viewer = world.viewers.find(({ threadId, isCurrent }) => !threadId && isCurrent);
  if (viewer) same(world, "a client's list", viewer.follower.getState().threads, world.daemon.reader.list({}).threads);
}

/** Run on each command as it reaches the runner. */
export function checkCommand(world: World, runner: RunnerProcess, { id, threadId, run, command }): void {
  const key = `${threadId}/${run}`;
  world.trace?.('command', id, key, command);
  if (command.type === 'send' && !toldOf(command.message.text)) {
    const { heldAtCommand = id } = world.threads.get(threadId).messages.get(command.message.id);
    world.expect(id <= heldAtCommand, `${command.message.id} was sent past a Stop`);
  }
  const agent = runner.agents.find((candidate) => candidate.key === key);
  const turn = agent?.turn;
  if (command.type === 'interrupt' && turn?.id === command.turnId) {
    const isMet = () => turn.wasInterrupted || turn.isOver || agent.isEnding;
    runner.clock.after(0, () => world.expect(isMet(), `a Stop never reached ${turn.id}`));
  }
  if (command.type !== 'close' || !agent || agent.wasToldToClose) return;
  agent.wasToldToClose = true;
  // Behind a full outbox an agent can neither obey nor wake in time.
  if (world.quirks.includes('fullOutbox')) return;
  if (command.force) world.expect(agent.ignoresStop, `${key} was killed, though it obeys Stop`);
  else world.expect(world.closedRuns.has(key) || agent.isIdle, `${key} was released in the middle of work`);
}

/** What has yet to settle, if anything. */
export function unsettled(world: World): string | undefined {
  const { daemon, runners, viewers } = world;
  if (!daemon.isUp) return 'no daemon is up';
  if (daemon.engine.ledger.live.size) return 'a thread still has an agent';
  if (daemon.runner || runners.some((runner) => runner.alive)) return 'a runner is left';
  if (runners.some(({ agents }) => agents.some((agent) => agent.isRunning))) return "an agent's process is left";
  if (daemon.store.getMeta('merges')) return 'the store keeps a merge queue';
  if (world.forksUnderWay) return 'a fork never ended';
  if (daemon.openCatalogAsks) return 'a catalog was never answered';
  if (!viewers.every((viewer) => viewer.isCurrent)) return 'a client has not caught up';
  const busy = world.liveThreads.find(({ id }) => {
    const { head, turn, items, tasks, requests, queue } = daemon.engine.state(id);
    if (head.pendingWakes || isUnderWay(head.merge)) return true;
    return head.unattended?.pause || turn || items.length || tasks.length || requests.length || queue.length;
  });
  return busy && `${busy.id} has something open`;
}

export function checkNoLitter(world: World): void {
  world.disk.isFull = false;
  while (world.daemon.store.leftovers.sweepSlice(1000));
  const litter = world.daemon.store.db.get(`
    SELECT 'records' AS name FROM records WHERE thread NOT IN (SELECT key FROM threads)
    UNION ALL SELECT 'tails' FROM tails UNION ALL SELECT 'commands' FROM commands WHERE json ->> '$.command.type' != 'close'`);
  world.expect(!litter, `the store keeps ${litter?.name} that nothing needs`);
}

function checkNothingIsLate(world: World, thread): void {
  const { daemon, clock, disk } = world;
  if (!world.linkIsCalm || clock.now() < disk.calmAt) return;
  const { runner, engine } = daemon;
  const late = thread.facts.find((fact) => fact.runner === runner && fact.seq > engine.ledger.cursor.seq);
  world.expect(!late || late.at > clock.now() - MOMENT_MS, `${late?.event.type} is late`);
}

function checkOutput(world: World, thread, fresh): void {
  const truth = new Truth(world, thread);
  const whole = (item) => (item.clipped ? world.daemon.reader.whole(thread.id, 'item', item.id) : item);
  const itemsOf = (page) =>
    page?.items
      .filter(({ kind }) => kind !== 'notice')
      .map(whole)
      .map(({ id, text, output, status }) => ({ id, text: text ?? output, isOpen: status === 'running' })) ?? [];
  const turns = fresh.turns.map((turn) => {
    const { id, origin, status, startedAt, cause } = turn;
    return { id, origin, status, startedAt, cause: cause?.taskIds[0], items: itemsOf(turn) };
  });
  const tasks = fresh.tasks
    .filter(({ kind }) => kind !== 'thread' && kind !== 'trigger')
    .map(({ id, parentId, status, summary, output }) => {
      return { id, parentId, status, summary, output, items: itemsOf(fresh.transcripts[id]) };
    });
  same(world, 'turns', turns, truth.turns);
  same(world, 'tasks', tasks, [...truth.tasks.values()]);
  same(
    world,
    'requests',
    fresh.requests.map(({ id }) => id),
    [...truth.requests.keys()],
  );

  const runs = ({ status }) => status === 'running';
  const busy = turns.some(runs) || fresh.queue.some(({ state }) => state !== 'held');
  const isHeldUp = fresh.unattended?.pause || world.daemon.engine.state(thread.id).head.wakesHeld;
  const quiet = fresh.tasks.some(runs) || fresh.continuationDue || isHeldUp ? 'background' : 'idle';
  same(world, 'status', fresh.status, fresh.requests.length ? 'waiting' : busy ? 'running' : quiet);
}

/** The truth has a user item for each time that an agent took a message up, so one that ran twice shows there. */
function checkMessages(world: World, thread, fresh): void {
  const delivered = fresh.turns.flatMap((turn) => turn.items.filter((item) => item.kind === 'user'));
  const shown = [...delivered, ...fresh.queue].map(({ id, text }) => `${id}: ${text}`);
  const acknowledged = [...thread.messages].filter(([, message]) => !message.isWithdrawn && !message.isRewound);
  same(world, 'messages', shown.sort(), acknowledged.map(([id, { text }]) => `${id}: ${text}`).sort());
}

function checkStore(world: World, { id }): void {
  const { store, engine } = world.daemon;
  const { ledger } = engine;
  if (!ledger.live.has(id) || ledger.committedSeq !== ledger.cursor.seq) return;
  const reopened = new Ledger(store, 0).live.get(id);
  const notStored = { heardAt: 0, taskHeardAt: 0 };
  same(world, 'the reopened store', { ...reopened, ...notStored }, { ...ledger.live.get(id), ...notStored });
}

/** A client holds the newest part of a thread: all of that part, and nothing else. */
function checkView(world: World, view, fresh): void {
  const newest = (page, all) =>
    page.hasEarlierItems
      ? { items: all.items.slice(Math.max(0, all.items.length - page.items.length)), hasEarlierItems: true }
      : all;
  const skipped = view.hasEarlierTurns ? Math.max(1, fresh.turns.length - view.turns.length) : 0;
  const turns = fresh.turns.slice(skipped).map((turn, at) => ({ ...turn, ...newest(view.turns[at] ?? turn, turn) }));
  const tasks = fresh.tasks.filter((task) => task.status === 'running' || turns.some(({ id }) => id === task.turnId));
  const transcripts = Object.entries(view.transcripts).map(([id, page]) => [
    id,
    newest(page, fresh.transcripts[id] ?? { items: [], hasEarlierItems: false }),
  ]);
  const wanted = { ...fresh, turns, hasEarlierTurns: skipped > 0, tasks, transcripts: Object.fromEntries(transcripts) };
  same(world, "a client's view", { ...view, cursor: fresh.cursor }, wanted);
}

function same(world: World, what: string, shown, wanted): void {
  const found = difference(shown, wanted);
  if (found) world.expect(false, what + found);
}
