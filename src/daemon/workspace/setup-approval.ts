// A repository's own setup command runs only while its text, and the scripts that it runs, are as the user approved them.
import path from 'node:path';
import { contentsOf } from '../../agents/folder-contents.ts';
import type { Finding } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Store } from '../../store/store.ts';
import type { Repository } from '../../workspace/repository.ts';
import { PROJECT_FILE, projectSetup } from '../../workspace/worktree.ts';
import { grantOf, type Named, review, withGrants } from '../trust/review.ts';

interface ApprovedSetup {
  command?: string;
  /** To be called on the new worktree, since its branch can hold other scripts than the repository's folder. */
  checkScripts?(root: string): void;
}

/** Giving the repository's own command approves it. */
export async function approvedSetup(
  store: Store,
  repository: Repository,
  given: Input<'createThread'>['setup'],
): Promise<ApprovedSetup> {
  if (given === false) return {};
  const own = await projectSetup(repository);
  if (!own || (given && given !== own)) return { command: given };
  const key = `setup:${repository.commonFolder}` as const;
  const scriptsKey = `setup-scripts:${repository.commonFolder}` as const;
  const file = path.join(repository.root, PROJECT_FILE);
  function refuse(changed: Finding[]): never {
    const names = changed.map(({ path }) => path).join(', ');
    const change = names && `What it runs has changed: ${names}. `;
    const message = `${file} asks to run this in each new worktree: ${own}\n${change}Give that as the setup command to approve it, or go without.`;
    throw new AfterturnError('setup_unapproved', message, [{ path: file, what: own as string }, ...changed]);
  }
  /** With their paths in the repository's folder, since a refused worktree is removed. */
  const scriptsIn = (root: string): Named[] =>
    contentsOf([{ path: path.join(root, PROJECT_FILE), what: '', value: own }], root)
      .slice(1)
      .map((script) => {
        const name = path.relative(root, script.path);
        return { ...script, name, path: path.join(repository.root, name) };
      });

  if (given) store.setMeta(key, own);
  else if (store.getMeta(key) !== own) refuse([]);
  function checkScripts(root: string): void {
    // Format 1 kept only the command's text.
    const grants = store.getMeta(scriptsKey) ?? scriptsIn(repository.root).map(grantOf);
    const scripts = scriptsIn(root);
    const changed = given ? [] : review(scripts, grants).filter(({ trusted }) => !trusted);
    if (changed.length) refuse(changed);
    store.setMeta(scriptsKey, withGrants(grants, scripts.map(grantOf)));
  }
  return { command: own, checkScripts };
}
