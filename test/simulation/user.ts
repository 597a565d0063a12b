// Acts on threads, and remembers what the daemon acknowledged.
import { AfterturnError } from '../../src/protocol/errors.ts';
import { isAtRest, isBusy } from '../../src/thread/status.ts';
import { EVERYTHING } from './checks.ts';
import { childrenOf } from './delegation.ts';
import { forkThread } from './fork.ts';
import { agentOf } from './release.ts';
import { markOf, newTrigger } from './triggers.ts';
import { Viewer } from './viewer.ts';
import type { World } from './world.ts';

export const ACT_WEIGHTS = {
  send: 5,
  steer: 3,
  interrupt: 2,
  sendAgain: 1,
  editQueue: 3,
  resume: 2,
  stop: 3,
  stopTask: 1,
  stopEverything: 1,
  answer: 3,
  browse: 3,
  branch: 2,
  fork: 2,
  delegate: 3,
  addTrigger: 3,
  sendWithCheck: 2,
  merge: 3,
  cancelMerge: 1,
  endAgent: 2,
  goOn: 2,
  open: 2,
  other: 1,
};

const RELEASED = { heldAtCommand: undefined, hasRun: false };

export class User {
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  create() {
    const world = this.#world;
    const thread = { id: world.newId('thread'), facts: [], messages: new Map(), answered: new Set() };
    const agent = world.choose.value('agent', ['steering', 'steering', 'plain']);
    if (!this.#try((engine) => engine.create({ id: thread.id, agent, cwd: `/${thread.id}`, settings: {} })))
      return undefined;
    world.threads.set(thread.id, thread);
    if (world.choose.chance('thread is viewed', 0.8)) world.viewers.push(new Viewer(world, thread.id));
    return thread;
  }

  send(thread, whenBusy = this.#world.choose.chance('message rejects', 0.15) ? 'reject' : 'queue'): void {
    const id = this.#world.newId('message');
    if (whenBusy !== 'queue' && whenBusy !== 'reject') this.#noteRun(thread, this.#world.stoppedRuns);
    const input = { type: 'send', message: { id, text: `Text of ${id}`, attachments: [], whenBusy } };
    if (this.#act(thread, input)) thread.messages.set(id, { input, text: input.message.text });
  }

  sendWithCheck(thread): void {
    const id = this.#world.newId('message');
    const check = { command: markOf(id), maxRounds: 3 };
    const input = { type: 'send', message: { id, text: `Text of ${id}`, attachments: [], whenBusy: 'queue', check } };
    if (this.#act(thread, input)) thread.messages.set(id, { input, text: input.message.text });
  }

  addTrigger(thread): void {
    const input = newTrigger(this.#world);
    if (!this.#act(thread, input)) return;
    this.#world.counts.triggers++;
    thread.triggers = new Map(thread.triggers).set(input.id, { isOwed: true });
    this.#maybeSoon(thread, ['stop', 'send', 'branch', 'endAgent']);
  }

  merge(thread): void {
    const world = this.#world;
    const { choose, daemon } = world;
    const [id, base] = [world.newId('merge'), choose.value('base', ['main', 'main', 'next'])];
    const wishes = { id, base, resolve: !choose.chance('merge wakes nobody', 0.2) };
    world.trace?.('user', thread.id, 'merge', wishes);
    if (this.#state(thread).head.archived) return;
    void daemon.merges.add(thread.id, wishes).then((merge) => {
      if (merge?.id !== id) return;
      Object.assign(thread, { mergeId: id, mayBeCancelled: false });
      world.counts.merges++;
    });
    this.#maybeSoon(thread, ['send', 'cancelMerge', 'stop']);
  }

  cancelMerge(thread): void {
    this.#world.trace?.('user', thread.id, 'cancel the merge');
    thread.mayBeCancelled = true;
    void this.#world.daemon.merges.cancel(thread.id);
  }

  /** As before a rewind or a switch. Triggers and merges go on. */
  endAgent(thread): void {
    this.#noteClosed(thread, { keepsTriggers: true });
    this.#stop(thread, { type: 'stopEverything', onlyAgent: true });
    this.#maybeSoon(thread, ['branch']);
  }

  /** As `daemon stop` does. Triggers stay owed, except in delegated threads, which may be stopped with their parents. */
  stopAllAgents(): void {
    const { daemon, threads, stoppedRuns } = this.#world;
    for (const id of daemon.engine.ledger.live.keys()) {
      this.#noteClosed(threads.get(id), { keepsTriggers: true });
      this.#noteRun(threads.get(id), stoppedRuns);
    }
    daemon.engine.stopAllAgents();
  }

  steer(thread): void {
    this.send(thread, 'steer');
  }

  interrupt(thread): void {
    this.send(thread, 'interrupt');
  }

  /** As after a lost acknowledgement. */
  sendAgain(thread): void {
    const message = this.#world.choose.pick('repeated message', [...thread.messages.values()]);
    if (message?.input) this.#act(thread, message.input);
  }

  editQueue(thread): void {
    const { choose } = this.#world;
    const [withdrawn, known] =
      choose.pick(
        'restored message',
        [...thread.messages].filter(([, { isWithdrawn }]) => isWithdrawn),
      ) ?? [];
    if (
      withdrawn &&
      choose.chance('message is restored', 0.3) &&
      this.#act(thread, { type: 'restoreMessage', id: withdrawn })
    )
      Object.assign(known, { isWithdrawn: false }, RELEASED);
    const { id } = choose.pick('edited message', this.#state(thread).queue) ?? {};
    if (!id) return;
    const text = this.#world.newId('Edited ');
    const edits = {
      text: [{ type: 'updateMessage', id, text }, { text }],
      move: [{ type: 'updateMessage', id, index: choose.upTo('new place', 3) }, {}],
      open: [{ type: 'updateMessage', id, editing: choose.chance('editing begins', 0.7) }, {}],
      withdraw: [{ type: 'withdrawMessage', id }, { isWithdrawn: true }],
      sendNow: [{ type: 'sendNow', id, whenBusy: choose.value('sent now as', ['steer', 'interrupt']) }, RELEASED],
    };
    const [input, outcome] = edits[choose.value('edit', Object.keys(edits))];
    if (input.type === 'sendNow') this.#noteRun(thread, this.#world.stoppedRuns);
    if (this.#act(thread, input)) Object.assign(thread.messages.get(id), outcome);
  }

  resume(thread): void {
    const held = this.#state(thread).queue.filter(({ state }) => state === 'held');
    if (this.#act(thread, { type: 'resumeQueue' }))
      for (const { id } of held) Object.assign(thread.messages.get(id), RELEASED);
  }

  goOn(thread): void {
    if (this.#state(thread).head.unattended?.pause) this.#act(thread, { type: 'goOn', byUser: true });
  }

  stop(thread): void {
    const state = this.#state(thread);
    const turnId = this.#world.choose.pick('stop names turn', [undefined, state.turn?.id]);
    if (isBusy(state)) this.#stop(thread, { type: 'stop', turnId });
  }

  stopEverything(thread, input = { type: 'stopEverything' }): void {
    const world = this.#world;
    const { run } = this.#state(thread).head;
    this.#noteClosed(thread);
    const excused = !run || !world.linkIsCalm || input.type !== 'stopEverything';
    world.expect(this.#stop(thread, input) || excused || !world.daemon.alive, 'Stop everything was refused');
  }

  stopTask(thread, task = this.#world.choose.pick('stopped task', this.#state(thread).tasks)): void {
    if (task?.threadId) this.#noteClosed(this.#world.threads.get(task.threadId));
    if (task?.trigger) thread.triggers.get(task.id).isOwed = false;
    if (task) this.#act(thread, { type: 'stopTask', id: task.id });
  }

  answer(thread, request = this.#world.choose.pick('answered request', this.#state(thread).requests)): void {
    if (!request) return;
    const decision = request.always && this.#world.choose.chance('always allowed', 0.3) ? 'allow_always' : 'allow';
    if (this.#act(thread, { type: 'answer', id: request.id, answer: { decision } })) thread.answered.add(request.id);
  }

  browse(thread): void {
    const { choose, viewers } = this.#world;
    const own = viewers.filter((viewer) => viewer.threadId === thread.id);
    if (own.length < 2 && choose.chance('another viewer', 0.5)) viewers.push(new Viewer(this.#world, thread.id));
    for (const viewer of own) viewer.browse(() => choose.chance('page is loaded', 0.6));
  }

  /** Both are refused unless the thread is idle, though its agent may be about to wake. */
  branch(thread): void {
    const world = this.#world;
    if (isAtRest(this.#state(thread))) this.#noteRun(thread, world.closedRuns);
    const { turns } = world.daemon.reader.thread(thread.id, EVERYTHING);
    const at = world.choose.upTo('rewound turn', turns.length);
    if (turns[at]) return this.#rewind(thread, turns.slice(at), turns[at - 1]);
    const to = { agent: world.choose.value('new agent', ['steering', 'plain']), settings: {}, notice: 'Switched.' };
    this.#act(thread, { type: 'switchAgent', to });
  }

  fork(thread): void {
    void forkThread(this.#world, thread);
    this.#maybeSoon(thread, ['branch', 'stopTask', 'stopEverything']);
  }

  /** As the parent's agent does with a tool, in the middle of a turn. */
  delegate(parent): void {
    const world = this.#world;
    if (!this.#state(parent).turn) return;
    const child = world.choose.pick('child', [undefined, ...childrenOf(world, parent)]) ?? this.create();
    if (!child || !world.daemon.isUp) return;
    const id = world.newId('message');
    const message = {
      id,
      text: `Text of ${id}`,
      attachments: [],
      whenBusy: world.choose.value('delegated as', ['queue', 'steer']),
    };
    if (message.whenBusy === 'steer') this.#noteRun(child, world.stoppedRuns);
    const input = { type: 'delegated', by: { parentId: parent.id, depth: 1 }, message, prompt: message.text };
    if (!this.#act(child, input)) return;
    child.messages.set(id, { input, text: message.text });
    Object.assign(child, { parent, isOwed: true });
    this.#maybeSoon(child, ['stop', 'stopEverything', 'send']);
  }

  /** As a page does that begins to show the thread. */
  open(thread): void {
    this.#world.daemon.engine.noteSeen(thread.id);
    this.#act(thread, { type: 'opened' });
    this.#maybeSoon(thread, ['send', 'stopEverything', 'branch']);
  }

  other(thread): void {
    const world = this.#world;
    const acts = {
      warm: () =>
        this.#act(thread, { type: 'warm', fresh: world.choose.chance('agent is restarted', 0.3) || undefined }),
      configure: () => this.#act(thread, { type: 'update', patch: { settings: { model: world.newId('model') } } }),
      archive: () => this.stopEverything(thread, { type: 'update', patch: { archived: true } }),
      delete: () => this.#delete(thread),
      sweep: () => this.#try(() => world.daemon.store.leftovers.sweepSlice(0)),
      catalog: () => this.#askForCatalog(),
    };
    acts[world.choose.value('other act', Object.keys(acts))]();
  }

  /** Clears all that a thread may be waiting on a user for. */
  tidy(thread): void {
    const { queue, tasks, requests } = this.#state(thread);
    this.goOn(thread);
    if (queue.length) this.resume(thread);
    for (const request of requests) this.answer(thread, request);
    for (const task of tasks) if (!task.threadId && task.kind !== 'trigger') this.stopTask(thread, task);
    // An "Always allow" keeps an agent until the user ends it.
    const state = this.#state(thread);
    if (!agentOf(this.#world, state.head)?.wasAllowedAlways || !isAtRest(state)) return;
    this.#noteRun(thread, this.#world.closedRuns);
    this.#act(thread, { type: 'release' });
  }

  /** Left to chance alone, these would seldom fall into so short a time. */
  #maybeSoon(thread, acts: string[]): void {
    const world = this.#world;
    const act = world.choose.rarely('soon after', 0.5, acts);
    if (!act) return;
    world.clock.after(
      world.choose.delay('soon delay'),
      () => world.daemon.isUp && !thread.isDeleted && this[act](thread),
    );
  }

  #rewind(thread, turns, last): void {
    const { runner, engine } = this.#world.daemon;
    const unheard = thread.facts.findIndex((fact) => fact.runner === runner && fact.seq > engine.ledger.cursor.seq);
    const place = unheard < 0 ? thread.facts.length : unheard;
    const branch = { lastTurn: last && { id: last.id, status: last.status } };
    if (!this.#act(thread, { type: 'rewind', rewind: { turn: turns[0], branch } })) return;
    // The notice that a wake was given up may go with these turns.
    for (const child of childrenOf(this.#world, thread)) child.isOwed = false;
    thread.facts.splice(place, 0, { ...thread.facts[place - 1], seq: 0, event: { type: 'rewound', id: turns[0].id } });
    for (const { id, kind } of turns.flatMap(({ items }) => items))
      if (kind === 'user') thread.messages.get(id).isRewound = true;
  }

  #delete(thread): void {
    this.#noteClosed(thread);
    this.#world.trace?.('user', thread.id, 'delete');
    thread.isDeleted = this.#try((engine) => engine.delete(thread.id));
  }

  #askForCatalog(): void {
    const { daemon } = this.#world;
    const settled = () => daemon.openCatalogAsks--;
    daemon.openCatalogAsks++;
    daemon.link.catalog({}, '/').then(settled, settled);
  }

  #stop(thread, input): boolean {
    const { disk, daemon, stoppedRuns } = this.#world;
    const { commits } = disk;
    const { lastCommand } = daemon.engine.ledger.cursor;
    const { queue } = this.#state(thread);
    this.#noteRun(thread, stoppedRuns);
    const accepted = this.#act(thread, input);
    // On a full disk a Stop reaches the agent, but cannot hold the queue.
    if (disk.commits > commits) for (const { id } of queue) thread.messages.get(id).heldAtCommand ??= lastCommand;
    return accepted;
  }

  #noteClosed(thread, { keepsTriggers = false } = {}): void {
    for (const trigger of keepsTriggers ? [] : (thread.triggers?.values() ?? [])) trigger.isOwed = false;
    thread.mayBeCancelled ||= !keepsTriggers;
    this.#noteRun(thread, this.#world.closedRuns);
    for (const child of childrenOf(this.#world, thread)) {
      child.isOwed = false;
      this.#noteClosed(child);
    }
  }

  #noteRun(thread, runs: Set<string>): void {
    runs.add(`${thread.id}/${this.#state(thread).head.run?.id}`);
  }

  #state(thread) {
    return this.#world.daemon.engine.state(thread.id);
  }

  #act(thread, input): boolean {
    this.#world.trace?.('user', thread.id, input);
    return this.#try((engine) => engine.act(thread.id, input));
  }

  #try(call): boolean {
    try {
      call(this.#world.daemon.engine);
      return true;
    } catch (error) {
      if (!(error instanceof AfterturnError)) throw error;
      this.#world.trace?.('refused', error.code);
      return false;
    }
  }
}
