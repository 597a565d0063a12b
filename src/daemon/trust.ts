import { AfterturnError } from '../protocol/errors.ts';
import type { Output } from '../protocol/outputs.ts';
import type { Store } from '../store/store.ts';
import type { Agent } from './agents.ts';
import { existingFolder } from './folders.ts';

/** Trust is for one folder, not for those below it: a fresh clone inside a trusted folder is still a stranger's. */
export function trustOf(store: Store, { adapter, launch, stateFolder }: Agent, folder: string): Output<'getTrust'> {
  const cwd = existingFolder(folder);
  const findings = adapter.inspectFolder(cwd, launch, stateFolder);
  return { cwd, trusted: findings.length === 0 || store.getMeta(`trusted:${cwd}`) === true, findings };
}

/** Asked before every start of an agent, since a checkout can gain hooks at any time. Returns the folder's real path. */
export function requireTrust(store: Store, agent: Agent, folder: string): string {
  const { cwd, trusted, findings } = trustOf(store, agent, folder);
  if (trusted) return cwd;
  const found = findings.map(({ path, what }) => `${what} in ${path}`).join('; ');
  const message = `${cwd} can run code as soon as an agent starts there: ${found}. If you trust it, run \`afterturn trust\` in it.`;
  throw new AfterturnError('folder_untrusted', message, findings);
}
