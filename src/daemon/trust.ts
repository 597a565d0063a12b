import type { Finding } from '../protocol/agents.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import type { Output } from '../protocol/outputs.ts';
import type { Store } from '../store/store.ts';
import type { Agent } from './agents.ts';
import { existingFolder } from './folders.ts';

/** Trust is for one folder, not for those below it: a fresh clone inside a trusted folder is still a stranger's. */
export function trustOf(store: Store, { adapter, launch, stateFolder }: Agent, folder: string): Output<'getTrust'> {
  const cwd = existingFolder(folder);
  const findings = adapter.inspectFolder(cwd, launch, stateFolder);
  return { cwd, trusted: findings.length === 0 || isTrusted(store, cwd), findings };
}

/** A worktree shares the trust of the folder that it was made from. */
export function trustKey(store: Store, cwd: string) {
  return `trusted:${store.getMeta(`worktree:${cwd}`) ?? cwd}` as const;
}

export function isTrusted(store: Store, cwd: string): boolean {
  return store.getMeta(trustKey(store, cwd)) === true;
}

/** Asked before every start of an agent, since a checkout can gain hooks at any time. Returns the folder's real path. */
export function requireTrust(store: Store, agent: Agent, folder: string): string {
  const { cwd, trusted, findings } = trustOf(store, agent, folder);
  if (trusted) return cwd;
  throw untrusted(cwd, 'as soon as an agent starts there', findings);
}

/** The same for a start that no user asked for, and so nobody can be refused. */
export function whyNotTrusted(store: Store, agent: () => Agent, folder: string): string | undefined {
  try {
    requireTrust(store, agent(), folder);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function untrusted(cwd: string, when: string, findings: Finding[]): AfterturnError {
  const found = findings.map(({ path, what }) => `${what} in ${path}`).join('; ');
  const message = `${cwd} can run code ${when}: ${found}. If you trust it, run \`afterturn trust\` in it.`;
  return new AfterturnError('folder_untrusted', message, findings);
}
