import { EventCheck } from '../../agents/event-check.ts';
import type { Catalog } from '../../protocol/agents.ts';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { NumberedCommand, NumberedEvent } from '../../protocol/link.ts';
import type { Failure, RecordKind, Records } from '../../protocol/records.ts';
import type { LinkCursor, RunnerAddress, Store } from '../../store/store.ts';
import { type Clock, localTimeZone } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import { nextDeadline } from '../../thread/deadlines.ts';
import type { Effect, Timing, World } from '../../thread/draft.ts';
import { consequencesOf } from '../../thread/family.ts';
import type { ImportStep, OpenRecords } from '../../thread/import.ts';
import type { ThreadInput } from '../../thread/input.ts';
import { releasedForRoom } from '../../thread/release.ts';
import { usageFacts } from '../../thread/spending.ts';
import { type Head, type NewThread, newThread, type ThreadState } from '../../thread/state.ts';
import { transition } from '../../thread/transition.ts';
import { DeadlineTimers } from './deadline-timers.ts';
import type { Feed } from './feed.ts';
import { handOverOf } from './hand-over.ts';
import { type Batch, type Entry, Ledger } from './ledger.ts';
import { spendingOf } from './spent.ts';

/** Streamed text is committed this often, so a power cut loses at most this much. A crash of the daemon loses none. */
const FLUSH_MS = 1000;
/** How soon a write that the store refused is tried again. */
export const RETRY_MS = 1000;

interface AgentLimits {
  idleReleaseMs?: number;
  maxLiveAgents: number;
}

export interface EngineParts extends AgentLimits {
  store: Store;
  feed: Feed;
  clock: Clock;
  log: Log;
  canSteer(agent: string): boolean;
  labelOf?: World['labelOf'];
  spending?: World['spending'];
  defaultsOf?(head: Head): Head['settings'] | undefined;
  startBlocker?(head: Head, agent: string): AfterturnError | undefined;
  /** Called for each thread that a batch changed, after its clients were told. */
  tookEffect?(entry: Entry): void;
  catalogReported(head: Head, catalog: Catalog): void;
}

interface Applied {
  /** The effects that are still running. None rejects. */
  effects: Promise<unknown>[];
}

export interface EngineListener {
  /** Called when the events up to `seq`, and these commands, are in the store. */
  committed(seq: number, commands: NumberedCommand[]): void;
  /** Sends the commands of a Stop that could not be stored. Returns false if the runner is not connected. */
  urgent(commands: NumberedCommand[]): boolean;
}

/** Runs the thread rules against the store: every input becomes one commit, then frames to clients and commands. */
export class Engine {
  /** Private to the compiler only, because the simulation's checks read it. */
  private readonly ledger: Ledger;
  readonly #parts: EngineParts;
  readonly #timers: DeadlineTimers;
  /** When a page last showed each thread that has an agent process. */
  readonly #seenAt = new Map<string, number>();
  readonly #timing: Timing;
  readonly #effectHandlers = new Map<Effect, (threadId: string) => unknown>();
  /** Checks events from a runner of another build. A runner of this build has already checked its own. */
  #check?: EventCheck = new EventCheck();
  #listener?: EngineListener;
  #cancelFlush?: () => void;
  #settledCommand = 0;
  #watchesDeadlines = false;
  #limits: AgentLimits;
  #isShuttingDown = false;

  constructor(parts: EngineParts) {
    this.#parts = parts;
    this.#limits = parts;
    this.#timing = { idleReleaseMs: parts.idleReleaseMs, listeningSince: 0, seenAt: (id) => this.#seenAt.get(id) };
    this.ledger = new Ledger(parts.store, parts.clock.now());
    this.#timers = new DeadlineTimers({
      clock: parts.clock,
      retryMs: RETRY_MS,
      deadlineOf: (id) => {
        const state = this.#watchesDeadlines ? this.ledger.live.get(id) : undefined;
        return state && nextDeadline(state, this.#timing);
      },
      tick: (id) => this.#attempt(() => this.act(id, { type: 'tick' })),
    });
  }

  listen(listener: EngineListener): void {
    this.#listener = listener;
  }

  onEffect(effect: Effect, handler: (threadId: string) => unknown): void {
    this.#effectHandlers.set(effect, handler);
  }

  /** Stops all agents because the daemon is ending. The user did not stop these threads, so no effect is carried out. */
  stopAllAgents(): void {
    this.#effectHandlers.clear();
    this.#isShuttingDown = true;
    for (const id of [...this.ledger.live.keys()]) this.act(id, { type: 'stopEverything' });
  }

  /**
   * Deadlines are paused while the runner replays its backlog, because those events may show that the agent answered in
   * time.
   */
  watchDeadlines(watch: boolean): void {
    if (watch === this.#watchesDeadlines) return;
    this.#watchesDeadlines = watch;
    this.#timing.listeningSince = this.#parts.clock.now();
    for (const id of this.ledger.live.keys()) this.#timers.plan(id);
  }

  /** A runner of another build has its agents released sooner, so that it can be replaced. Call it before `watchDeadlines`. */
  noteRunnerBuild(isOwn: boolean): void {
    this.#timing.isRunnerOutdated = !isOwn;
    this.#check = isOwn ? undefined : (this.#check ?? new EventCheck());
  }

  /** Applies new limits, also to the agents that are already running. */
  limitAgents(limits: AgentLimits): void {
    this.#limits = limits;
    this.#timing.idleReleaseMs = limits.idleReleaseMs;
    for (const id of this.ledger.live.keys()) this.#timers.plan(id);
    for (const id of this.#beyondLimit(0)) this.#attempt(() => this.act(id, { type: 'release', forRoom: true }));
  }

  /** This can only postpone a release, so no timer needs to be reset. */
  noteSeen(id: string): void {
    if (this.ledger.live.has(id)) this.#seenAt.set(id, this.#parts.clock.now());
  }

  /** The threads that have an agent process. */
  get live(): ReadonlyMap<string, ThreadState> {
    return this.ledger.live;
  }

  /** The current runner, and the numbers of the last event and command. */
  get cursor(): LinkCursor {
    return this.ledger.cursor;
  }

  /** The number of the last event that is in the store. */
  get committedSeq(): number {
    return this.ledger.committedSeq;
  }

  find(id: string): ThreadState | undefined {
    return this.ledger.state(id);
  }

  /** Includes streamed text that is not in the store yet. */
  findRecord<Kind extends RecordKind>(id: string, kind: Kind, recordId: string): Records[Kind] | undefined {
    return this.ledger.find({ state: this.state(id), changes: [], unwritten: new Map() }, kind, recordId);
  }

  /** Throws `not_found` if there is no such thread. */
  state(id: string): ThreadState {
    const state = this.ledger.state(id);
    if (!state) throw noSuchThread(id);
    return state;
  }

  create(thread: NewThread): void {
    if (!this.ledger.state(thread.id)) this.adopt(newThread(thread, this.#parts.clock.now()));
  }

  /** Adds a thread that has no records yet. */
  adopt(state: ThreadState): void {
    const batch = this.ledger.begin();
    batch.entries.set(state.head.id, { state, changes: [], unwritten: new Map() });
    this.#apply(batch, 'synced');
  }

  /**
   * Applies the steps of an import or a fork in one commit. If the thread does not exist yet, pass it as `fresh`.
   * The commit ends whatever the steps left running. Those records are returned as they were, for a `reopen` step.
   */
  import(
    id: string,
    steps: ImportStep[],
    { fresh, alongside, synced }: { fresh?: ThreadState; alongside?: Batch['alongside']; synced?: boolean } = {},
  ): OpenRecords {
    const batch = { ...this.ledger.begin(), alongside };
    if (fresh) batch.entries.set(id, { state: fresh, changes: [], unwritten: new Map() });
    const run = (step: ImportStep) =>
      this.#step(batch, id, { type: 'import', step }, 'at' in step ? step.at : undefined);
    for (const step of steps) run(step);
    const { turn, items, tasks } = batch.entries.get(id)?.state ?? this.state(id);
    const entry = run({ type: 'close', taskStatus: 'lost' });
    // Imported records are not broadcast: a client would get the whole session as live changes.
    entry.changes = [];
    entry.imported = true;
    this.#apply(batch, synced ? 'synced' : 'now');
    return { turn, items, tasks };
  }

  /**
   * Applies an input at once. It is on disk when this returns, with what `alongside` writes, or else nothing has changed.
   * A user's input comes here through the `Gate`.
   */
  act(id: string, input: ThreadInput, alongside?: Batch['alongside']): Applied {
    const batch = { ...this.ledger.begin(), alongside };
    const entry = this.#step(batch, id, input);
    if (entry.before === entry.state && !batch.commands.length) return this.#runEffects(batch);
    if (!entry.before?.head.run && entry.state.head.run) this.#makeRoom(batch);
    try {
      this.#apply(batch, 'synced');
    } catch (error) {
      // A full disk must not keep anyone from stopping an agent.
      const stops = input.type === 'stop' || input.type === 'stopEverything' || input.type === 'stopTask';
      if (!stops || !batch.commands.length || !this.#listener?.urgent(batch.commands)) throw error;
    }
    return this.#runEffects(batch);
  }

  delete(id: string): void {
    const batch = this.ledger.begin();
    const entry = this.#step(batch, id, { type: 'stopEverything' });
    entry.deleted = true;
    // Deleting a thread ends its setup command and its schedules anyway.
    entry.effects = undefined;
    // The usage so far is counted now, because the thread will be gone when its turn's end is reported.
    entry.facts = usageFacts(entry.state.head.unsummed, this.#parts.clock.now());
    this.#apply(batch, 'synced');
    this.#runEffects(batch);
  }

  /** Throws only when the store refuses every write, and then the same events can be given again. */
  ingest(events: NumberedEvent[], lastCommand = 0): void {
    this.#settledCommand = Math.max(this.#settledCommand, lastCommand);
    try {
      this.#take(events, 'if-needed');
    } catch (error) {
      if (isStoreDown(error)) throw error;
      for (const numbered of events) this.#takeAlone(numbered);
    }
  }

  /**
   * This is synced to the disk. Otherwise, after a power cut, the stored commands would look unsent and run a second
   * time.
   */
  bindRunner(runner: RunnerAddress): void {
    const batch = this.ledger.begin();
    batch.cursor = { ...batch.cursor, runner, seq: 0 };
    this.#apply(batch, 'synced');
  }

  /** Ends the work of every thread that had a process, and forgets the runner and its unsent commands. */
  loseRunner(failure: Failure, unsure: boolean): void {
    const batch = this.ledger.begin();
    batch.cursor = { ...batch.cursor, runner: undefined, seq: 0 };
    batch.settledCommand = batch.cursor.lastCommand;
    for (const id of this.ledger.live.keys()) this.#step(batch, id, { type: 'runnerLost', failure, unsure });
    this.#apply(batch, 'synced');
  }

  flush(): void {
    if (this.ledger.committedSeq !== this.ledger.cursor.seq) this.#apply(this.ledger.begin(), 'now');
  }

  close(): void {
    this.watchDeadlines(false);
    this.#cancelFlush?.();
  }

  #take(events: NumberedEvent[], how: 'now' | 'if-needed'): void {
    const batch = this.ledger.begin();
    const { seq } = batch.cursor;
    for (const numbered of events) {
      if (numbered.seq <= seq) continue;
      batch.cursor.seq = numbered.seq;
      this.#observe(batch, numbered);
    }
    this.#apply(batch, changesThreadWithoutAgent(batch) ? 'synced' : how);
    this.#runEffects(batch);
  }

  /**
   * All threads share one stream, so a failing event must not block it. A simpler replacement is tried, and then it is
   * skipped.
   */
  #takeAlone(numbered: NumberedEvent): void {
    for (const events of [[numbered.event], fallbacksFor(numbered.event)]) {
      try {
        return this.#take(
          events.map((event) => ({ ...numbered, event })),
          'now',
        );
      } catch (error) {
        if (isStoreDown(error)) throw error;
        this.#parts.log(`skipped an event in thread ${numbered.threadId}`, { type: numbered.event.type, error });
      }
    }
    const batch = this.ledger.begin();
    batch.cursor.seq = Math.max(batch.cursor.seq, numbered.seq);
    this.#apply(batch, 'now');
  }

  #observe(batch: Batch, { threadId, run, event: given, at }: NumberedEvent): void {
    const event = this.#check ? this.#check.repair(given) : given;
    const entry = this.ledger.entry(batch, threadId);
    // A deleted thread has no entry, but its agent can still send events while it exits.
    if (!entry || !event) return;
    if (event.type === 'catalog' && !entry.state.head.run?.closing)
      this.#parts.catalogReported(entry.state.head, event.catalog);
    this.#step(batch, threadId, { type: 'event', run, event }, at);
  }

  #step(batch: Batch, id: string, input: ThreadInput, now = this.#parts.clock.now()): Entry {
    const entry = this.ledger.entry(batch, id);
    if (!entry) throw noSuchThread(id);
    const { head } = entry.state;
    const find: World['find'] = (kind, recordId) => this.ledger.find(entry, kind, recordId);
    let startCheck: { error?: AfterturnError } | undefined;
    const outcome = transition(entry.state, input, {
      now,
      freshRunId: batch.cursor.lastCommand + 1,
      // The check reads files, and one transition can need it twice.
      startBlocker: (agent) => {
        startCheck ??= { error: this.#parts.startBlocker?.(head, agent) };
        return startCheck.error;
      },
      handOver: () => handOverOf(this.#parts.store.records, id),
      defaults: () => this.#parts.defaultsOf?.(head),
      labelOf: this.#parts.labelOf,
      timeZone: localTimeZone,
      spending: this.#parts.spending && spendingOf(batch, this.#parts.spending),
      stateOf: (other) => batch.entries.get(other)?.state ?? this.ledger.state(other),
      warnedUntil: (key) => this.ledger.warnedUntil(batch, key),
      canSteer: this.#parts.canSteer(entry.state.head.agent),
      isShuttingDown: this.#isShuttingDown,
      idleReleaseMs: this.#timing.idleReleaseMs,
      isRunnerOutdated: this.#timing.isRunnerOutdated,
      listeningSince: this.#timing.listeningSince,
      seenAt: this.#timing.seenAt,
      find,
    });
    this.ledger.add(batch, entry, outcome);
    if (outcome.state.head === head || input.type === 'import') return entry;
    for (const [relative, consequence] of consequencesOf(input, outcome, find)) {
      if (this.ledger.entry(batch, relative)) this.#step(batch, relative, consequence, now);
    }
    return entry;
  }

  #makeRoom(batch: Batch): void {
    for (const id of this.#beyondLimit(1)) this.#step(batch, id, { type: 'release', forRoom: true });
  }

  /** The idle threads to release, so that this many more agents fit. */
  #beyondLimit(starting: number): string[] {
    const running = [...this.ledger.live.values()].filter(({ head }) => !head.run?.closing);
    return releasedForRoom(running, starting, this.#limits.maxLiveAgents).map(({ head }) => head.id);
  }

  #apply(batch: Batch, how: Parameters<Ledger['apply']>[1]): void {
    batch.settledCommand = Math.max(batch.settledCommand, this.#settledCommand);
    const committed = this.ledger.apply(batch, how);
    // Commands are sent first, so that the agent can start while clients are being told.
    if (committed) this.#listener?.committed(batch.cursor.seq, batch.commands);
    else this.#planFlush();
    for (const [id, entry] of batch.entries) {
      if (committed) this.#timers.plan(id);
      if (!entry.state.head.run || entry.deleted) this.#seenAt.delete(id);
      this.#announce(entry);
    }
  }

  /**
   * The batch is already applied, so an error here is only logged. It must not fail the input or block other threads'
   * updates.
   */
  #announce(entry: Entry): void {
    try {
      this.#parts.feed.publish(entry);
      this.#parts.tookEffect?.(entry);
    } catch (error) {
      this.#parts.log(`could not pass on a change of thread ${entry.state.head.id}`, error);
    }
  }

  /** This runs for every batch of streamed text too, which has no effects. */
  #runEffects({ entries }: Batch): Applied {
    const effects: Applied['effects'] = [];
    for (const [id, entry] of entries)
      if (entry.effects) effects.push(...entry.effects.map((effect) => this.#runEffect(effect, id)));
    return { effects };
  }

  async #runEffect(effect: Effect, id: string): Promise<void> {
    try {
      await this.#effectHandlers.get(effect)?.(id);
    } catch (error) {
      this.#parts.log(`${effect} failed in thread ${id}`, error);
    }
  }

  #planFlush(): void {
    this.#cancelFlush ??= this.#parts.clock.after(FLUSH_MS, () => {
      this.#cancelFlush = undefined;
      if (!this.#attempt(() => this.flush())) this.#planFlush();
    });
  }

  #attempt(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (error) {
      this.#parts.log('the store refused a write; trying again', error);
      return false;
    }
  }
}

/**
 * A delegated thread's events can change its parent. After a power cut, only the clients of threads that had an agent
 * are made to reload, so any other thread must not lose a commit.
 */
function changesThreadWithoutAgent({ entries }: Batch): boolean {
  for (const { before, state } of entries.values()) if (before !== state && !before?.head.run) return true;
  return false;
}

/** Whether the disk is full, or the database is locked or damaged. Such an error is not caused by any one event. */
function isStoreDown(error: unknown): boolean {
  return hasCode(error, 'disk_full', 'bad_store');
}

/** Replaces a failing event with a notice. An end is kept without its details, or the thread would stay busy forever. */
function fallbacksFor(event: AgentEvent): AgentEvent[] {
  const skipped = { type: 'skipped' } as const;
  if (event.type === 'exited') return [skipped, { type: event.type }];
  if (event.type === 'turn.ended') return [skipped, { type: event.type, id: event.id, status: event.status }];
  if (event.type === 'task.ended') return [skipped, { type: event.type, id: event.id, status: event.status }];
  return [skipped];
}

function noSuchThread(id: string): AfterturnError {
  return new AfterturnError('not_found', `There is no thread ${id}. \`afterturn ls\` lists them.`);
}
