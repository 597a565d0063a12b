// What the calls of one client's connection share. None of it outlives the connection, and none of it has to.
import type { Client } from '../client/client.ts';
import type { Settings, Thread } from '../protocol/records.ts';
import type { Frame, Line, Params } from './frames.ts';
import type { Place } from './project/items.ts';
import { type Subagent, subagentThread, subagentThreadId } from './project/subagents.ts';
import type { Head } from './project/threads.ts';
import { SessionGrants } from './session-grants.ts';
import type { Stock } from './stock.ts';
import { Watch } from './watch.ts';

export interface DoorOptions {
  client: Client;
  /** As `client.call`, but it sees a daemon restart through. */
  call: Client['call'];
  attachmentsFolder: string;
  /** For a thread whose client names no folder. */
  cwd: string;
  /** With a stock server, this agent takes every new thread that names none of our models. */
  agent?: string;
  settings?: Settings;
}

/** A thread before its first message. Clients start these ahead of need, so the daemon hears nothing of them. */
export interface Draft {
  head: Head;
  /** The stock server has it under the same id, and keeps it unless one of our models is chosen. */
  atStock?: { chosen: boolean };
}

export class Door {
  readonly options: DoorOptions;
  readonly client: Client;
  readonly call: Client['call'];
  readonly drafts = new Map<string, Draft>();
  readonly watches = new Map<string, Watch>();
  readonly grants = new SessionGrants();
  /** Those that the client has heard of, by the id of their thread. */
  readonly subagents = new Map<string, Subagent>();
  /** Subagents that had ended when the client opened them, as it was given them. Each is watched only if it is resumed. */
  readonly resting = new Map<string, Thread>();
  /** Clients' own ids of messages, where they are not UUIDs and so cannot be ours too. */
  readonly clientIds = new Map<string, string>();
  /** Messages that this client sent straight to the agent, not to the queue. */
  readonly sent = new Set<string>();
  /** By thread and agent. `null` is the agent's default. */
  readonly modesBeforePlan = new Map<string, string | null>();
  /** Aborted when the client has gone. */
  readonly ended = new AbortController();
  stock?: Stock;
  /** Set once the client has asked for the list of threads. */
  listNews?: Promise<unknown>;
  hasListedModels = false;
  latestThreadId = '';
  unwanted = new Set<string>();
  readonly #line: Line;
  readonly #warned = new Set<string>();

  constructor(options: DoorOptions, line: Line) {
    this.options = options;
    this.client = options.client;
    this.call = options.call;
    this.#line = line;
  }

  send(frame: Frame): void {
    if (frame.id !== undefined || !this.unwanted.has(frame.method ?? '')) this.#line.send(JSON.stringify(frame));
  }

  notify(method: string, params: Params): void {
    this.send({ method, params });
  }

  warnOnce(threadId: string, message: string): void {
    if (!this.#warned.has(threadId + message)) this.notify('warning', { threadId, message });
    this.#warned.add(threadId + message);
  }

  /** Nothing more is told of the thread until `answered`. */
  watch(threadId: string, answered: Promise<unknown>): Watch {
    const known = this.watches.get(threadId);
    known?.holdUntil(answered);
    if (known) return known;
    const watch = new Watch(this, threadId, answered, this.resting.get(threadId));
    this.resting.delete(threadId);
    this.watches.set(threadId, watch);
    if (this.ended.signal.aborted) watch.close();
    return watch;
  }

  unwatch(threadId: string): boolean {
    this.watches.get(threadId)?.close();
    return this.watches.delete(threadId) || this.resting.delete(threadId);
  }

  watchResumed({ id: parentId, tasks }: Thread): void {
    for (const { id, updatedAt } of this.resting.values()) {
      const { threadId, taskId } = this.subagents.get(id) as Subagent;
      const task = threadId === parentId && tasks.find((each) => each.id === taskId);
      if (task && (task.endedAt ?? Infinity) > updatedAt) this.watch(id, Promise.resolve());
    }
  }

  /** A thread with no more than its newest turn. */
  async load(threadId: string): Promise<Thread> {
    const subagent = this.subagents.get(threadId);
    if (!subagent) return this.call('getThread', { threadId, turns: 1, items: 1 });
    const [parent, task, transcript] = await Promise.all([
      this.watches.get(subagent.threadId)?.thread ?? this.load(subagent.threadId),
      this.call('getTask', subagent),
      this.call('listItems', { ...subagent, items: 1 }),
    ]);
    return subagentThread(parent, task, transcript);
  }

  async headOf(threadId: string): Promise<Head> {
    return this.drafts.get(threadId)?.head ?? this.load(threadId);
  }

  placeOf({ id, cwd }: Head): Place {
    const { attachmentsFolder } = this.options;
    return {
      threadId: id,
      cwd,
      attachmentsFolder,
      clientIdOf: (messageId) => this.clientIds.get(messageId) ?? messageId,
      subagentIdOf: (taskId) => {
        const subagent = { threadId: id, taskId };
        const subagentId = subagentThreadId(subagent);
        this.subagents.set(subagentId, subagent);
        return subagentId;
      },
    };
  }

  close(): void {
    this.ended.abort();
    for (const threadId of this.watches.keys()) this.unwatch(threadId);
    this.stock?.close();
  }
}
