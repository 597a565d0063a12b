// Tells the processes that an agent has left running from those that are part of it.
import type { Connection } from '../agents/adapter.ts';
import { commandOf, type ProcessEntry, startedBy } from '../system/process-table.ts';

export interface AgentTraits extends Pick<NonNullable<Connection['keeping']>, 'isHelper'> {
  /** What the agent started before this, such as its MCP servers, is part of it. */
  toolsUsedSince: number;
}

/** `tree` has all the processes of one run. */
export async function anyLeftRunning(
  tree: ProcessEntry[],
  { toolsUsedSince, isHelper }: AgentTraits,
): Promise<boolean> {
  const pids = new Set(tree.map(({ pid }) => pid));
  const roots = new Set(tree.flatMap(({ pid, parent }) => (parent === process.pid ? pid : [])));
  for (const entry of tree) {
    if (roots.has(entry.pid)) continue;
    // An orphan has outlived the command or hook that started it.
    if (!pids.has(entry.parent)) return true;
    if (startedBy(entry) < toolsUsedSince) continue;
    if (!isHelper?.({ command: await commandOf(entry.pid), isInAgentsGroup: roots.has(entry.group) })) return true;
  }
  return false;
}
