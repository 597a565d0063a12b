import type { Found } from '../../protocol/agents.ts';
import type { Grant, Store } from '../../store/store.ts';
import { refuseDuringMerge } from '../../thread/merge.ts';
import type { Head } from '../../thread/state.ts';
import { type Occasion, programsOf } from '../../workspace/findings.ts';
import { findRepository, type Repository } from '../../workspace/repository.ts';
import type { Agents } from '../agents/agents.ts';
import type { Core } from '../core/feature.ts';
import { requireFolder } from '../folders/folders.ts';
import { grantOf } from './review.ts';
import { foundBy, namedContents, refuseUntrusted, trustIn } from './trust.ts';

type Parts = Core & { agents: Agents };

/** Call this before a git command that would run programs from the repository's own config or hooks. */
export async function requireGitTrust(store: Store, repository: Repository, cwd: string, at: Occasion) {
  refuseUntrusted(trustIn(store, cwd, await programsOf(repository, at)), 'when git works there');
}

/** The thread's repository, if git may run its programs and no merge is changing its branch. */
export async function trustedRepository(store: Store, head: Head, at: Occasion): Promise<Repository> {
  refuseDuringMerge(head.merge);
  const cwd = requireFolder(head);
  const repository = await findRepository({ cwd });
  await requireGitTrust(store, repository, cwd, at);
  return repository;
}

/** Finds everything in the folder that any agent, or git, would run. */
export async function foundByAll(agents: Agents, cwd: string): Promise<Found[]> {
  const repository = await findRepository({ cwd }).catch(() => undefined);
  return [
    ...agents.list().flatMap(({ name }) => foundBy(agents.get(name), cwd)),
    ...(repository ? await programsOf(repository, 'push') : []),
  ];
}

/** Format 1 stored only that a folder was trusted. That becomes trust in what it and its worktrees hold now. */
export async function upgradeTrust({ store, agents, log }: Parts): Promise<void> {
  const keysOf = (prefix: string, value: unknown) =>
    store.db
      .all<{ key: string }>('SELECT key FROM meta WHERE key GLOB ? AND json = ?', `${prefix}*`, JSON.stringify(value))
      .map(({ key }) => key.slice(prefix.length));
  for (const project of keysOf('trusted:', true)) {
    const grants = new Map<string, Grant>();
    for (const cwd of [...keysOf('worktree:', project), project]) {
      try {
        for (const grant of namedContents(store, cwd, await foundByAll(agents, cwd)).map(grantOf))
          grants.set(grant.digest, grant);
      } catch (error) {
        log(`cannot carry over the trust in ${cwd}`, error);
      }
    }
    store.setMeta(`trusted:${project}`, [...grants.values()]);
  }
}
