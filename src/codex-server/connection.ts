// The state that the calls on one client's connection share. None of it needs to outlive the connection.
import type { Client } from '../client/client.ts';
import type { Settings, Thread } from '../protocol/records.ts';
import type { Frame, Params, Transport } from './frames.ts';
import { SessionGrants } from './session-grants.ts';
import type { Place } from './translate/items.ts';
import { type Subagent, subagentThread, subagentThreadId } from './translate/subagents.ts';
import type { Head } from './translate/threads.ts';
import type { Upstream } from './upstream.ts';
import { Watch } from './watch.ts';

export interface ServerOptions {
  client: Client;
  /** Like `client.call`, but retries while the daemon restarts. */
  call: Client['call'];
  attachmentsFolder: string;
  /** The folder of a new thread whose client names none. */
  cwd: string;
  /** Even with an upstream server, this agent gets every new thread that does not name one of our models. */
  agent?: string;
  settings?: Settings;
}

/** A thread before its first message. Clients start these in advance, so the daemon is not told about them. */
export interface Draft {
  head: Head;
  /** The upstream server has a thread with the same id. It keeps the thread unless one of our models is `chosen`. */
  atUpstream?: { chosen: boolean };
}

export class Connection {
  readonly options: ServerOptions;
  readonly client: Client;
  readonly call: Client['call'];
  readonly drafts = new Map<string, Draft>();
  readonly watches = new Map<string, Watch>();
  readonly grants = new SessionGrants();
  /** The subagents that the client knows of, by the id of the thread that represents each. */
  readonly subagents = new Map<string, Subagent>();
  /** Subagents that had already ended when the client opened them. Each is watched only if it resumes. */
  readonly endedSubagents = new Map<string, Thread>();
  /** The client's own message ids, by ours. They differ when the client's id is not a UUID. */
  readonly clientIds = new Map<string, string>();
  /** Messages that this client sent straight to the agent, not to the queue. */
  readonly sent = new Set<string>();
  /** The mode that was active before Plan, by thread and agent. `null` means the agent's default. */
  readonly modesBeforePlan = new Map<string, string | null>();
  /** Aborted when the client has gone. */
  readonly ended = new AbortController();
  upstream?: Upstream;
  /** This is set once the client has asked for the list of threads. */
  listUpdates?: Promise<unknown>;
  hasListedModels = false;
  latestThreadId = '';
  unwanted = new Set<string>();
  readonly #transport: Transport;
  readonly #warned = new Set<string>();

  constructor(options: ServerOptions, transport: Transport) {
    this.options = options;
    this.client = options.client;
    this.call = options.call;
    this.#transport = transport;
  }

  send(frame: Frame): void {
    if (frame.id !== undefined || !this.unwanted.has(frame.method ?? '')) this.#transport.send(JSON.stringify(frame));
  }

  notify(method: string, params: Params): void {
    this.send({ method, params });
  }

  warnOnce(threadId: string, message: string): void {
    if (!this.#warned.has(threadId + message)) this.notify('warning', { threadId, message });
    this.#warned.add(threadId + message);
  }

  /** Starts or reuses the thread's watch. It sends no further notification until `answered` resolves. */
  watch(threadId: string, answered: Promise<unknown>): Watch {
    const known = this.watches.get(threadId);
    known?.holdUntil(answered);
    if (known) return known;
    const watch = new Watch(this, threadId, answered, this.endedSubagents.get(threadId));
    this.endedSubagents.delete(threadId);
    this.watches.set(threadId, watch);
    if (this.ended.signal.aborted) watch.close();
    return watch;
  }

  unwatch(threadId: string): boolean {
    this.watches.get(threadId)?.close();
    return this.watches.delete(threadId) || this.endedSubagents.delete(threadId);
  }

  watchResumed({ id: parentId, tasks }: Thread): void {
    for (const { id, updatedAt } of this.endedSubagents.values()) {
      const { threadId, taskId } = this.subagents.get(id) as Subagent;
      const task = threadId === parentId && tasks.find((each) => each.id === taskId);
      if (task && (task.endedAt ?? Infinity) > updatedAt) this.watch(id, Promise.resolve());
    }
  }

  /** Loads a thread with only its newest turn. */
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
    this.upstream?.close();
  }
}
