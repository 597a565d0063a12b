import { isAfterEnd } from '../../client/after-end.ts';
import type { FollowedThread, ThreadFollower } from '../../client/thread-follower.ts';
import type { ThreadView } from '../../client/thread-view.ts';
import type { Change } from '../../protocol/changes.ts';
import type { Task, Turn, TurnRecord } from '../../protocol/records.ts';
import type { Emit } from './events.ts';
import { ItemTracker } from './item-tracker.ts';

type Pager = Pick<ThreadFollower, 'loadEarlierTurns' | 'loadEarlierItems'>;

/** Something that makes events of a follower's states. */
export interface Source {
  /** False while pages are still to come, when the state is ahead of the events. */
  take(state: FollowedThread & { thread: ThreadView }): boolean;
}

/**
 * Tells a thread's story from its successive states: nothing twice and nothing left out, whether a state comes from
 * a delta, a catch-up or a fresh snapshot that reaches back only one page.
 */
export class Feed implements Source {
  readonly #pager: Pager;
  readonly #emit: Emit;
  /** Turns up to here are told, or not wanted. */
  #afterSeq?: number;
  #open?: { turn: TurnRecord; items: ItemTracker };
  readonly #tasks = new Map<string, Pick<Task, 'status' | 'endedAt'>>();
  /** The view drops a task of an unloaded turn when it ends, so its end is taken from the changes. */
  readonly #changedTasks = new Map<string, Task>();
  /** A task that began or ended before this is old news. */
  #since?: number;
  #told?: ThreadView;

  /** With no `afterSeq`, the story begins with the turns of the first snapshot. */
  constructor(pager: Pager, emit: Emit, afterSeq?: number) {
    this.#pager = pager;
    this.#emit = emit;
    this.#afterSeq = afterSeq;
  }

  take({ thread, changes }: FollowedThread & { thread: ThreadView }): boolean {
    if (thread === this.#told) return true;
    this.#afterSeq ??= (thread.turns[0]?.seq ?? 0) - 1;
    if (this.#told && appendOnly(changes)) {
      for (const { kind, id, text } of changes) if (kind === 'item') this.#open?.items.append(id, text);
      this.#told = thread;
      return true;
    }
    this.#told = undefined;
    for (const change of changes) {
      if (change.type === 'put' && change.kind === 'task') this.#changedTasks.set(change.record.id, change.record);
    }
    const afterSeq = this.#afterSeq;
    const turns = thread.turns.slice(thread.turns.findLastIndex(({ seq }) => seq <= afterSeq) + 1);
    const tasks = new Map([...this.#changedTasks, ...thread.tasks.map((task) => [task.id, task] as const)]);
    if (this.#askForGaps(thread, turns, tasks)) return false;
    const isFirst = this.#since === undefined;
    this.#since ??= turns[0]?.startedAt ?? latestTimeIn(thread) + 1;
    const tellTasksUpTo = this.#taskNews(tasks.values(), this.#since, isFirst);
    for (const turn of turns) this.#tellTurn(turn, tellTasksUpTo);
    tellTasksUpTo(Number.POSITIVE_INFINITY);
    this.#changedTasks.clear();
    this.#told = thread;
    return true;
  }

  #askForGaps(thread: ThreadView, turns: Turn[], tasks: Map<string, Task>): boolean {
    const mayMissTurn = turns.length === thread.turns.length && !this.#beginsAt(turns[0]);
    const missesTask = [...this.#tasks].some(([id, { status }]) => status === 'running' && !tasks.has(id));
    const needsTurns = thread.hasEarlierTurns && (mayMissTurn || missesTask);
    if (needsTurns) this.#pager.loadEarlierTurns();
    const short = turns.filter((turn) =>
      turn.id === this.#open?.turn.id ? this.#open.items.needsEarlier(turn) : turn.hasEarlierItems,
    );
    for (const { id } of short) this.#pager.loadEarlierItems({ turnId: id });
    return needsTurns || short.length > 0;
  }

  /** Whether no untold turn can lie before this one. */
  #beginsAt(turn?: Turn): boolean {
    return turn?.id === this.#open?.turn.id || turn?.seq === (this.#afterSeq ?? 0) + 1;
  }

  #tellTurn({ items, hasEarlierItems, ...turn }: Turn, tellTasksUpTo: (time: number) => void): void {
    if (this.#open?.turn.id !== turn.id) {
      tellTasksUpTo(turn.startedAt);
      this.#open = { turn, items: new ItemTracker(this.#emit) };
      this.#emit({ type: 'turn.started', turn });
    }
    const { origin, cause } = this.#open.turn;
    if (turn.origin !== origin || (turn.cause && turn.cause.text !== cause?.text))
      this.#emit({ type: 'turn.cause', turn });
    this.#open.turn = turn;
    const inside = items.filter((item) => !isAfterEnd(turn, item));
    this.#open.items.sync({ items: inside, hasEarlierItems }, (item) => tellTasksUpTo(item.startedAt - 1));
    if (turn.status === 'running') return;
    tellTasksUpTo(turn.endedAt ?? 0);
    this.#open = undefined;
    this.#afterSeq = turn.seq;
    this.#emit({ type: 'turn.ended', turn });
    for (const item of items) if (isAfterEnd(turn, item)) this.#emit({ type: 'item', item });
  }

  /** Returns the way to tell the tasks' starts and ends at their place among the turns' items. */
  #taskNews(tasks: Iterable<Task>, since: number, isFirst: boolean): (time: number) => void {
    const news: { type: 'task.started' | 'task.ended'; task: Task; time: number }[] = [];
    for (const task of tasks) {
      const { id, status, startedAt, endedAt } = task;
      const known = this.#tasks.get(id);
      if (known?.status === status && known.endedAt === endedAt) continue;
      this.#tasks.set(id, { status, endedAt });
      // An old task that turns up running was resumed.
      const isNew = startedAt >= since || (status === 'running' && !isFirst);
      if (known ? known.status !== 'running' : isNew) {
        news.push({ type: 'task.started', task, time: Math.max(startedAt, known?.endedAt ?? 0) });
      }
      const time = endedAt ?? startedAt;
      if (status !== 'running' && (known || time >= since)) news.push({ type: 'task.ended', task, time });
    }
    news.sort((a, b) => a.time - b.time);
    let next = 0;
    return (upTo) => {
      for (let event = news[next]; event && event.time <= upTo; event = news[++next]) {
        this.#emit({ type: event.type, task: event.task });
      }
    };
  }
}

function latestTimeIn({ turns, tasks }: ThreadView): number {
  return [...turns, ...tasks].reduce((latest, { startedAt, endedAt }) => Math.max(latest, endedAt ?? startedAt), 0);
}

export function appendOnly(changes: readonly Change[]): changes is Extract<Change, { type: 'append' }>[] {
  return changes.length > 0 && changes.every(({ type }) => type === 'append');
}
