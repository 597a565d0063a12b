// What a thread must show, worked out from what its agents did. It shares no code with the thread rules.
import { boundedOutput } from '../../src/protocol/clip.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { failuresIn, toldOf } from './delegation.ts';
import type { World } from './world.ts';

/** Of a turn or task that an exit ended after a Stop: which of the two came first is not known here. */
const EITHER = { turn: /^(cancelled|interrupted)$/, task: /^(stopped|lost)$/ };

export class Truth {
  turns = [];
  tasks = new Map();
  requests = new Map();
  /** How many turns each task has woken the agent for, counting those that were rewound. */
  timesWoken = new Map<string, number>();
  #wokenFor: string[] = [];
  #items = new Map();
  /** The turn that each task belongs to. */
  #begunIn = new Map();
  #turn;
  #wasStopped = false;

  /** Takes all that the daemon has had from its runner, and all that earlier runners had no right to lose. */
  constructor(world: World, thread) {
    if (thread.past) {
      [this.turns, this.tasks, this.#begunIn] = structuredClone(thread.past);
      this.#turn = this.turns.at(-1);
    }
    const current = world.daemon.runner;
    const { seq } = world.daemon.engine.ledger.cursor;
    const wasStopped = (key) => world.stoppedRuns.has(key) || world.closedRuns.has(key);
    thread.facts.forEach((fact, index) => {
      const { runner, key } = fact;
      const lastSeq = runner === current ? seq : runner?.mayLose ? runner.lastSeqTaken : Number.POSITIVE_INFINITY;
      if (fact.seq <= lastSeq) this.#add(fact, wasStopped(key));
      if (runner !== current && thread.facts[index + 1]?.runner !== runner) this.#exit();
    });
    for (const id of thread.answered) this.requests.delete(id);
  }

  /** What a fork with the first `count` turns begins with. It uses this truth up. */
  pastOfFork(count: number) {
    this.#cut(count);
    for (const task of this.tasks.values()) if (task.status === 'running') this.#end(task, 'stopped');
    return [this.turns, this.tasks, this.#begunIn];
  }

  #add({ event, at }, wasStopped: boolean): void {
    const { id } = event;
    const item = this.#items.get(id);
    const task = this.tasks.get(id);
    this.#wasStopped = wasStopped;
    switch (event.type) {
      case 'turn.started': {
        const [messageId] = event.messageIds;
        const woken = toldOf(event.heard);
        const origin = messageId && !woken ? 'user' : 'agent';
        const cause = (woken ?? event.cause?.taskIds)?.[0];
        this.#turn = { id, origin, status: 'running', startedAt: at, cause, items: [] };
        this.turns.push(this.#turn);
        this.#wokenFor = woken ? [...woken, ...failuresIn(event.heard)] : [];
        this.#countWakes(1);
        return origin === 'user' && this.#turn.items.push({ id: messageId, text: event.heard, isOpen: false });
      }
      case 'turn.disowned':
        this.#countWakes(-1);
        if (this.#turn.origin === 'agent') this.#turn.cause = undefined;
        else this.#turn.items.shift();
        this.#turn.origin = 'agent';
        return;
      case 'message.delivered':
        return this.#turn.items.push({ id, text: event.heard, isOpen: false });
      case 'turn.ended':
        return this.#end(this.#turn, event.status);
      case 'item.added': {
        const shown = { id: event.item.id, text: event.item.text, isOpen: true };
        const owner = this.tasks.get(event.item.taskId) ?? this.#turn;
        owner.items.push(shown);
        return this.#items.set(shown.id, { shown, owner, isTool: event.item.kind === 'tool' });
      }
      case 'item.appended':
        item.shown.text = item.isTool ? tail(item.shown.text, event.text) : item.shown.text + event.text;
        return;
      case 'item.updated':
        if (event.patch.output) item.shown.text = boundedOutput(event.patch.output);
        item.shown.isOpen = !event.patch.status;
        return;
      case 'item.dropped':
        return item.owner.items.splice(item.owner.items.indexOf(item.shown), 1);
      case 'task.started': {
        const { id, parentId } = event.task;
        if (!this.tasks.has(id)) {
          this.tasks.set(id, { id, parentId, items: [] });
          this.#begunIn.set(id, this.tasks.has(parentId) ? this.#begunIn.get(parentId) : this.#turn);
        }
        return Object.assign(this.tasks.get(id), { status: 'running', summary: undefined });
      }
      case 'task.appended':
        task.output = tail(task.output, event.text);
        return;
      case 'task.ended':
        task.summary = event.summary;
        return this.#end(task, event.status);
      case 'request.opened':
        return this.requests.set(event.request.id, this.tasks.get(event.request.taskId) ?? this.#turn);
      case 'request.withdrawn':
        return this.requests.delete(id);
      case 'rewound':
        // The thread was idle, so whatever is open here went with a runner.
        this.#exit();
        return this.#cut(this.turns.findIndex((turn) => turn.id === id));
      case 'exited':
        return this.#exit();
    }
  }

  #countWakes(by: number): void {
    for (const id of this.#wokenFor) this.timesWoken.set(id, (this.timesWoken.get(id) ?? 0) + by);
  }

  #cut(keptTurns: number): void {
    const cut = this.turns.splice(keptTurns);
    for (const [taskId, turn] of this.#begunIn) if (cut.includes(turn)) this.tasks.delete(taskId);
    this.#turn = this.turns.at(-1);
  }

  #end(work, status): void {
    work.status = status;
    for (const item of work.items) item.isOpen = false;
    for (const [id, asker] of this.requests) if (asker === work) this.requests.delete(id);
  }

  #exit(): void {
    if (this.#turn?.status === 'running') this.#end(this.#turn, this.#wasStopped ? EITHER.turn : 'interrupted');
    for (const task of this.tasks.values()) {
      if (task.status === 'running') this.#end(task, this.#wasStopped ? EITHER.task : 'lost');
    }
  }
}

function tail(output = '', more: string): string {
  return (output + more).slice(-LIMITS.previewChars).replace(/^\p{Cs}/u, '');
}
