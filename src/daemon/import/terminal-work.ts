// Finds the parts of a session that were not written by the thread's own agent process. It does no I/O.
import type { SessionEntry } from '../../agents/adapter.ts';
import type { TurnRecord } from '../../protocol/records.ts';

/** How far the time that an agent stores for a prompt may be from the time at which its turn was seen to start. */
const MAX_START_SKEW_MS = 10_000;

export interface TerminalWork {
  /** The thread's turn that it follows. */
  after: TurnRecord;
  /** Its newest entry. */
  last: SessionEntry;
  /** Agents also store notes of their own between turns, which get no reply. */
  hasReply: boolean;
}

/** The thread's live turns after which an ordinary import would miss terminal work, since it reads only past the last turn. */
export function exposedTurns(turns: TurnRecord[], sessionId: string, includesLast: boolean): TurnRecord[] {
  return turns.filter(({ imported, endedAt, checkpoint }, at) => {
    const next = turns[at + 1];
    const isOwn = !imported && endedAt !== undefined && (checkpoint?.sessionId ?? sessionId) === sessionId;
    return isOwn && (next ? !next.imported : includesLast);
  });
}

/** Returns the terminal work that follows each of the `exposed` turns, oldest first. */
export function terminalWorkIn(entries: SessionEntry[], turns: TurnRecord[], exposed: TurnRecord[]): TerminalWork[] {
  const promptOf = promptsOf(entries);
  const own = ownPrompts(entries, promptOf, turns);
  const workOf = new Map<SessionEntry | undefined, TerminalWork | undefined>();
  const found = new Map<TurnRecord, TerminalWork>();
  for (const entry of entries) {
    if (entry.role === 'prompt' && !own.has(entry)) {
      const after = turns.findLast(({ startedAt }) => startedAt <= entry.at);
      if (after && entry.at > (after.endedAt ?? Infinity) && exposed.includes(after)) {
        if (!found.has(after)) found.set(after, { after, last: entry, hasReply: false });
        workOf.set(entry, found.get(after));
      } else {
        // Work that began between turns can go on while the thread's own agent works.
        workOf.set(entry, workOf.get(promptOf.get(entry.parentId ?? '')));
      }
    }
    const work = workOf.get(promptOf.get(entry.id));
    if (work && (entry.role === 'reply' || !work.hasReply)) work.last = entry;
    if (work && entry.role === 'reply') work.hasReply = true;
  }
  return [...found.values()];
}

/** The prompt that each entry follows from, by the entry's id. */
function promptsOf(entries: SessionEntry[]): Map<string, SessionEntry | undefined> {
  const promptOf = new Map<string, SessionEntry | undefined>();
  for (const entry of entries)
    promptOf.set(entry.id, entry.role === 'prompt' ? entry : promptOf.get(entry.parentId ?? ''));
  return promptOf;
}

function ownPrompts(entries: SessionEntry[], promptOf: ReturnType<typeof promptsOf>, turns: TurnRecord[]) {
  const checkpoints = new Set(turns.flatMap(({ checkpoint }) => checkpoint?.at ?? []));
  const own = new Set(
    entries.flatMap(({ id, checkpoint = id }) => (checkpoints.has(checkpoint) && promptOf.get(id)) || []),
  );
  const prompts = entries.filter(({ role }) => role === 'prompt');
  for (const { startedAt, endedAt = Infinity } of turns) {
    let nearest: SessionEntry | undefined;
    // A running turn has no checkpoint yet, so its nearest prompt is taken. It is checked again after it ends.
    let skew = endedAt === Infinity ? Infinity : MAX_START_SKEW_MS;
    for (const prompt of prompts)
      if (prompt.at <= endedAt && Math.abs(prompt.at - startedAt) < skew)
        [nearest, skew] = [prompt, Math.abs(prompt.at - startedAt)];
    if (nearest) own.add(nearest);
  }
  return own;
}
