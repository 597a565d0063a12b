import { appended, type Change, isOpen, type Put, upserted, without } from '../protocol/changes.ts';
import type { AfterturnError } from '../protocol/errors.ts';
import type { AgentCommand } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { RecordKind, Records, Settings } from '../protocol/records.ts';
import { replaced, withId } from './by-id.ts';
import type { Fact } from './facts.ts';
import type { Spending, UnattendedInput } from './meter.ts';
import type { Head, ThreadState } from './state.ts';

export interface Timing {
  /** The user's own time for releasing an idle agent. Without it, `release.ts` chooses one. */
  idleReleaseMs?: number;
  /** The runner is from another build, and is replaced when it has no agent left. */
  isRunnerOutdated?: boolean;
  /** When a page last said that it shows this thread. */
  seenAt?(threadId: string): number | undefined;
  /** The time since which the daemon has been connected to the runner without a break. */
  listeningSince: number;
}

/** All that the rules know besides the state and the input. */
export interface World extends Timing {
  now: number;
  canSteer: boolean;
  /** The daemon is stopping all agents because it ends. Triggers, checks and their wakes wait for the next daemon. */
  isShuttingDown?: boolean;
  /** An id for a new agent process. It is unique across all threads, including deleted ones whose agent is still exiting. */
  freshRunId: number;
  /** Why this agent may not start in the thread's folder now: the folder is missing, or not trusted. */
  startBlocker?(agent: string): AfterturnError | undefined;
  /** The conversation so far, as text for an agent that was not part of it. */
  handOver?(): string | undefined;
  /** What a new session of the thread's agent last used in its folder. */
  defaults?(): Settings | undefined;
  labelOf?(agent: string): string | undefined;
  timeZone?(): string;
  /** The `until` of the last `warned` fact with this key, from any thread. */
  warnedUntil?(key: string): number | undefined;
  spending?: Spending;
  /** Another thread of the same family. */
  stateOf?(threadId: string): ThreadState | undefined;
  /** Looks up a record that may have closed long ago. */
  find<Kind extends RecordKind>(kind: Kind, id: string): Records[Kind] | undefined;
}

/** Work outside the thread that a transition asks for. The feature that owns it does it after the commit. */
export type Effect = 'stopDevServer' | 'cancelMerge' | 'stopSetup' | 'pauseSchedules';

export interface Outcome {
  state: ThreadState;
  changes: Change[];
  commands: { run: number; command: AgentCommand }[];
  facts?: Fact[];
  effects?: Effect[];
  /** Inputs for the thread's parent and children, which join the same commit. */
  relatives?: [threadId: string, input: UnattendedInput][];
  /** The turn with this `seq` and all later turns are removed. */
  cut?: number;
}

/** Collects the outcome of one transition. It copies what it changes, so the original state is never modified. */
export class Draft implements Outcome {
  state: ThreadState;
  readonly world: World;
  readonly changes: Change[] = [];
  readonly commands: Outcome['commands'] = [];
  readonly facts: Fact[] = [];
  readonly effects: Effect[] = [];
  readonly relatives: NonNullable<Outcome['relatives']> = [];
  cut?: number;

  constructor(state: ThreadState, world: World) {
    this.state = state;
    this.world = world;
  }

  get head(): Head {
    return this.state.head;
  }

  get now(): number {
    return this.world.now;
  }

  edit(patch: Partial<Head>): void {
    this.state = { ...this.state, head: { ...this.head, rev: this.head.rev + 1, ...patch } };
  }

  /** A number that no record of this thread has had. */
  nextSeq(): number {
    this.edit({});
    return this.head.rev;
  }

  find<Kind extends RecordKind>(kind: Kind, id: string): Records[Kind] | undefined {
    const put = this.changes.findLast(
      (change) => change.type === 'put' && change.kind === kind && change.record.id === id,
    );
    return put ? ((put as Put).record as Records[Kind]) : this.world.find(kind, id);
  }

  put<Kind extends RecordKind>(kind: Kind, record: Records[Kind]): void {
    const put = { type: 'put', kind, record } as Put;
    this.edit({});
    this.state = withRecord(this.state, put);
    this.changes.push(put);
  }

  /** Streamed text does not change the revision, so clients can get it without a commit. */
  appendToItem(id: string, text: string): void {
    const { items } = this.state;
    const item = withId(items, id);
    if (!item || item.kind === 'user' || item.kind === 'notice') return;
    if (item.kind === 'tool' && isShownClipped(item)) return this.put('item', appended(item, text));
    this.state = { ...this.state, items: replaced(items, appended(item, text)) };
    this.changes.push({ type: 'append', kind: 'item', id, taskId: item.taskId, text });
  }

  appendToTask(id: string, text: string): void {
    const task = withId(this.state.tasks, id);
    if (!task) return;
    if (isShownClipped(task)) return this.put('task', appended(task, text));
    this.state = { ...this.state, tasks: replaced(this.state.tasks, appended(task, text)) };
    this.changes.push({ type: 'append', kind: 'task', id, text });
  }

  removeItem(id: string, taskId?: string): void {
    this.edit({ resetRev: this.head.rev + 1 });
    this.state = { ...this.state, items: without(this.state.items, id) };
    this.changes.push({ type: 'remove', kind: 'item', id, taskId });
  }

  cutAt(seq: number): void {
    this.edit({ resetRev: this.head.rev + 1 });
    this.cut = seq;
  }

  command(command: AgentCommand): void {
    if (this.head.run) this.commands.push({ run: this.head.run.id, command });
  }
}

/**
 * Clients got a clipped preview of such output. An append keeps only its end, so the whole record is sent to clear the
 * `clipped` flag.
 */
function isShownClipped({ output = '' }: { output?: string }): boolean {
  return output.length > LIMITS.previewChars;
}

/** Adds or updates an open record in the state, and removes a closed one. */
export function withRecord(state: ThreadState, put: Put): ThreadState {
  const open = isOpen(put);
  const placed = <Entry extends { id: string; seq: number }>(
    list: Entry[],
    record: Entry,
    order?: (entry: Entry) => number,
  ) => (open ? upserted(list, record, order) : without(list, record.id));
  switch (put.kind) {
    case 'turn':
      if (open) return { ...state, turn: put.record };
      return state.turn?.id === put.record.id ? { ...state, turn: undefined } : state;
    case 'item':
      return { ...state, items: placed(state.items, put.record) };
    case 'task':
      return { ...state, tasks: placed(state.tasks, put.record) };
    case 'request':
      return { ...state, requests: placed(state.requests, put.record) };
    case 'message':
      return { ...state, queue: placed(state.queue, put.record, (message) => message.position) };
  }
}
