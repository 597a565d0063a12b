// A thread takes in what was done in its agent's own terminal, before it is shown or goes on.
import type { OwnTerminal } from '../../agents/adapter.ts';
import { messageOf, notCaughtUp } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { statusOf } from '../../thread/status.ts';
import type { Parts } from './parts.ts';
import { findTerminalWork, setAside } from './set-aside.ts';

/** How long an importer may be silent while a message waits for it. */
const PATIENCE_MS = 60_000;

/** Does nothing while an import that the user asked for is writing to the thread. */
export function catchUp(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  return parts.gate.inOrder(threadId, () => bringIn(parts, threadId));
}

/** A step of the gate. A later import reads only what follows the thread's last turn, so nothing may get ahead of it. */
export async function requireImported(parts: Parts, threadId: string): Promise<void> {
  const { problem } = await bringIn(parts, threadId);
  if (problem) throw notCaughtUp(problem);
}

/** `changedAt` is the session's own time of change, which says something only where no process of ours has written since. */
export async function isBehind(parts: Parts, threadId: string, changedAt = 0): Promise<boolean> {
  const { engine, store } = parts;
  const state = engine.state(threadId);
  const { sessionId: id, importedAt, agent, cwd, createdAt } = state.head;
  if (!id || statusOf(state) !== 'idle') return false;
  const [last] = store.records.turns(threadId, 1).entries;
  const isImported = Boolean(last?.imported);
  if (isImported && (importedAt === 0 || changedAt > (importedAt ?? Infinity))) return true;
  const lastEnd = last?.endedAt ?? createdAt;
  const since = Math.max(importedAt ?? 0, lastEnd);
  // The thread's own subagents can outlast its last turn, and work elsewhere begins with a message to the root agent.
  return hasGoneOn(parts, agent, { id, cwd, since, lastEnd, withSubagents: isImported });
}

export async function hasGoneOn({ agents }: Parts, agent: string, session: Parameters<OwnTerminal['hasGoneOn']>[0]) {
  const { adapter, launch } = agents.find(agent) ?? {};
  // A session that cannot be found is the agent's to complain of, when it starts.
  return Boolean(launch && (await adapter?.terminal?.hasGoneOn(session, launch.env).catch(() => false)));
}

async function bringIn(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  if (parts.gate.isImporting(threadId)) return { turns: 0 };
  const found = await findTerminalWork(parts, threadId);
  if (!found.length) return takeIn(parts, threadId);
  return setAside(parts, threadId, found, PATIENCE_MS).then(
    async (asideIds) => ({ ...(await takeIn(parts, threadId)), asideIds }),
    failed,
  );
}

function failed(error: unknown): Output<'catchUp'> {
  const cause = messageOf(error).replace(/\.?$/, '.');
  return { turns: 0, problem: `What was done in the agent's terminal could not be brought in: ${cause}` };
}

async function takeIn(parts: Parts, threadId: string): Promise<Output<'catchUp'>> {
  const { engine, gate, agents, paths } = parts;
  if (gate.isImporting(threadId) || !(await isBehind(parts, threadId))) return { turns: 0 };
  const [{ importSession }, { ImporterProcess }] = await Promise.all([
    import('./import-session.ts'),
    import('./importer-process.ts'),
  ]);
  const state = engine.state(threadId);
  const { sessionId: id, agent, title, cwd, updatedAt } = state.head;
  // It can have changed during the check.
  if (!id || gate.isImporting(threadId) || statusOf(state) !== 'idle') return { turns: 0 };
  let importer: InstanceType<typeof ImporterProcess> | undefined;
  try {
    importer = new ImporterProcess(agents.get(agent).launch, paths, PATIENCE_MS);
    const outcome = await importSession(parts, importer, { id, agent, title, cwd, updatedAt, threadId });
    return { turns: outcome.threadId === threadId ? outcome.turns : 0 };
  } catch (error) {
    return failed(error);
  } finally {
    // The agent that it started must be gone before the thread's own opens the session.
    await importer?.close();
  }
}
