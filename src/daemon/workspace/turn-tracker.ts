// Gives each turn of one thread a snapshot at its start and one at its end.

import type { TurnChanges } from '../../protocol/git.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { isInside } from '../../system/paths.ts';
import { keepGreenTask } from '../../thread/pull-request.ts';
import { type Change, changesBetween, diffSizeOf } from '../../workspace/diff.ts';
import type { RawPath } from '../../workspace/git.ts';
import { describeMove } from '../../workspace/head.ts';
import type { Boundary, Snapshot } from '../../workspace/snapshots.ts';
import type { Core } from '../core/feature.ts';
import { type ForeignChange, foreignChanges, type Sighting, sightingsBetween, type Worker } from './authors.ts';
import { type Checkout, isSnapshot, type Taken } from './checkout.ts';
import { FileTimes } from './file-times.ts';
import { filesWritten } from './tool-writes.ts';

export interface TurnSnapshots {
  before: Taken;
  after?: Taken;
  /** The end of the previous turn. It becomes `before` if the agent turns out to have started this turn itself. */
  lastEnd?: Snapshot;
  /** The files that the agent's edit tools wrote. */
  written?: RawPath[];
  /** Files that existed before, and that the turn only made visible to snapshots. A rewind must not delete them. */
  uncovered?: RawPath[];
  /** While the turn runs, this has its latest snapshot and the changes up to that one. */
  looked?: Pick<Snapshot, 'tree' | 'at'> & { sightings: Sighting[] };
  /** Changes by a person or by another thread. A rewind leaves those files alone. */
  foreign?: ForeignChange[];
  /** When each file changed. It is kept only while "Keep it green" is on, which must account for every change. */
  sightings?: Sighting[];
  /** Describes how HEAD moved, unless it moved only by ordinary commits. */
  headMoved?: string;
}

type Covered = TurnSnapshots & { before: Snapshot; after: Snapshot };
type Parts = Pick<Core, 'engine' | 'log'> & { notes: SnapshotStore };

/** A message waits at most this long for its snapshot, and only in checkouts where snapshots are quick. */
const MAX_MESSAGE_DELAY_MS = 200;
const MAX_SNAPSHOT_WAIT_MS = 1000;
const MAX_SNAPSHOT_AGE_MS = 500;
/** A snapshot within this time after a turn's end is on time. A later one means that the daemon was down or git was slow. */
const ON_TIME_MS = 1000;

export class TurnTracker {
  readonly checkout: Checkout;
  readonly fileTimes = new FileTimes();
  readonly #parts: Parts;
  /** The boundaries of the snapshots that are still being taken. */
  readonly #boundaries = new Set<Boundary>();
  /** The snapshot for the start of the user's next turn. */
  #opening?: { taken: Promise<Taken>; at: number };
  readonly #ending = new Set<string>();

  constructor(checkout: Checkout, parts: Parts) {
    this.checkout = checkout;
    this.#parts = parts;
  }

  /** Takes the first snapshot, which is the slow one, while the agent starts or the user types. */
  prime(): void {
    void this.checkout.queue(() => this.checkout.attempt());
  }

  /** Resolves when a message may be sent to an agent that is already running. */
  beforeMessage(): Promise<unknown> | undefined {
    const isStalled = this.#boundaries.size > 1;
    if (isStalled || !this.checkout.isQuick) return undefined;
    this.#opening = { taken: this.#snapshot({}), at: Date.now() };
    return settlesWithin(systemClock, MAX_MESSAGE_DELAY_MS, this.#opening.taken);
  }

  messageSent(): void {
    const now = Date.now();
    if (!this.#opening || now - this.#opening.at > MAX_SNAPSHOT_AGE_MS)
      this.#opening = { taken: this.#snapshot({}), at: now };
    this.#cut(now);
  }

  started(turn: TurnRecord): void {
    this.#cut(turn.startedAt);
    const opening = isContinuation(turn) ? undefined : this.#opening?.taken;
    this.#opening = undefined;
    void this.#work(async () => {
      const lastEnd = this.checkout.last;
      const continued = isContinuation(turn) ? lastEnd : undefined;
      const before = continued ?? (await (opening ?? this.checkout.attempt({ cutoff: turn.startedAt })));
      if (!isSnapshot(before) && before.off) return;
      this.#write(turn.id, { before, lastEnd: lastEnd?.tree === (before as Snapshot).tree ? undefined : lastEnd });
    });
  }

  /**
   * Records the changes so far, when a wait for the user begins or ends. A file keeps only the time of its last change,
   * so the agent's next write would hide a person's edit. Resolves when the agent may continue.
   */
  look(turnId: string): Promise<unknown> {
    const looked = this.#work(async () => {
      const stored = this.read(turnId);
      if (!stored || stored.after || !isSnapshot(stored.before)) return;
      const now = await this.checkout.attempt();
      if (!isSnapshot(now)) return;
      const sightings = await this.#sightings(stored, stored.before, now);
      this.#write(turnId, { ...stored, looked: { tree: now.tree, at: now.at, sightings } });
    });
    return settlesWithin(systemClock, MAX_SNAPSHOT_WAIT_MS, looked);
  }

  /** Waits briefly until the changes of a turn that has just ended are counted. */
  settled(): Promise<unknown> | undefined {
    if (!this.#ending.size) return undefined;
    const idle = this.checkout.queue(() => {});
    return settlesWithin(systemClock, MAX_SNAPSHOT_WAIT_MS, idle);
  }

  ended(turn: TurnRecord): void {
    if (this.#ending.has(turn.id)) return;
    this.#ending.add(turn.id);
    const { endedAt = 0 } = turn;
    const now = Date.now();
    const taken = this.#snapshot({ doubtAfter: now - endedAt > ON_TIME_MS ? endedAt : endedAt + ON_TIME_MS });
    void this.#work(async () => {
      try {
        await this.#conclude(turn, await taken);
      } finally {
        this.#ending.delete(turn.id);
        this.fileTimes.forgetUpTo(endedAt);
      }
    });
  }

  /** Waits for snapshots that are still being taken. For a running turn, `after` is the current state of the files. */
  async snapshotsOf(turn: TurnRecord): Promise<TurnSnapshots | undefined> {
    const { checkout } = this;
    if (turn.status !== 'running' && !this.#ending.has(turn.id)) {
      const stored = this.read(turn.id);
      if (!stored || stored.after) return stored;
      // The daemon ended before it had taken the snapshot.
      this.ended(turn);
    }
    return checkout.queue(async () => {
      const stored = this.read(turn.id);
      if (!stored || stored.after || !isSnapshot(stored.before)) return stored;
      const after = await checkout.attempt();
      return { ...stored, after, written: await this.#written(turn, stored.before) };
    });
  }

  read(turnId: string): TurnSnapshots | undefined {
    return this.#parts.notes.get(this.checkout.threadId, `turn:${turnId}`);
  }

  /** Finds the changes that the thread's own agent did not make. Call it right after `after` was taken. */
  async foreignIn(snapshots: Covered): Promise<ForeignChange[]> {
    return (await this.#changesIn(snapshots)).foreign;
  }

  async #changesIn(snapshots: Covered): Promise<{ sightings: Sighting[]; foreign: ForeignChange[] }> {
    const { engine, notes } = this.#parts;
    const { before, after } = snapshots;
    const { root } = (await this.checkout.snapshots()).shadow.repository;
    const seen = await this.#sightings(snapshots, before, after);
    const changed = new Set(seen.map(({ file }) => file));
    const noted = this.fileTimes.between(before.at, after.at, root).filter(({ file }) => changed.has(file));
    const sightings = [...seen, ...noted];
    const workerOf = (threadId: string): Worker => {
      const { head, items, tasks, requests } = engine.state(threadId);
      const closed = notes.closedSince(threadId, before.at);
      // A fork has copies of tool calls from before it was made, which it did not run itself.
      const isOwn = ({ startedAt }: { startedAt: number }) => startedAt >= head.createdAt;
      const activity = {
        items: [...closed.items.filter(isOwn), ...items],
        tasks: [...closed.tasks.filter(isOwn), ...tasks],
        requests: [...closed.requests.filter(({ closedAt }) => closedAt), ...requests],
      };
      return { threadId, cwd: head.cwd, activity };
    };
    const others = notes
      .threadsActiveSince(before.at)
      .filter((id) => id !== this.checkout.threadId && isInside(root, engine.state(id).head.cwd));
    const foreign = foreignChanges(sightings, workerOf(this.checkout.threadId), others.map(workerOf), root);
    return { sightings, foreign };
  }

  async #sightings({ looked }: TurnSnapshots, start: Snapshot, now: Snapshot): Promise<Sighting[]> {
    const { shadow } = await this.checkout.snapshots();
    return [...(looked?.sightings ?? []), ...(await sightingsBetween(shadow, looked ?? start, now))];
  }

  async #conclude(turn: TurnRecord, after: Taken): Promise<void> {
    const { checkout } = this;
    // The next daemon can still take this snapshot.
    if (checkout.isClosed) return;
    if (isSnapshot(after)) checkout.last = after;
    const stored = this.read(turn.id);
    if (stored?.after || (!stored && !isSnapshot(after))) return;
    const noStart = { missed: 'No snapshot was taken at its start.' };
    const before = (isContinuation(turn) ? stored?.lastEnd : undefined) ?? stored?.before ?? noStart;
    let result: TurnSnapshots = { before, after };
    let counts = { files: 0, added: 0, removed: 0 };
    if (isSnapshot(before) && isSnapshot(after)) {
      const written = before.tree === after.tree ? undefined : await this.#written(turn, before);
      const snapshots = await checkout.snapshots();
      const changes = await changesBetween(snapshots.shadow, before.tree, after.tree, ['-M', '--numstat']);
      if (changes.length) checkout.latestDiff = { from: before.tree, to: after.tree, changes };
      const uncovered = await snapshots.uncovered(changes, before);
      const seen = changes.length ? await this.#changesIn({ ...stored, before, after }) : undefined;
      const sightings = keepGreenTask(this.#parts.engine.state(checkout.threadId)) && seen?.sightings;
      const headMoved = await describeMove(snapshots.shadow.repository, before.head, after.head);
      result = { before, after, written, uncovered, foreign: seen?.foreign, sightings, headMoved };
      counts = countsOf(changes, after);
    }
    this.#write(turn.id, result);
    const gap = gapIn(result);
    if (counts.files || gap)
      this.#parts.engine.act(checkout.threadId, { type: 'turnChanged', turnId: turn.id, changes: { ...counts, gap } });
  }

  async #written(turn: TurnRecord, before: Snapshot): Promise<RawPath[]> {
    const { startedAt, endedAt = Infinity } = turn;
    const { threadId, cwd } = this.checkout;
    const edits = this.#parts.notes.editsSince(threadId, isContinuation(turn) ? before.at : startedAt);
    const { root } = (await this.checkout.snapshots()).shadow.repository;
    return filesWritten(
      edits.filter((edit) => edit.startedAt <= endedAt),
      cwd,
      root,
    );
  }

  #snapshot(boundary: Boundary): Promise<Taken> {
    this.#boundaries.add(boundary);
    return this.checkout.queue(() => this.checkout.attempt(boundary).finally(() => this.#boundaries.delete(boundary)));
  }

  /** From `time` on the agent may write again, so snapshots that are being taken must leave out later writes. */
  #cut(time: number): void {
    for (const boundary of this.#boundaries) boundary.cutoff ??= time;
  }

  #write(turnId: string, snapshots: TurnSnapshots): void {
    if (!this.checkout.isClosed) this.#parts.notes.set(this.checkout.threadId, `turn:${turnId}`, snapshots);
  }

  #work(work: () => Promise<void>): Promise<void> {
    return this.checkout.queue(work).catch((error: unknown) => {
      if (!this.checkout.isClosed) this.#parts.log(`cannot record a turn's changes in ${this.checkout.cwd}`, error);
    });
  }
}

/** Its diff starts where the last turn's ended. A wake can come days later, so it gets a snapshot as a message does. */
const isContinuation = ({ origin, isWake }: TurnRecord) => origin === 'agent' && !isWake;

function countsOf(changes: Change[], { skipped = [] }: Snapshot) {
  return { ...diffSizeOf(changes), files: changes.length + skipped.length };
}

export function gapIn({ before, after, headMoved }: TurnSnapshots): TurnChanges['gap'] {
  for (const taken of [before, after])
    if (taken && !isSnapshot(taken)) return { kind: 'missed', text: `This turn has no diff. ${taken.missed}` };
  if (headMoved)
    return { kind: 'moved', text: `HEAD moved ${headMoved} during this turn, so its diff includes what git changed.` };
  const lateAt = [isSnapshot(before) && before.unsure && 'start', isSnapshot(after) && after.unsure && 'end'];
  if (!lateAt.some(Boolean)) return undefined;
  const where = lateAt.filter(Boolean).join(' and ');
  return {
    kind: 'late',
    text: `Files were written before the snapshot at this turn's ${where} was done, so some changes may belong to another turn.`,
  };
}
