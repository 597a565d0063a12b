// Imports what was done in the agent's own terminal, before the thread is shown or continued.
import type { AgentTerminal } from '../../agents/adapter.ts';
import { importFailed, messageOf } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { canRelease } from '../../thread/status.ts';
import { findParallelWork, importParallelWork } from './parallel-work.ts';
import type { Parts } from './parts.ts';

/** Does nothing while an import that the user asked for is writing to the thread. */
export function importInOrder(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  return parts.gate.inOrder(threadId, () => importTerminalWork(parts, threadId));
}

/** The gate calls this before an input. An import reads only past the thread's last turn, so a new turn would hide the work. */
export async function requireImported(parts: Parts, threadId: string): Promise<void> {
  const { problem } = await importTerminalWork(parts, threadId);
  if (problem) throw importFailed(problem);
}

/**
 * Whether the session has turns that the thread lacks. `changedAt`, the session's modification time, counts only if the
 * thread's last turn was imported, because the thread's own agent changes that time too.
 */
export async function isBehind(parts: Parts, threadId: string, changedAt = 0): Promise<boolean> {
  const { engine, store } = parts;
  const state = engine.state(threadId);
  const { sessionId: id, importedAt, agent, cwd, createdAt } = state.head;
  if (!id || !canRelease(state)) return false;
  const [last] = store.records.turns(threadId, 1).entries;
  const isImported = Boolean(last?.imported);
  if (isImported && (importedAt === 0 || changedAt > (importedAt ?? Infinity))) return true;
  const lastEnd = last?.endedAt ?? createdAt;
  const since = Math.max(importedAt ?? 0, lastEnd);
  // After a live turn, subagents are ignored: the thread's own may have kept writing after that turn ended.
  return hasNewEntries(parts, agent, { id, cwd, since, lastEnd, withSubagents: isImported });
}

export async function hasNewEntries(
  { agents }: Parts,
  agent: string,
  session: Parameters<AgentTerminal['hasNewEntries']>[0],
) {
  const { adapter, launch } = agents.find(agent) ?? {};
  // A missing session is no error here. The agent reports it when it starts.
  return Boolean(launch && (await adapter?.terminal?.hasNewEntries(session, launch.env).catch(() => false)));
}

async function importTerminalWork(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  if (parts.gate.isImporting(threadId)) return { turns: 0 };
  const found = await findParallelWork(parts, threadId);
  if (!found.length) return importNewTurns(parts, threadId);
  return importParallelWork(parts, threadId, found).then(
    async (asideIds) => ({ ...(await importNewTurns(parts, threadId)), asideIds }),
    failed,
  );
}

function failed(error: unknown): Output<'catchUp'> {
  const cause = messageOf(error).replace(/\.?$/, '.');
  return { turns: 0, problem: `What was done in the agent's terminal could not be imported: ${cause}` };
}

async function importNewTurns(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  const { engine, gate } = parts;
  if (gate.isImporting(threadId) || !(await isBehind(parts, threadId))) return { turns: 0 };
  const { importSession, withImporter } = await import('./import-session.ts');
  const state = engine.state(threadId);
  const { sessionId: id, agent, title, cwd, updatedAt } = state.head;
  // The thread may have changed during the check.
  if (!id || gate.isImporting(threadId) || !canRelease(state)) return { turns: 0 };
  const session = { id, agent, title, cwd, updatedAt, threadId };
  return withImporter(parts, agent, (importer) => importSession(parts, importer, session)).then(
    (outcome) => ({ turns: outcome.threadId === threadId ? outcome.turns : 0 }),
    failed,
  );
}
