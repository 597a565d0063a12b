// Trust covers only what the user was shown of one folder. A new clone inside a trusted folder is not trusted.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, rootOf } from '../../agents/folder-contents.ts';
import type { Finding, Found } from '../../protocol/agents.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Grant, Store } from '../../store/store.ts';
import { isInside } from '../../system/paths.ts';
import { quoted } from '../../system/shell.ts';
import type { Head } from '../../thread/state.ts';
import type { Agent, Agents } from '../agents/agents.ts';
import { existingFolder, requireFolder } from '../folders/folders.ts';
import { grantOf, type Named, review, withGrants } from './review.ts';

const MAX_NAMED_FINDINGS = 8;

export type Trust = Output<'getTrust'>;

export const foundBy = ({ adapter, launch, stateFolder }: Agent, cwd: string): Found[] =>
  adapter.inspectFolder(cwd, launch, stateFolder);

export function trustOf(store: Store, agent: Agent, folder: string): Trust {
  const cwd = existingFolder(folder);
  return trustIn(store, cwd, foundBy(agent, cwd));
}

export function trustIn(store: Store, cwd: string, found: Found[]): Trust {
  const findings = found.length ? review(namedContents(store, cwd, found), grantsOf(store, cwd)) : [];
  return { cwd, trusted: findings.every(({ trusted }) => trusted), findings };
}

/** `shown` has the digests that the user saw. Anything that has appeared or changed since then stays untrusted. */
export function grantTrust(store: Store, cwd: string, found: Found[], shown?: string[]): void {
  const wanted = shown && new Set(shown);
  const present = namedContents(store, cwd, found).map(grantOf);
  const granted = present.filter(({ digest }) => wanted?.has(digest) ?? true);
  store.setMeta(trustKey(store, cwd), withGrants(grantsOf(store, cwd) ?? [], granted));
}

/** A worktree shares the trust of the folder that it was made from. */
export function trustKey(store: Store, cwd: string) {
  return `trusted:${projectOf(store, cwd)}` as const;
}

const projectOf = (store: Store, cwd: string) => store.getMeta(`worktree:${cwd}`) ?? cwd;

function grantsOf(store: Store, cwd: string): Grant[] | undefined {
  const grants = store.getMeta(trustKey(store, cwd));
  return grants === true ? undefined : grants;
}

export function namedContents(store: Store, cwd: string, found: Found[]): Named[] {
  const checkouts = [cwd, projectOf(store, cwd)].map((folder) => ({ folder, root: rootOf(folder) }));
  return contentsOf(found, cwd).map((content) => {
    const checkout = checkouts.find(({ root }) => isInside(root, content.path));
    return { ...content, name: checkout ? path.relative(checkout.folder, content.path) : content.path };
  });
}

/** Runs before every start and every message, because a running agent can load changed files. Returns the real path. */
export function requireTrust(store: Store, agent: Agent, folder: string): string {
  return refuseUntrusted(trustOf(store, agent, folder), 'as soon as an agent works there');
}

/** Why the agent may not start in the thread's folder now. */
export function startBlocker(store: Store, agents: Agents, head: Head, agent: string): AfterturnError | undefined {
  try {
    // Trust comes first, because the rules let a running turn go on when only the folder is missing.
    if (existsSync(head.cwd)) requireTrust(store, agents.get(agent), head.cwd);
    requireFolder(head);
    return undefined;
  } catch (error) {
    return error instanceof AfterturnError ? error : new AfterturnError('internal', messageOf(error));
  }
}

export function refuseUntrusted({ cwd, trusted, findings }: Trust, when: string): string {
  if (trusted) return cwd;
  const open = findings.filter((finding) => !finding.trusted);
  const state = open.some(({ change }) => change) ? 'has changed since you trusted it, and can' : 'can';
  const next = `If you trust it, run \`afterturn trust ${quoted(cwd)}\`.`;
  throw new AfterturnError('folder_untrusted', `${cwd} ${state} run code ${when}: ${listed(open)}. ${next}`, open);
}

function listed(findings: Finding[]): string {
  const names = [...new Set(findings.map(({ path, what }) => `${what} in ${path}`))];
  const more = names.length - MAX_NAMED_FINDINGS;
  return names.slice(0, MAX_NAMED_FINDINGS).join('; ') + (more > 0 ? `; and ${more} more` : '');
}
