// Work in the agent's terminal cannot join a thread whose own agent is live or has gone on, so it becomes a thread of its own.
import { createHash, randomUUID } from 'node:crypto';
import { hasCode } from '../../protocol/errors.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { turnCounts } from '../../store/session-store.ts';
import type { TerminalCheck } from '../../thread/state.ts';
import { statusOf } from '../../thread/status.ts';
import type { Parts } from './parts.ts';
import { exposedTurns, type TerminalWork, terminalWorkIn } from './terminal-work.ts';

/** A turn's entries reach the session a little after its end. */
const SAVE_DELAY_MS = 60_000;
/** How long work that has gone quiet is watched for more, such as the end of a long command. */
const MAX_QUIET_MS = 60 * 60_000;
/** With more turns than this to load for each check, the check's starting point moves on. */
const MAX_UNCHECKED_TURNS = 100;

/** What is yet to be set aside. It starts no process, and mostly reads nothing of the session. */
export async function findTerminalWork(parts: Parts, threadId: string): Promise<TerminalWork[]> {
  const { engine, agents, workspaces } = parts;
  const { agent, sessionId: id, cwd, terminalCheck: check = { fromSeq: 0 } } = engine.state(threadId).head;
  const { adapter, launch } = agents.find(agent) ?? {};
  const entriesSince = adapter?.terminal?.entriesSince;
  if (!id || !launch || !entriesSince) return [];
  const isInBackground = () => statusOf(engine.state(threadId)) === 'background';
  let turns = workspaces.notes.turnsFrom(threadId, check.fromSeq);
  // A message waits for this check, so only a continuation can have got ahead of work unnoticed.
  const hasContinuation = turns.slice(1).some(({ origin, imported }) => origin === 'agent' && !imported);
  const mayHaveWork = hasContinuation || check.isWatching || isInBackground();
  if (!mayHaveWork && turns.length <= MAX_UNCHECKED_TURNS) return [];

  const since = mayHaveWork ? exposedTurns(turns, id, isInBackground())[0]?.endedAt : undefined;
  // A session that cannot be found is the agent's to complain of, when it starts.
  const entries = since ? await entriesSince({ id, cwd, since }, launch.env).catch(() => undefined) : [];
  if (!entries || engine.state(threadId).head.sessionId !== id) return [];
  // A turn that began during the reading must not pass for work in the terminal.
  if (since) turns = workspaces.notes.turnsFrom(threadId, check.fromSeq);
  const found = terminalWorkIn(entries, turns, exposedTurns(turns, id, isInBackground()));
  const isNew = ({ hasReply, last }: TerminalWork) => hasReply && last.at > (check.setAsideUpTo ?? 0);
  const watched = found.find((work) => isNew(work) || work.last.at > Date.now() - MAX_QUIET_MS);
  const saved = turns.findLast(({ endedAt = Infinity }) => endedAt < Date.now() - SAVE_DELAY_MS);
  // With nothing to look for, even recent turns are left behind, or a burst of them would be loaded for every message.
  const recent = mayHaveWork ? undefined : turns.at(-MAX_UNCHECKED_TURNS / 2);
  const fromSeq = Math.min(watched?.after.seq ?? Infinity, Math.max(saved?.seq ?? check.fromSeq, recent?.seq ?? 0));
  try {
    if (fromSeq !== check.fromSeq || Boolean(watched) !== Boolean(check.isWatching))
      noteCheck(parts, threadId, { fromSeq, isWatching: Boolean(watched) });
  } catch (error) {
    // A full disk must not keep anyone from reading a thread.
    if (!hasCode(error, 'disk_full')) throw error;
  }
  return found.filter(isNew);
}

/** Answers with the threads that it made or added to. */
export async function setAside(parts: Parts, threadId: string, found: TerminalWork[], silenceMs: number) {
  const [{ importBranch }, { ImporterProcess }] = await Promise.all([
    import('./import-session.ts'),
    import('./importer-process.ts'),
  ]);
  const { engine, agents, paths } = parts;
  const { sessionId: id = '', agent, cwd, title: ownTitle } = engine.state(threadId).head;
  const title = `From the terminal: ${ownTitle}`;
  const importer = new ImporterProcess(agents.get(agent).launch, paths, silenceMs);
  const threadIds: string[] = [];
  try {
    for (const { after, last } of found) {
      const asideId = asideIdOf(parts, threadId, after);
      const session = { id, agent, cwd, title, updatedAt: last.at, threadId: asideId };
      const hasTurns = await importBranch(parts, importer, session, { since: after.endedAt, upTo: last.id }, threadId);
      const text = `What you did in the agent's terminal while it was also running here is in the thread "${title}" (${asideId.slice(0, 8)}).`;
      const notice = hasTurns ? { id: `set-aside-${asideId}`, text } : undefined;
      noteCheck(parts, threadId, { setAsideUpTo: last.at }, notice);
      if (hasTurns) threadIds.push(asideId);
    }
    return threadIds;
  } finally {
    await importer.close();
  }
}

function noteCheck(
  { engine }: Parts,
  threadId: string,
  change: Partial<TerminalCheck>,
  notice?: { id: string; text: string },
) {
  const check = { fromSeq: 0, ...engine.state(threadId).head.terminalCheck, ...change };
  engine.act(threadId, { type: 'terminalChecked', check, notice });
}

/** The same each time, so that more work, or a second try after a crash, fills the same thread, unless that is in use. */
function asideIdOf({ engine, store }: Parts, threadId: string, after: TurnRecord): string {
  const hash = createHash('sha256').update(`${threadId}/${after.id}`).digest('hex');
  const id = hash.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  const state = engine.find(id);
  if (!state) return id;
  const { all, imported } = turnCounts(store.db, id);
  return imported === all && !state.head.run && !state.head.sessionId && !state.queue.length ? id : randomUUID();
}
