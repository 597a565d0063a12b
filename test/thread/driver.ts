// Drives the pure rules by hand, with a map for a store and a number for a clock.
import { expect } from 'vitest';
import { appended } from '../../src/protocol/changes.ts';
import { nextDeadline } from '../../src/thread/deadlines.ts';
import { newThread } from '../../src/thread/state.ts';
import { summaryOf } from '../../src/thread/status.ts';
import { transition } from '../../src/thread/transition.ts';

export const MINUTE = 60_000;

/** Everything that the rules are given is frozen, so every test also fails on a rule that is not pure. */
export class Driver {
  now = 1000;
  listeningSince = 0;
  isShuttingDown = false;
  state = newThread({ id: 'thread', agent: 'some', cwd: '/work', settings: {} }, this.now);
  changes = [];
  facts = [];
  #commands = [];
  timing: object = { idleReleaseMs: 10 * MINUTE };
  #records = new Map();
  #canSteer;
  #runIds = 0;

  constructor({ canSteer = true } = {}) {
    this.#canSteer = canSteer;
  }

  get world() {
    return {
      now: this.now,
      canSteer: this.#canSteer,
      freshRunId: ++this.#runIds,
      ...this.timing,
      listeningSince: this.listeningSince,
      isShuttingDown: this.isShuttingDown,
      find: (kind, id) => this.find(kind, id),
    };
  }

  do(input) {
    const { state, changes, commands, facts } = transition(frozen(this.state), frozen(input), this.world);
    this.state = state;
    for (const change of changes) this.#store(change);
    this.changes.push(...changes);
    this.facts.push(...facts);
    this.#commands.push(...commands.map(({ command }) => command));
    return this;
  }

  /** A message whose text is its id. */
  send(id, whenBusy = 'queue') {
    return this.do({ type: 'send', message: { id, text: id, attachments: [], whenBusy } });
  }

  stop(turnId) {
    return this.do({ type: 'stop', turnId });
  }

  hear(type, fields = {}) {
    return this.do({ type: 'event', run: this.state.head.run?.id, event: { type, ...fields } });
  }

  start(id, ...messageIds) {
    return this.hear('turn.started', { id, messageIds });
  }

  end(id, status = 'completed', failure = undefined) {
    return this.hear('turn.ended', { id, status, failure });
  }

  say(id, text, taskId = undefined) {
    return this.hear('item.added', { item: { id, kind: 'text', status: 'running', text, taskId } });
  }

  runTool(id, taskId = undefined) {
    const item = { id, kind: 'tool', name: 'Bash', category: 'command', title: 'ls', status: 'running', taskId };
    return this.hear('item.added', { item });
  }

  startTask(id, more = {}) {
    return this.hear('task.started', { task: { id, kind: 'subagent', title: id, ...more } });
  }

  endTask(id, status = 'completed', summary = undefined) {
    return this.hear('task.ended', { id, status, summary });
  }

  ask(id, more = {}) {
    return this.hear('request.opened', { request: { id, kind: 'approval', title: 'Run ls?', ...more } });
  }

  /** Ticks at each deadline on the way, and only then, as the daemon does. */
  wait(ms) {
    const until = this.now + ms;
    for (let at = this.#deadline(); at <= until; at = this.#deadline()) {
      this.now = Math.max(this.now, at);
      this.do({ type: 'tick' });
    }
    this.now = until;
    return this;
  }

  /** The commands since the last call, as short phrases. */
  told() {
    return this.#commands.splice(0).map(({ type, message, messageId, turnId, taskId, requestId, force }) => {
      const verb = message?.steer ? 'steer' : force ? 'kill' : type;
      return [verb, message?.id ?? messageId ?? turnId ?? taskId ?? requestId].filter(Boolean).join(' ');
    });
  }

  get lastCommand() {
    return this.#commands.at(-1);
  }

  get summary() {
    return summaryOf(this.state);
  }

  get queue() {
    return this.state.queue.map(({ id, state }) => `${id} ${state}`);
  }

  /** Each turn as its origin, its status and its items' text. */
  get turns() {
    return this.all('turn').map(({ id, origin, status }) => {
      const items = this.all('item').filter((item) => item.turnId === id);
      return [origin, status, ...items.map((item) => item.text ?? item.title)];
    });
  }

  find(kind, id) {
    return this.#records.get(`${kind} ${id}`);
  }

  all(kind) {
    return [...this.#records].filter(([key]) => key.startsWith(`${kind} `)).map(([, record]) => record);
  }

  #deadline() {
    return nextDeadline(this.state, this.world) ?? Number.POSITIVE_INFINITY;
  }

  #store({ type, kind, record, id = record.id, text }) {
    const key = `${kind} ${id}`;
    if (type === 'remove') this.#records.delete(key);
    else this.#records.set(key, frozen(type === 'put' ? record : appended(this.#records.get(key), text)));
  }
}

/** Message `first` has opened turn `t1`. */
export function working(options) {
  const thread = new Driver(options).send('first').start('t1', 'first');
  thread.told();
  return thread;
}

/** Turn `t1` is over, and the agent's process lives on. */
export function resting() {
  return working().end('t1');
}

/** For `toThrow`. */
export function refusal(code) {
  return expect.objectContaining({ code });
}

function frozen(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const part of Object.values(value)) frozen(part);
  return Object.freeze(value);
}
