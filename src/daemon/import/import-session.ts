// Imports one session into a new thread, or updates the thread that already has it.

import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import type { ImportRange, ImportResult, ListedSession } from '../../protocol/imports.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { recapBefore } from '../../store/recap-store.ts';
import { dropTranscript, subagentEnds, turnCounts } from '../../store/session-store.ts';
import type { ImportStep, OpenRecords } from '../../thread/import.ts';
import { requireIdle } from '../../thread/rewind.ts';
import { type Head, newThread } from '../../thread/state.ts';
import { agentIn } from '../agents/project-defaults.ts';
import { settingsAfterImport } from '../agents/switch.ts';
import { handOverOf } from '../core/hand-over.ts';
import { ImporterProcess } from './importer-process.ts';
import type { Parts } from './parts.ts';

export type Outcome = Pick<ImportResult, 'outcome' | 'turns' | 'skipped' | 'threadId'>;
type SessionToImport = Omit<ListedSession, 'state'>;
type OnProgress = (turns: number, fraction: number) => void;

interface Start {
  known: ImportRange;
  /** The imported turns replace those from `seq` on. `head` has the thread's fields as they are without those turns. */
  cut?: { seq: number; head: Partial<Head> };
  /** The head's fields for a thread that shows only part of a session, which another thread owns. */
  branchHead?: Partial<Head>;
}

const FROM_SCRATCH: Start = {
  known: { subagents: {} },
  cut: { seq: 0, head: { lastTurn: undefined, costUsd: undefined } },
};
const DIVERGED =
  "You went back in the agent's terminal, so the conversation that followed there was imported as a separate thread.";
const EMPTIED = "You took every turn back in the agent's terminal, so this thread continues in a new session.";

/** How long an importer may be silent while a message waits for it. */
const SILENCE_TIMEOUT_MS = 60_000;

/** Resolves only after the importer's agent process has ended, so that the thread's agent can then open the session. */
export async function withImporter<T>(parts: Parts, agent: string, work: (importer: ImporterProcess) => Promise<T>) {
  const importer = new ImporterProcess(parts.agents.get(agent).launch, parts.paths, SILENCE_TIMEOUT_MS);
  return work(importer).finally(() => importer.close());
}

/** If this throws, `importer` cannot be used again. */
export function importSession(
  parts: Parts,
  importer: ImporterProcess,
  session: SessionToImport,
  onProgress: OnProgress = () => {},
): Promise<Outcome> {
  const { threadId = randomUUID() } = session;
  const { engine, gate, store } = parts;
  const importAll = async (last?: TurnRecord): Promise<Outcome> => {
    const importedAt = Math.max(Date.now(), session.updatedAt);
    const cwd = await realpath(session.cwd).catch(() => session.cwd);
    const read = (start: Start) => readInto(parts, importer, { ...session, cwd, threadId }, start, onProgress);
    const had = turnCounts(store.db, threadId);
    let result = await read(startOf(parts, threadId, session.id));
    if (result.diverged && had.imported < had.all) {
      leaveSession(parts, threadId, result.emptied ? EMPTIED : DIVERGED);
      return await importSession(parts, importer, { ...session, threadId: undefined }, onProgress);
    }
    if (result.diverged) result = await read(FROM_SCRATCH);
    const { skipped, hasUpdatedSubagent, mode } = result;
    const state = engine.find(threadId);
    if (!state) return { outcome: 'empty', turns: 0, skipped };
    // A mode that the user chose for the thread is kept, whatever mode the terminal used.
    const isChosen = session.threadId && state.head.settings.mode;
    const settings = mode && !isChosen ? settingsAfterImport(parts, state.head, mode) : state.head.settings;
    engine.import(threadId, [{ type: 'edit', patch: { settings, importedAt } }]);
    const hasChanged = hasUpdatedSubagent || endOf(lastTurns(parts, threadId)[0]) !== endOf(last);
    const outcome = !session.threadId ? 'imported' : hasChanged ? 'updated' : 'unchanged';
    return { outcome, turns: Math.max(0, turnCounts(store.db, threadId).all - had.all), skipped, threadId };
  };
  // The importer saves images before the daemon stores their turn. They are deleted if the thread ends up not existing.
  return parts.cleanups.around({ kind: 'thread', threadId }, async () => {
    if (session.threadId) {
      gate.refuseIfImporting(threadId);
      requireIdle(engine.state(threadId));
      // A running agent process would not know of the imported turns.
      engine.act(threadId, { type: 'release' });
    }
    const [last] = lastTurns(parts, threadId);
    try {
      return await gate.whileImporting(threadId, () => importAll(last));
    } catch (error) {
      await importer.close();
      throw error;
    } finally {
      withdrawIfRan(parts, threadId, last);
    }
  });
}

/**
 * Imports a range of a session's turns into a separate thread, and returns whether there were any. The thread `forkOf`
 * keeps the session. Like a fork, the separate thread continues in a copy of it.
 */
export function importBranch(
  parts: Parts,
  importer: ImporterProcess,
  session: SessionToImport & { threadId: string },
  range: Pick<ImportRange, 'since' | 'upTo'>,
  forkOf: string,
): Promise<boolean> {
  const { engine } = parts;
  const { threadId } = session;
  return parts.cleanups.around({ kind: 'thread', threadId }, async () => {
    const cut = engine.find(threadId) && FROM_SCRATCH.cut;
    const branchHead = { sessionId: undefined, forkOf, unread: true, archived: false };
    return parts.gate.whileImporting(threadId, async () => {
      await readInto(parts, importer, session, { known: { ...range, subagents: {} }, cut, branchHead }, () => {});
      if (!engine.find(threadId)) return false;
      leaveSession(parts, threadId);
      return true;
    });
  });
}

/** A message is held if the runner died before reporting its turn. If the import found that turn, it must not run twice. */
function withdrawIfRan({ engine, store }: Parts, threadId: string, last?: TurnRecord): void {
  const next = store.records.firstTurn(threadId, last?.seq);
  // The previous last turn may have been imported again, with a new `seq`.
  const turn = next && next.id === last?.id ? store.records.firstTurn(threadId, next.seq) : next;
  const firstItem = turn && store.records.firstItem(threadId, turn.id);
  if (firstItem?.kind !== 'user' || !firstItem.text) return;
  const ran = engine
    .state(threadId)
    .queue.find(({ text, createdAt }) => text === firstItem.text && createdAt <= firstItem.startedAt);
  if (ran) engine.act(threadId, { type: 'withdrawMessage', id: ran.id });
}

const endOf = (turn?: TurnRecord) => JSON.stringify(turn, ['id', 'status', 'endedAt']);

/** Newest first. */
const lastTurns = ({ store }: Parts, threadId: string) => store.records.turns(threadId, 2).entries.reverse();

/** The last imported turn is read again, since the agent may have been in the middle of it. */
function startOf(parts: Parts, threadId: string, sessionId: string): Start {
  const [last, earlier] = lastTurns(parts, threadId);
  const subagents = subagentEnds(parts.store.db, threadId);
  const upTo = (turn?: TurnRecord): ImportRange => {
    const after = turn?.checkpoint?.sessionId === sessionId ? turn.checkpoint.at : undefined;
    // A turn that a crash cut short has no checkpoint.
    return { after, since: turn?.imported && after ? undefined : turn?.endedAt, subagents };
  };
  if (!last?.imported || (last.checkpoint?.sessionId ?? sessionId) !== sessionId) return { known: upTo(last) };
  const { costUsd = 0 } = parts.engine.state(threadId).head;
  const head = {
    lastTurn: earlier && { id: earlier.id, status: earlier.status },
    costUsd: Math.max(0, costUsd - (last.usage?.costUsd ?? 0)) || undefined,
  };
  return { known: upTo(earlier), cut: { seq: last.seq, head } };
}

/** Makes the next message start a new session that has the thread's turns. The `warning` is shown with that turn. */
function leaveSession({ engine, store }: Parts, threadId: string, warning?: string): void {
  const { rev, notices } = engine.state(threadId).head;
  const notice = { id: `import-${rev}`, kind: 'notice', level: 'warning', status: 'completed' } as const;
  const patch = {
    sessionId: undefined,
    fork: store.records.turns(threadId, 1).entries[0]?.checkpoint,
    handOver: handOverOf(store.records, threadId),
    notices: warning ? [...notices, { ...notice, text: warning }] : notices,
  };
  engine.import(threadId, [{ type: 'edit', patch }]);
}

async function readInto(
  parts: Parts,
  importer: ImporterProcess,
  { threadId, ...session }: SessionToImport & { threadId: string },
  { known, cut, branchHead }: Start,
  onProgress: OnProgress,
) {
  const { engine, store } = parts;
  const { id: sessionId, agent, cwd, title, archived = false } = session;
  let isNew = !engine.find(threadId);
  let turns = 0;
  let hasUpdatedSubagent = false;
  let mode: string | undefined;
  let open: OpenRecords = { items: [], tasks: [] };

  function removeReplacedTurns(): void {
    if (!cut) return;
    const patch = { ...cut.head, ...recapBefore(store.db, threadId, cut.seq), importedAt: 0 };
    engine.import(threadId, [{ type: 'edit', patch, cut: cut.seq }]);
  }

  const outcome = await importer.read({ session, threadId, known }, (events, fraction) => {
    const turnsBefore = turns;
    for (const { event } of events) {
      if (event.type === 'turn.started') turns++;
      if (event.type === 'settings.resolved') mode = event.settings.mode;
      if (event.type !== 'task.started' || !(event.task.id in known.subagents)) continue;
      dropTranscript(store.db, threadId, event.task.id, event.task.parentId !== undefined);
      hasUpdatedSubagent ||= !turns;
    }
    if (!events[0] || (isNew && !turns)) return;
    if (turns && !turnsBefore) removeReplacedTurns();
    const steps: ImportStep[] = [
      // Until the import is complete, `importedAt: 0` marks the thread as behind its session.
      { type: 'edit', patch: { sessionId, importedAt: 0, ...(isNew && { archived }) } },
      { type: 'reopen', open },
      ...events.map((imported) => ({ type: 'event' as const, ...imported })),
      { type: 'edit', patch: branchHead ?? {} },
    ];
    const fresh = isNew
      ? newThread({ id: threadId, agent, cwd, title, settings: agentIn(parts, cwd, agent).defaults }, events[0].at)
      : undefined;
    open = engine.import(threadId, steps, { fresh });
    isNew = false;
    onProgress(turns, fraction);
  });
  // If the whole session was readable and ends before the thread's last turn, the user undid that turn in the terminal.
  const endsEarlier = outcome.emptied || (known.after && !Object.keys(outcome.skipped).length);
  if (!turns && endsEarlier && !outcome.diverged) removeReplacedTurns();
  return { ...outcome, hasUpdatedSubagent, mode };
}
