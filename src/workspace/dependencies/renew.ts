// Brings a worktree's `node_modules` up to date after what it needs has changed.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { departure } from './agreement.ts';
import { cloneRoot, type Job, obstacleTo } from './clone.ts';
import { installCommand, isUnlocked, MANIFEST, NODE_MODULES, type PackageRoot, packageRoots } from './packages.ts';
import { readTree } from './tree.ts';

/**
 * Looks at the roots that `changed` affects. A tree is replaced only if it `isClone` and the project has what is locked.
 * It runs no install script, so `stale` has the command for the rest.
 */
export async function renewDependencies(job: Job, changed: string[], isClone: boolean) {
  const { project, worktree, cwd, signal } = job;
  const stale: { root: PackageRoot; reason: string }[] = [];
  let hasCloned = false;
  for (const root of await packageRoots(worktree, project, cwd)) {
    if (!sourcesOf(root).some((file) => changed.includes(file))) continue;
    // A clone is missing if a crash has cut its renewal short.
    if (!isClone && !existsSync(path.join(worktree, root.folder, NODE_MODULES))) continue;
    const problem = await departureIn(worktree, root, signal);
    if (!problem) continue;
    const canClone = isClone && !(await obstacleTo(job, root)) && !(await departureIn(project, root, signal));
    if (canClone)
      for (const member of root.members)
        await fs.rm(path.join(worktree, member, NODE_MODULES), { recursive: true, force: true, maxRetries: 3 });
    const reason = canClone ? await cloneRoot(job, root) : `node_modules does not match ${root.name}: ${problem}.`;
    if (reason) stale.push({ root, reason });
    else hasCloned = true;
  }
  const install = installCommand(stale.map(({ root }) => root));
  return { hasCloned, stale: stale[0] && { install, reason: stale[0].reason } };
}

/** The files that a tree can be compared with. */
function sourcesOf(root: PackageRoot): string[] {
  if (isUnlocked(root)) return root.members.map((member) => path.posix.join(member, MANIFEST));
  return root.manager && root.name !== 'bun.lockb' ? [path.posix.join(root.folder, root.name)] : [];
}

async function departureIn(checkout: string, root: PackageRoot, signal: AbortSignal): Promise<string | undefined> {
  return departure(checkout, root, await readTree(checkout, root.members, signal));
}
