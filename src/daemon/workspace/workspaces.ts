// Watches threads for the moments at which their checkouts need a snapshot.
import type { Change } from '../../protocol/changes.ts';
import { SnapshotStore } from '../../store/snapshot-store.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Head, ThreadState } from '../../thread/state.ts';
import { isBusy } from '../../thread/status.ts';
import { includesOwnWake } from '../../thread/wake.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import { copySnapshots, deleteSnapshots } from '../../workspace/snapshots.ts';
import type { Core, Entry } from '../core/feature.ts';
import { hasMoved, requireFolder } from '../folders/folders.ts';
import { Checkout, type CheckoutParts } from './checkout.ts';
import { namesFile } from './file-times.ts';
import { TurnTracker } from './turn-tracker.ts';

/** Above this number, the trackers of threads that have no agent process are dropped. */
const MAX_TRACKERS = 64;
const CLOSE_TIMEOUT_MS = 1000;

export class Workspaces {
  readonly notes: SnapshotStore;
  readonly #parts: CheckoutParts & Pick<Core, 'engine'>;
  readonly #trackers = new Map<string, TurnTracker>();

  constructor(parts: Omit<CheckoutParts, 'notes'> & Pick<Core, 'engine' | 'store'>) {
    this.notes = new SnapshotStore(parts.store.db);
    this.#parts = { ...parts, notes: this.notes };
  }

  trackerOf(threadId: string): TurnTracker {
    const { head } = this.#parts.engine.state(threadId);
    requireFolder(head);
    return this.#tracker(head);
  }

  /** For reading snapshots only. A thread whose worktree is removed reads them through its project. */
  readerOf(threadId: string): TurnTracker {
    const { head } = this.#parts.engine.state(threadId);
    return head.worktree?.removed ? this.#tracker({ ...head, cwd: head.worktree.project }) : this.trackerOf(threadId);
  }

  /** Streamed text does not change the thread's head, so this returns at once for it. */
  observe({ before, state, changes, deleted }: Entry): void {
    const { head } = state;
    if (!before || before.head === head || deleted) return;
    if (hasMoved(before.head, head)) this.#forgetTracker(head.id);
    if (head.worktree?.removed) return;
    const [starts, exits] = [head.run && !before.head.run, before.head.run && !head.run];
    const isWoken = head.wake?.id !== before.head.wake?.id && includesOwnWake(head, [head.wake?.id ?? '']);
    if (!starts && !exits && !isWoken && !changes.some((change) => concernsFiles(change, state))) return;
    if (!this.#trackers.has(head.id) && !mayBeRepository(head.cwd)) return;
    const tracker = this.#tracker(head);
    let openId = before.turn?.id;
    for (const change of changes) {
      if (change.type !== 'put') continue;
      if (change.kind === 'message' && change.record.state === 'sent' && !openId) tracker.messageSent();
      if (change.kind === 'request' && change.record.status === 'open' && openId) void tracker.look(openId);
      if (change.kind === 'item' && namesFile(change.record, state) && state.turn)
        tracker.fileTimes.note(change.record, state, state.turn);
      if (change.kind !== 'turn') continue;
      const turn = change.record;
      if (turn.status === 'running' && !openId) {
        openId = turn.id;
        tracker.started(turn);
      } else if (turn.status !== 'running' && turn.id === openId) {
        openId = undefined;
        tracker.ended(turn);
      }
    }
    if (isWoken) tracker.messageSent();
    else if (starts && !isBusy(state)) tracker.prime();
    if (exits) tracker.checkout.rest().catch(() => {});
  }

  /** Only an idle agent needs this. A new one starts slowly enough, and a busy one has had its snapshot. */
  beforeMessage(threadId: string): Promise<unknown> | undefined {
    const tracker = this.#trackers.get(threadId);
    const state = this.#parts.engine.live.get(threadId);
    return state && !isBusy(state) ? tracker?.beforeMessage() : undefined;
  }

  /** Resolves once the user's edits during the wait for an answer have been recorded. */
  beforeAnswer(threadId: string): Promise<unknown> | undefined {
    const { head, turn } = this.#parts.engine.state(threadId);
    return turn && mayBeRepository(head.cwd) ? this.#tracker(head).look(turn.id) : undefined;
  }

  /**
   * Runs `write`, which changes files of the checkout at `root` for the user, so that a rewind leaves them even if an
   * agent was at work. The paths are absolute. Refuse a stale request before this, since the files are marked either way.
   */
  async editAsUser<Result>(root: string, files: string[], write: () => Result | Promise<Result>): Promise<Result> {
    // The first mark survives a kill. The second covers a turn that started during the write.
    this.notes.addUserEdits(root, files, Date.now());
    const result = await write();
    this.notes.addUserEdits(root, files, Date.now());
    return result;
  }

  /** Copies a thread's snapshots for a fork. It first waits for any snapshot that is being taken. */
  async copy(fromId: string, toId: string): Promise<void> {
    const copy = () => copySnapshots(this.#parts.paths.snapshots, fromId, toId);
    await (this.#trackers.get(fromId)?.checkout.queue(copy) ?? copy());
  }

  async delete(threadId: string): Promise<void> {
    const tracker = this.#trackers.get(threadId);
    this.#trackers.delete(threadId);
    await tracker?.checkout.close();
    await deleteSnapshots(this.#parts.paths.snapshots, threadId);
  }

  async close(): Promise<void> {
    const checkouts = [...this.#trackers.values()].map(({ checkout }) => checkout);
    await settlesWithin(systemClock, CLOSE_TIMEOUT_MS, Promise.all(checkouts.map(({ queue }) => queue(() => {}))));
    await Promise.all(checkouts.map((checkout) => checkout.close()));
  }

  #forgetTracker(threadId: string): void {
    this.#trackers
      .get(threadId)
      ?.checkout.rest()
      .catch(() => {});
    this.#trackers.delete(threadId);
  }

  #tracker({ id, cwd }: Head): TurnTracker {
    const tracker = this.#trackers.get(id) ?? new TurnTracker(new Checkout(id, cwd, this.#parts), this.#parts);
    // A map keeps its order, so the one used longest ago comes first.
    this.#trackers.delete(id);
    const resting = this.#trackers.size >= MAX_TRACKERS ? [...this.#trackers.keys()] : [];
    const oldest = resting.find((other) => !this.#parts.engine.live.has(other));
    if (oldest) this.#forgetTracker(oldest);
    this.#trackers.set(id, tracker);
    return tracker;
  }
}

function concernsFiles(change: Change, state: ThreadState): boolean {
  if (change.type !== 'put') return false;
  if (change.kind === 'item') return namesFile(change.record, state);
  const isSent = change.kind === 'message' && change.record.state === 'sent';
  return change.kind === 'turn' || change.kind === 'request' || isSent;
}
