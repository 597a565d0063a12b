// An agent that does at random all that the adapter contract allows, and a little that it does not.
import { AgentFailure } from '../../src/agents/adapter.ts';
import { checkRepeat, toldOf } from './delegation.ts';
import type { RunnerProcess } from './runner-process.ts';
import { leaveProcess, takeStep } from './steps.ts';
import type { World } from './world.ts';

const CRASHED = { code: 'agent_exited', message: 'It crashed.' };
const STUBBORN_MS = 15_000;
const HARMLESS_AGAIN = ['turn.started', 'turn.ended', 'item.added', 'request.opened', 'message.delivered'];
const NONSENSE = [
  { type: 'something.new' },
  { type: 'item.appended', id: 'none', text: 'stray' },
  { type: 'item.updated', id: 'none', patch: { status: 'failed' } },
  { type: 'item.dropped', id: 'none' },
  { type: 'turn.ended', id: 'none', status: 'failed' },
  { type: 'task.ended', id: 'none', status: 'failed' },
  { type: 'message.returned', id: 'none' },
  { type: 'used', call: null, usage: { inputTokens: '10' } },
  { type: 'item.added', item: { id: null, kind: 'notice', text: null } },
  { type: 'item.added', item: null },
];

/** It is both the `AgentProcess` and its `Connection`. A turn, and each task, is a piece of `work` with its own pace. */
export class Agent {
  readonly world: World;
  readonly runner: RunnerProcess;
  readonly key: string;
  readonly threadId?: string;
  readonly ignoresStop: boolean;
  isRunning = true;
  isEnding = false;
  wasToldToClose = false;
  /** Also for a request that it had just withdrawn, since the runner cannot tell which came first. */
  wasAllowedAlways = false;
  /** What would be lost with its process, though it reports no task for it. */
  holds = new Set<'grant' | 'process'>();
  turn;
  tasks = new Map();
  endedSubagents = [];
  inbox = [];
  /** Events that it may say again. */
  said = [];
  wake;
  #emit;
  #isSilent = false;

  constructor(world: World, runner: RunnerProcess, { key, threadId }) {
    Object.assign(this, { world, runner, key, threadId });
    this.ignoresStop = world.mayFail('ignoreStop', 0.6);
  }

  get isIdle(): boolean {
    return this.#isSilent || (!this.turn && !this.tasks.size && !this.wake && !this.inbox.length);
  }

  async connect(emit) {
    this.#emit = emit;
    await new Promise<void>((resolve) =>
      this.runner.clock.after(this.world.choose.delay('agent start delay'), resolve),
    );
    if (this.world.mayFail('failStart', 0.2)) throw new AgentFailure('signed_out', 'Sign in.');
    if (!this.threadId) emit({ type: 'catalog', catalog: {} });
    return this;
  }

  async recordDescendants() {
    this.isEnding = true;
  }

  async end() {
    this.#isSilent = true;
    await new Promise<void>((resolve) => this.runner.clock.after(this.world.choose.delay('agent end delay'), resolve));
    this.isRunning = false;
  }

  async send(message) {
    if (this.world.mayFail('refuseMessage', 0.2)) throw new AgentFailure('agent_error', 'Too long.');
    this.world.expect(message.steer || !this.inbox.length, `${message.id} would have to share a turn`);
    this.inbox.push(message);
    this.#planTurn();
  }

  async withdraw(id) {
    if (this.ignoresStop || !this.inbox.some((message) => message.id === id)) return;
    this.disown();
    this.inbox = this.inbox.filter((message) => message.id !== id);
    this.report({ type: 'message.returned', id });
  }

  async interrupt() {
    const { turn } = this;
    if (!turn) return;
    turn.wasInterrupted = true;
    if (this.ignoresStop) turn.stuckUntil ??= this.world.clock.now() + STUBBORN_MS;
    else this.later(this.world.choose.delay('cancel delay'), () => this.finish(turn, 'cancelled'));
  }

  async stopTask(id) {
    const task = this.tasks.get(id);
    if (!task) return;
    task.wasToldToStop = true;
    this.later(this.world.choose.delay('task stop delay'), () => this.finish(task, 'stopped'));
  }

  async answer(id, { decision }) {
    this.world.expect(!this.world.answersHeard.has(id), `${id} was answered twice`);
    this.world.answersHeard.add(id);
    const work = [this.turn, ...this.tasks.values()].find((candidate) => candidate?.waitsFor === id);
    this.wasAllowedAlways ||= decision === 'allow_always';
    if (work && decision === 'allow_always') this.holds.add('grant');
    if (work) this.goOn(work);
  }

  async hasLeftRunning() {
    const { isSettling, choose } = this.world;
    if (this.holds.has('process') && !isSettling && !choose.chance('left process ends', 0.3)) return true;
    this.holds.delete('process');
    return !isSettling && choose.chance('process is left running', 0.2);
  }

  async configure() {}

  async close() {
    if (this.ignoresStop) return new Promise(() => {});
    this.#isSilent = true;
    if (!this.runner.alive || this.world.choose.chance('agent closes silently', 0.5)) return;
    const ends = [...this.tasks.keys()].map((id) => ({ type: 'task.ended', id, status: 'stopped' }));
    if (this.turn) ends.push({ type: 'turn.ended', id: this.turn.id, status: 'cancelled' });
    for (const event of ends) {
      const { lastSeq } = this.runner.outbox;
      this.#emit(event);
      if (this.runner.outbox.lastSeq === lastSeq) continue;
      const wasAsked = this.wasToldToClose || this.tasks.get(event.id)?.wasToldToStop;
      this.world.expect(wasAsked, `${event.id} is shown as ${event.status}, though nobody stopped it`);
      this.runner.note(this.key, event);
    }
  }

  crash(): void {
    if (this.#isSilent || !this.runner.alive) return;
    this.#isSilent = true;
    this.#emit({ type: 'exited', failure: this.world.choose.pick('exit reason', [CRASHED, undefined]) });
  }

  /** Tells the runner, and notes it as the truth. Repeats and nonsense are not noted: they must change nothing. */
  report(event): void {
    if (this.#isSilent) return;
    const { world } = this;
    this.#emit(event);
    this.runner.note(this.key, event);
    if (this.turn && event.item && !event.item.taskId) this.turn.hasOutput = true;
    if (HARMLESS_AGAIN.includes(event.type)) this.said.push(event);
    if (!world.mayFail('oddFrames', 0.2)) return;
    const atOnce = event.type.endsWith('.appended') ? [] : [event];
    this.#emit(
      world.choose.pick('odd frame', [...atOnce, world.choose.pick('nonsense', NONSENSE), ...this.said.slice(-8)]),
    );
  }

  /** A full outbox stops the reading of an agent's output, and so in the end the agent. */
  later(ms: number, action: () => void): void {
    const act = () => !this.#isSilent && this.runner.alive && action();
    this.runner.clock.after(ms, () => this.runner.outbox.whenThereIsRoom(act));
  }

  goOn(work, ms = this.world.choose.delay('step delay')): void {
    work.waitsFor = undefined;
    this.later(ms, () => {
      if (work.isOver) return;
      const stuckMs = (work.stuckUntil ?? 0) - this.world.clock.now();
      if (stuckMs > 0) this.goOn(work, stuckMs);
      else if (work.steps-- > 0) takeStep(this, work);
      else if (!work.isEndless) this.finish(work, this.world.mayFail('failWork', 0.3) ? 'failed' : 'completed');
    });
  }

  startTask(task): void {
    const { choose } = this.world;
    const work = {
      task,
      taskId: task.id,
      items: [],
      steps: choose.upTo('task steps', 4),
      isEndless: choose.chance('task is endless', 0.15),
    };
    this.tasks.set(task.id, work);
    this.report({ type: 'task.started', task });
    this.goOn(work);
  }

  finish(work, status): void {
    if (work.isOver) return;
    work.isOver = true;
    this.disown();
    const mayLeave = work === this.turn && status === 'completed' && !this.world.isSettling;
    if (mayLeave && this.world.choose.chance('turn leaves a process', 0.3)) leaveProcess(this, work);
    // A turn that completes with no output would count as failed.
    if (work === this.turn && status === 'completed' && !work.hasOutput)
      this.report({
        type: 'item.added',
        item: { id: this.world.newId('item'), kind: 'text', status: 'running', text: 'Done' },
      });
    if (work.task) {
      this.tasks.delete(work.taskId);
      if (work.task.kind === 'subagent') this.endedSubagents.push(work.task);
      if (!this.world.isSettling && this.world.choose.chance('task wakes agent', 0.7))
        this.wake = { text: 'It ended', taskIds: [work.taskId] };
    } else this.turn = undefined;
    if (this.wake) this.report({ type: 'due', due: true });
    if (work.task) this.report({ type: 'task.ended', id: work.taskId, status, summary: this.world.newId('report') });
    else this.report({ type: 'turn.ended', id: work.id, status });
    this.#planTurn();
  }

  /** A runner can die before it has told of this, and then only the user may have the message sent again. */
  takeUp({ id, text }): void {
    this.inbox = this.inbox.filter((message) => message.id !== id);
    for (const child of toldOf(text)?.flatMap((taskId) => this.world.threads.get(taskId) ?? []) ?? [])
      child.isOwed = false;
    if (toldOf(text)) return checkRepeat(this.world, text);
    const known = this.world.threads.get(this.threadId).messages.get(id);
    this.world.expect(!known.hasRun, `${id} ran again unasked`);
    this.world.expect(!known.isWithdrawn, `${id} ran after it was withdrawn`);
    known.hasRun = true;
  }

  /** Admits that the open turn, which it put down to a message, is a continuation. */
  disown(): void {
    const { turn } = this;
    if (!turn?.mistakenFor) return;
    this.report({ type: 'turn.disowned', id: turn.id, messageId: turn.mistakenFor.id });
    turn.mistakenFor = undefined;
  }

  /** A message can be accepted and still run after a continuation. */
  #planTurn(): void {
    const { choose } = this.world;
    this.later(choose.delay('turn delay'), () => {
      if (this.turn || !(this.wake || this.inbox.length)) return;
      const message = this.wake && choose.chance('continuation goes first', 0.6) ? undefined : this.inbox[0];
      if (message) this.takeUp(message);
      const cause = message ? undefined : this.wake;
      if (cause) this.wake = undefined;
      this.turn = { id: this.world.newId('turn'), items: [], steps: choose.upTo('turn steps', this.world.maxSteps) };
      if (cause && this.world.mayFail('misattribute', 0.7)) this.turn.mistakenFor = this.inbox[0];
      const named = message ?? this.turn.mistakenFor;
      const messageIds = named ? [named.id] : [];
      this.report({ type: 'turn.started', id: this.turn.id, messageIds, cause, heard: named?.text });
      this.goOn(this.turn);
    });
  }
}
