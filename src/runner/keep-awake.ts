import type { AgentEvent } from '../protocol/events.ts';
import type { Clock } from '../system/clock.ts';
import type { Inhibitor } from '../system/inhibitor.ts';
import { AFTER_WORK_MS } from '../system/sleep-inhibitors.ts';

/** The user gets this long to answer from a phone. An unanswered request must not drain the battery. */
export const AFTER_REQUEST_MS = 10 * 60_000;

interface Work {
  turnId?: string;
  subagents: Set<string>;
  /** Maps each open request to the task that made it, if any. */
  requests: Map<string, string | undefined>;
}

type Lock = Pick<Inhibitor, 'hold' | 'release'>;

/** Keeps the machine awake during turns and subagents, but not for shells or schedules, which can last for days. */
export class KeepAwake {
  readonly #clock: Clock;
  readonly #locks: Lock[];
  readonly #runs = new Map<string, Work>();
  #isEnabled = false;
  #cancelRelease?: () => void;

  constructor(clock: Clock, locks: Lock[]) {
    this.#clock = clock;
    this.#locks = locks;
  }

  enable(isEnabled: boolean): void {
    if (isEnabled === this.#isEnabled) return;
    this.#isEnabled = isEnabled;
    if (isEnabled) this.#updateLocks();
    else this.#release();
  }

  follow(key: string, event: AgentEvent): void {
    if (event.type === 'item.appended' || event.type === 'task.appended') return;
    const work: Work = this.#runs.get(key) ?? { subagents: new Set(), requests: new Map() };
    const wasBusy = isBusy(work);
    if (!apply(work, event)) return;
    if (isBusy(work)) this.#runs.set(key, work);
    else this.#runs.delete(key);
    if (wasBusy || isBusy(work)) this.#updateLocks();
  }

  answered(key: string, requestId: string): void {
    this.follow(key, { type: 'request.withdrawn', id: requestId });
  }

  #updateLocks(): void {
    if (!this.#isEnabled) return;
    this.#cancelRelease?.();
    const runs = [...this.#runs.values()];
    if (runs.length) for (const lock of this.#locks) lock.hold();
    if (runs.some(({ requests }) => !requests.size)) return;
    this.#cancelRelease = this.#clock.after(runs.length ? AFTER_REQUEST_MS : AFTER_WORK_MS, () => this.#release());
  }

  #release(): void {
    this.#cancelRelease?.();
    for (const lock of this.#locks) lock.release();
  }
}

const isBusy = ({ turnId, subagents }: Work) => turnId !== undefined || subagents.size > 0;

/** Updates `work` from the event, and returns whether the locks need to be checked again. */
function apply(work: Work, event: AgentEvent): boolean {
  const closeRequestsOf = (taskId?: string) => {
    for (const [id, asker] of work.requests) if (asker === taskId) work.requests.delete(id);
  };
  switch (event.type) {
    case 'turn.started':
      work.turnId = event.id;
      return true;
    case 'turn.ended':
      if (event.id !== work.turnId) return false;
      work.turnId = undefined;
      closeRequestsOf(undefined);
      return true;
    case 'task.started':
      if (event.task.kind === 'subagent') work.subagents.add(event.task.id);
      return event.task.kind === 'subagent';
    case 'task.ended':
      closeRequestsOf(event.id);
      return work.subagents.delete(event.id);
    case 'request.opened':
      work.requests.set(event.request.id, event.request.taskId);
      return true;
    case 'request.withdrawn':
      return work.requests.delete(event.id);
    // A new item while a request is open shows that another subagent is still working, so the timer restarts.
    case 'item.added':
      return work.requests.size > 0;
    case 'exited':
      work.turnId = undefined;
      work.subagents.clear();
      return true;
    default:
      return false;
  }
}
