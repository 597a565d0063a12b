// Brings one session into a new thread, or brings the thread that has it up to date.
import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import type { ImportResult, ListedSession, PastEvent } from '../../protocol/imports.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { turnCounts } from '../../store/session-store.ts';
import { Backfill } from '../../thread/backfill.ts';
import { requireIdle } from '../../thread/rewind.ts';
import { type Head, newThread } from '../../thread/state.ts';
import type { Daemon } from '../daemon.ts';
import type { ImporterProcess } from './importer-process.ts';

export type Outcome = Pick<ImportResult, 'outcome' | 'turns' | 'skipped' | 'threadId'>;
type OnProgress = (turns: number, fraction: number) => void;

/** Where to go on from: after `last`, in place of the turns from `cut` on. */
interface Start {
  last?: TurnRecord;
  cut?: number;
}

const UNCHANGED = { outcome: 'unchanged', turns: 0, skipped: {} } as const;
const DIVERGED =
  'The session no longer leads through the last turn of its thread, as after going back in the terminal. Delete the thread to import it anew.';

export async function importSession(
  daemon: Daemon,
  importer: ImporterProcess,
  session: ListedSession,
  onProgress: OnProgress,
): Promise<Outcome> {
  const { engine, store } = daemon;
  const cwd = await realpath(session.cwd).catch(() => session.cwd);
  const { threadId = randomUUID() } = session;
  if (session.threadId) {
    const state = engine.state(threadId);
    // A session that the thread has left holds what was taken back.
    if (state.head.sessionId !== session.id) return { ...UNCHANGED, threadId };
    requireIdle(state);
    // Its process would not know of the new turns.
    engine.act(threadId, { type: 'release' });
  }
  const had = turnCounts(store.db, threadId);
  const read = (start: Start) => readInto(daemon, importer, { ...session, cwd, threadId }, start, onProgress);
  engine.importing.add(threadId);
  try {
    let { diverged, skipped } = await read(startOf(daemon, threadId, session.id));
    if (diverged && had.imported < had.all) throw new Error(DIVERGED);
    if (diverged) ({ skipped } = await read({ cut: 0 }));
    const state = engine.ledger.state(threadId);
    if (!state) return { outcome: 'empty', turns: 0, skipped };
    engine.backfill({ ...state.head, importedAt: session.updatedAt });
    const turns = turnCounts(store.db, threadId).all - had.all;
    const outcome = !session.threadId ? 'imported' : turns || diverged ? 'updated' : 'unchanged';
    return { outcome, turns: Math.max(0, turns), skipped, threadId };
  } finally {
    engine.importing.delete(threadId);
  }
}

/** The last imported turn is read again, since the agent may have been in the middle of it. */
function startOf({ store }: Daemon, threadId: string, sessionId: string): Start {
  const [last, earlier] = store.records.turns(threadId, 2).entries.reverse();
  const isHere = (turn?: TurnRecord) => !turn || turn.checkpoint?.sessionId === sessionId;
  if (last?.imported && isHere(earlier)) return { last: earlier, cut: last.seq };
  if (isHere(last)) return { last };
  throw new Error(
    'Its thread does not know where in the session its last turn ended. Send a message there, then import again.',
  );
}

function readInto(
  { engine, store, agents }: Daemon,
  importer: ImporterProcess,
  { threadId, ...session }: ListedSession & { threadId: string },
  { last, cut }: Start,
  onProgress: OnProgress,
) {
  const { id: sessionId, agent, cwd, title } = session;
  let isNew = !engine.ledger.state(threadId);
  let turns = 0;
  const backfill = new Backfill((kind, id) => store.records.find(threadId, kind, id));

  function headFor({ at }: PastEvent): Head {
    if (!isNew) return engine.state(threadId).head;
    const { head } = newThread({ id: threadId, agent, cwd, title, settings: agents.get(agent).defaults }, at);
    // Until the import is through, it counts as behind its session.
    return { ...head, sessionId, importedAt: 0 };
  }

  return importer.read({ session, threadId, after: last?.checkpoint?.at }, (events, fraction) => {
    turns += events.filter(({ event }) => event.type === 'turn.started').length;
    if (!events[0] || !turns) return;
    if (cut !== undefined) {
      const lastTurn = last && { id: last.id, status: last.status };
      const { head } = engine.state(threadId);
      engine.backfill({ ...head, lastTurn, importedAt: 0, rev: head.rev + 1, resetRev: head.rev + 1 }, [], cut);
    }
    const { head, puts } = backfill.take(headFor(events[0]), events);
    engine.backfill(head, puts);
    [isNew, cut] = [false, undefined];
    onProgress(turns, fraction);
  });
}
