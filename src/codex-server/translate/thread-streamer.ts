// Turns the successive states of a thread into notifications and requests for a Codex client. It compares states, so a
// change that happened while the daemon was unreachable is sent like any other.
import type { Change } from '../../protocol/changes.ts';
import type { Request, Task, Thread, Turn, TurnRecord } from '../../protocol/records.ts';
import { appendedTo, ItemStreamer, type NotificationSink } from './item-streamer.ts';
import { type CodexItem, causeOf, type Place, taskItemId, taskItemOf } from './items.ts';
import { promptOf } from './requests.ts';
import { settingsOf, statusOf, tokenUsageOf, turnOf } from './threads.ts';

export interface Listener extends NotificationSink {
  request(id: string, method: string, params: object, request: Request): void;
}

/** This prefix distinguishes the ids of our requests from those of the upstream server. */
export const REQUEST_PREFIX = 'afterturn/';
export const requestIdOf = (threadId: string, request: Request) => `${REQUEST_PREFIX}${threadId}/${request.id}`;

/** The seq at which history ends and notifications begin. A running item is sent live from its start. */
export function firstLiveSeq({ turns, tasks }: Pick<Thread, 'turns' | 'tasks'>): number {
  const turn = turns.at(-1);
  const running = turn?.items.find(({ status, kind }) => status === 'running' && kind !== 'plan');
  return running?.seq ?? Math.max(turn?.seq ?? 0, turn?.items.at(-1)?.seq ?? 0, tasks.at(-1)?.seq ?? 0) + 1;
}

const turnsFrom = (turns: Turn[], from: number) => turns.slice(turns.findLastIndex(({ seq }) => seq < from) + 1);
const differ = (a: unknown, b: unknown) => a !== b && JSON.stringify(a) !== JSON.stringify(b);

export class ThreadStreamer {
  readonly #place: Place;
  readonly #listener: Listener;
  readonly #items: ItemStreamer;
  readonly #firstSeq: number;
  readonly #tasks = new Map<string, Task>();
  readonly #requests = new Map<string, { request: Request; ownItem?: CodexItem }>();
  /** The newest turn that the client knows. */
  #turn?: TurnRecord;
  #last: Thread;

  /** Immediately sends what the history leaves out: running items, background commands and open requests. */
  constructor(place: Place, listener: Listener, thread: Thread) {
    const firstSeq = firstLiveSeq(thread);
    this.#place = place;
    this.#listener = listener;
    this.#items = new ItemStreamer(place, listener, firstSeq);
    this.#turn = thread.turns.at(-1);
    for (const task of thread.tasks)
      if (task.kind === 'subagent' && task.seq < firstSeq) this.#tasks.set(task.id, task);
    this.#firstSeq = firstSeq;
    this.#last = { ...thread, tasks: [], requests: [], context: undefined };
    this.sync(thread, []);
  }

  /** Says what to load before `sync` if the newest page does not reach back to what the client has. */
  gapIn({ turns, hasEarlierTurns, tasks }: Thread): 'turns' | Turn | undefined {
    const knownSeq = this.#turn?.seq ?? 0;
    // When a task ends and its turn is not loaded, the view drops it, so that turn must be loaded.
    const missesTask = () => {
      const listed = new Set(tasks.map(({ id }) => id));
      return [...this.#tasks.values()].some(({ id, status }) => status === 'running' && !listed.has(id));
    };
    if (hasEarlierTurns && ((turns[0]?.seq ?? 0) > knownSeq || (tasks !== this.#last.tasks && missesTask())))
      return 'turns';
    const firstOpenSeq = knownSeq + Number(this.#turn?.status !== 'running');
    return turnsFrom(turns, firstOpenSeq).find((turn) => this.#items.needsEarlier(turn));
  }

  sync(thread: Thread, changes: readonly Change[]): void {
    const last = this.#last;
    this.#last = thread;
    const sendTasks = (beforeSeq: number, endedBy: number) => {
      if (thread.tasks !== last.tasks) this.#sendTasks(thread.tasks, changes, beforeSeq, endedBy);
    };
    const isIdle = statusOf(thread).type === 'idle';
    if (!isIdle) this.#sendStatus(last, thread);
    if (thread.requests !== last.requests) this.#closeRequests(thread.requests, changes);
    for (const turn of turnsFrom(thread.turns, this.#turn?.seq ?? 0)) {
      // A task's end must be sent before the turn that it causes.
      if (turn.id !== this.#turn?.id) sendTasks(turn.seq, turn.startedAt);
      this.#sendTurn(turn, changes, sendTasks);
    }
    sendTasks(Infinity, Infinity);
    if (thread.requests !== last.requests) this.#openRequests(thread);
    if (isIdle) this.#sendStatus(last, thread);
    this.#sendSummary(last, thread);
  }

  #sendTurn(turn: Turn, changes: readonly Change[], sendTasks: (beforeSeq: number, endedBy: number) => void): void {
    const known = this.#turn?.id === turn.id ? this.#turn : undefined;
    if (known === turn && turn.status !== 'running') return;
    // A resumed subagent continues in its single turn, so that turn is started again.
    if (!known || (known.status !== 'running' && turn.status === 'running'))
      this.#notify('turn/started', { turn: turnOf({ ...turn, status: 'running', endedAt: undefined }) });
    this.#turn = turn;
    const cause = !known?.cause && causeOf(turn);
    if (cause) this.#items.addAside(turn.id, cause);
    this.#items.sync(turn.id, turn.items, changes, (item) => sendTasks(item.seq, item.startedAt));
    if (turn.status === 'running' || (known && known.status !== 'running')) return;
    sendTasks(this.#last.turns.find(({ seq }) => seq > turn.seq)?.seq ?? Infinity, turn.endedAt ?? Infinity);
    this.#endTurn(turn);
  }

  #endTurn(record: TurnRecord): void {
    const turn = turnOf(record);
    this.#items.endTurn();
    if (record.usage) this.#sendUsage();
    if (turn.error) this.#notify('error', { turnId: turn.id, error: turn.error, willRetry: false });
    this.#notify('turn/completed', { turn });
  }

  #sendTasks(tasks: Task[], changes: readonly Change[], beforeSeq: number, endedBy: number): void {
    for (const task of tasks) {
      const known = this.#tasks.get(task.id);
      const isHistory = !known && task.status !== 'running' && task.seq < this.#firstSeq;
      if (known === task || task.seq >= beforeSeq || isHistory) continue;
      const now: Task = (task.endedAt ?? 0) > endedBy ? { ...task, status: 'running', endedAt: undefined } : task;
      if (known && now !== task) continue;
      this.#tasks.set(task.id, now);
      const turnId = task.turnId ?? this.#turnId;
      const wasRunning = known?.status === 'running';
      if (!known || (!wasRunning && now.status === 'running'))
        this.#sendTask(turnId, {
          ...task,
          status: 'running',
          startedAt: known?.endedAt ?? task.startedAt,
          endedAt: undefined,
        });
      if (task.waits && !known?.waits) this.#notify('warning', { message: waitingMessage(task) });
      if (now.status !== 'running') {
        if (!known || wasRunning) this.#sendTask(turnId, now);
      } else if (task.kind !== 'subagent') {
        const appended = appendedTo(task.id, changes);
        this.#items.outputGrew(turnId, taskItemId(task), known?.output ?? '', task.output ?? '', appended);
      }
    }
  }

  #sendTask(turnId: string, task: Task): void {
    const item = taskItemOf(task, this.#place);
    const isMark = task.kind === 'subagent';
    if (isMark || task.status === 'running') this.#items.started(turnId, item, task.endedAt ?? task.startedAt);
    if (isMark || task.status !== 'running') this.#items.completed(turnId, item, task.endedAt);
  }

  #openRequests({ requests, tasks, turns }: Thread): void {
    const { threadId, cwd } = this.#place;
    const turnId = this.#turnId;
    for (const request of requests) {
      if (this.#requests.has(request.id)) continue;
      const { method, params, item } = promptOf(request, cwd, tasks.find(({ id }) => id === request.taskId)?.title);
      if (request.kind === 'plan') this.#items.showPlan(turnId, turns.at(-1)?.items ?? [], request.id, request.plan);
      this.#requests.set(request.id, {
        request,
        ownItem: item && this.#items.introduce(turnId, item) ? item : undefined,
      });
      this.#listener.request(requestIdOf(threadId, request), method, { threadId, turnId, ...params }, request);
    }
  }

  #closeRequests(open: Request[], changes: readonly Change[]): void {
    for (const [id, { request, ownItem }] of this.#requests) {
      if (open.some((other) => other.id === id)) continue;
      this.#requests.delete(id);
      this.#notify('serverRequest/resolved', { requestId: requestIdOf(this.#place.threadId, request) });
      if (ownItem)
        this.#items.completed(this.#turnId, { ...ownItem, status: wasAllowed(id, changes) ? 'completed' : 'declined' });
    }
  }

  #sendStatus(last: Thread, thread: Thread): void {
    if (last.status !== thread.status && differ(statusOf(last), statusOf(thread)))
      this.#notify('thread/status/changed', { status: statusOf(thread) });
  }

  #sendSummary(last: Thread, thread: Thread): void {
    const { title, activity, queue } = thread;
    if (title !== last.title) this.#notify('thread/name/updated', { threadName: title });
    if (queue !== last.queue) this.#notify('thread/queue/changed', {});
    if (thread.archived !== last.archived) this.#notify(thread.archived ? 'thread/archived' : 'thread/unarchived', {});
    if (differ(thread.context, last.context)) this.#sendUsage();
    if (thread.settings !== last.settings && differ(settingsOf(thread), settingsOf(last)))
      this.#notify('thread/settings/updated', { threadSettings: settingsOf(thread) });
    if (activity && 'reason' in activity && differ(activity, last.activity))
      this.#notify('error', { turnId: this.#turnId, error: { message: activity.reason }, willRetry: true });
  }

  #sendUsage(): void {
    this.#notify('thread/tokenUsage/updated', { turnId: this.#turnId, tokenUsage: tokenUsageOf(this.#last) });
  }

  /** Codex needs a turn id on everything, so events between turns use the id of the latest turn. */
  get #turnId(): string {
    return this.#turn?.id ?? this.#place.threadId;
  }

  #notify(method: string, params: object): void {
    this.#listener.notify(method, { threadId: this.#place.threadId, ...params });
  }
}

/** A delegated thread's requests appear only in that thread, which the user would not think to open. */
function waitingMessage({ title, threadId }: Task): string {
  return `The delegated thread "${title}" waits for an answer. Open it from the list of threads, or see \`afterturn show ${threadId}\`.`;
}

function wasAllowed(requestId: string, changes: readonly Change[]): boolean {
  return changes.some((change) => {
    if (change.type !== 'put' || change.kind !== 'request') return false;
    return change.record.id === requestId && change.record.answer?.decision?.startsWith('allow');
  });
}
