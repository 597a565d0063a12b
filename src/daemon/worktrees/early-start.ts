// Starts the agent while its first message waits for the worktree, so that the two waits overlap.
import { lstatSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { isPreparing } from '../../thread/checkout.ts';
import { isBusy } from '../../thread/status.ts';
import type { Agents } from '../agents/agents.ts';
import type { Core, Entry } from '../core/feature.ts';
import { foundBy } from '../trust/trust.ts';

/** Agents read their settings and instructions from such files and folders when they start. */
const READ_AT_START = /^\.(?!git$|env|venv$|husky$|yarn$)|\.(md|jsonc?|toml)$/;

export function startAgentEarly({ gate, agents }: Core & { agents: Agents }, { before, state }: Entry): void {
  const { id, run, worktree, agent, cwd } = state.head;
  if (run || !isPreparing(worktree) || !isBusy(state) || !before || isBusy(before)) return;
  // A project's own hooks and MCP servers may need the dependencies. Any error comes again when the message is sent.
  Promise.resolve()
    .then(() => (foundBy(agents.get(agent), cwd).length ? undefined : gate.submit(id, { type: 'warm' })))
    .catch(() => {});
}

/** Changes if a setup command writes something that an agent which is already running would have missed. */
export function agentFilesStamp(root: string): string {
  const stampsIn = (folder: string, names: string[], depth: number): unknown[] =>
    names.map((name) => {
      const file = path.join(folder, name);
      const stats = lstatSync(file);
      return [name, stats.mtimeMs, depth && stats.isDirectory() && stampsIn(file, readdirSync(file), depth - 1)];
    });
  try {
    const names = readdirSync(root).filter((name) => READ_AT_START.test(name));
    return JSON.stringify(stampsIn(root, names, 1));
  } catch {
    return '';
  }
}
