// Parallel work is work done in the agent's terminal while the thread's own agent was also running. It cannot be added to
// the thread, whose agent never saw it, so it is imported as a separate thread.
import { randomUUID } from 'node:crypto';
import { hasCode } from '../../protocol/errors.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { turnCounts } from '../../store/session-store.ts';
import { derivedId } from '../../system/derived-id.ts';
import type { TerminalCheck } from '../../thread/state.ts';
import { canRelease, statusOf } from '../../thread/status.ts';
import type { Parts } from './parts.ts';
import { exposedTurns, type TerminalWork, terminalWorkIn } from './terminal-work.ts';

/** A turn's entries reach the session a little after its end. */
const SAVE_DELAY_MS = 60_000;
/** How long after its last entry parallel work is still checked for more, such as the end of a long command. */
const MAX_QUIET_MS = 60 * 60_000;
/** If a check would load more turns than this, its starting point is moved forward. */
const MAX_UNCHECKED_TURNS = 100;

/** Finds parallel work that is not imported yet. It starts no process, and usually does not read the session. */
export async function findParallelWork(parts: Parts, threadId: string): Promise<TerminalWork[]> {
  const { engine, agents, workspaces } = parts;
  const { agent, sessionId: id, cwd, terminalCheck: check = { fromSeq: 0 } } = engine.state(threadId).head;
  const { adapter, launch } = agents.find(agent) ?? {};
  const entriesSince = adapter?.terminal?.entriesSince;
  if (!id || !launch || !entriesSince) return [];
  const isInBackground = (state = engine.state(threadId)) =>
    ['background', 'idle'].includes(statusOf(state)) && !canRelease(state);
  let turns = workspaces.notes.turnsFrom(threadId, check.fromSeq);
  // Every message waits for this check, so only a continuation can have started after unnoticed terminal work.
  const hasContinuation = turns.slice(1).some(({ origin, imported }) => origin === 'agent' && !imported);
  const mayHaveWork = hasContinuation || check.isWatching || isInBackground();
  if (!mayHaveWork && turns.length <= MAX_UNCHECKED_TURNS) return [];

  const since = mayHaveWork ? exposedTurns(turns, id, isInBackground())[0]?.endedAt : undefined;
  // A missing session is no error here. The agent reports it when it starts.
  const entries = since ? await entriesSince({ id, cwd, since }, launch.env).catch(() => undefined) : [];
  if (!entries || engine.state(threadId).head.sessionId !== id) return [];
  // A turn that began while the session was being read must not be mistaken for terminal work.
  if (since) turns = workspaces.notes.turnsFrom(threadId, check.fromSeq);
  const found = terminalWorkIn(entries, turns, exposedTurns(turns, id, isInBackground()));
  const isNew = ({ hasReply, last }: TerminalWork) => hasReply && last.at > (check.setAsideUpTo ?? 0);
  const watched = found.find((work) => isNew(work) || work.last.at > Date.now() - MAX_QUIET_MS);
  const saved = turns.findLast(({ endedAt = Infinity }) => endedAt < Date.now() - SAVE_DELAY_MS);
  // With nothing to look for, the starting point passes even recent turns. Otherwise every message would load them all.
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

/** Returns the ids of the threads that it created or updated. */
export async function importParallelWork(parts: Parts, threadId: string, found: TerminalWork[]) {
  const { importBranch, withImporter } = await import('./import-session.ts');
  const { sessionId: id = '', agent, cwd, title: ownTitle } = parts.engine.state(threadId).head;
  const title = `From the terminal: ${ownTitle}`;
  const threadIds: string[] = [];
  return withImporter(parts, agent, async (importer) => {
    for (const { after, last } of found) {
      const branchId = branchIdOf(parts, threadId, after);
      const session = { id, agent, cwd, title, updatedAt: last.at, threadId: branchId };
      const hasTurns = await importBranch(parts, importer, session, { since: after.endedAt, upTo: last.id }, threadId);
      const text = `What you did in the agent's terminal while it was also running here is in the thread "${title}" (${branchId.slice(0, 8)}).`;
      const notice = hasTurns ? { id: `set-aside-${branchId}`, text } : undefined;
      noteCheck(parts, threadId, { setAsideUpTo: last.at }, notice);
      if (hasTurns) threadIds.push(branchId);
    }
    return threadIds;
  });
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

/**
 * The id is derived from the turn, so that more work, or a retry after a crash, updates the same thread. If the user has
 * continued that thread, a new id is used.
 */
function branchIdOf({ engine, store }: Parts, threadId: string, after: TurnRecord): string {
  const id = derivedId(`${threadId}/${after.id}`, 4);
  const state = engine.find(id);
  if (!state) return id;
  const { all, imported } = turnCounts(store.db, id);
  return imported === all && !state.head.run && !state.head.sessionId && !state.queue.length ? id : randomUUID();
}
