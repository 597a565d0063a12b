// Finds the programs that git would run because of a repository's own config and hooks. The search runs none of them.
import { constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Found } from '../protocol/agents.ts';
import { SUBMODULE } from '../protocol/git-objects.ts';
import { isInside } from '../system/paths.ts';
import { git, shownPath, splitNul, textOf } from './git.ts';
import type { RunOptions } from './program.ts';
import { currentBranch, lookUp, mayAccess, type Repository, remoteOf } from './repository.ts';

/** The git operation to check. Each one can also run all the programs of the ones before it. */
export type Occasion = 'checkout' | 'commit' | 'merge' | 'push';

/**
 * The settings that can run a program at checkout. A conditional include counts, because it can add a filter that
 * applies only in the new worktree.
 */
const AT_CHECKOUT = /^((filter|lfs\.extension)\..+\.(clean|smudge|process)|(lfs\.customtransfer|includeif)\..+\.path)$/;
/** In a partial clone, a checkout fetches missing objects, so it can also run the programs that connect to a remote. */
const PARTIAL_CLONE = /^(extensions\.partialclone|remote\..+\.(promisor|partialclonefilter))$/;
const PROGRAMS =
  /^(core\.(fsmonitor|hookspath|sshcommand|gitproxy|askpass|alternaterefscommand)|credential\.(.+\.)?helper|gpg\.(.+\.)?(program|defaultkeycommand)|remote\..+\.(receivepack|uploadpack|vcs)|protocol\.(.+\.)?allow|(hook|trailer)\..+\.(command|cmd)|diff\..+\.textconv|gc\.recentobjectshook)$/;
const AT_MERGE = /^merge\..+\.driver$/;
/** These settings extend a push to submodules, which have hooks and remotes of their own. */
const AT_PUSH = /^(push\.recursesubmodules|submodule\.recurse|receive\.denycurrentbranch)$/;
/** The suffixes that git tries on a remote's path when it looks for the repository. */
const SUFFIXES = ['/.git', '', '.git/.git', '.git'];

export async function programsOf(repository: Repository, at: Occasion): Promise<Found[]> {
  const { root, commonFolder } = repository;
  const configured = await configuredIn({ cwd: root }, path.join(commonFolder, 'config'), at);
  if (at === 'checkout') return configured;
  const atRemotes = at === 'push' ? await inLocalRemotes(repository) : [];
  return [...configured, ...(await inSubmodules(root)), ...(await hooksOf(repository)), ...atRemotes];
}

async function configuredIn(options: RunOptions, file: string, at: Occasion): Promise<Found[]> {
  const fields = splitNul(await git(['config', '-z', '--list', '--show-scope'], options)).map(shownPath);
  const own = fields.flatMap((entry, index) => {
    const [key = '', ...value] = entry.split('\n');
    return index % 2 && ['local', 'worktree'].includes(fields[index - 1] ?? '') ? { key, value: value.join('\n') } : [];
  });
  const mayConnect = at !== 'checkout' || own.some(({ key }) => PARTIAL_CLONE.test(key));
  return own
    .filter(
      ({ key }) =>
        AT_CHECKOUT.test(key) ||
        (mayConnect && PROGRAMS.test(key)) ||
        ((at === 'merge' || at === 'push') && AT_MERGE.test(key)) ||
        (at === 'push' && AT_PUSH.test(key)),
    )
    .map(({ key, value }) => ({
      path: file,
      what: `git's ${key} = ${value}`,
      value: { [key]: value.replace(/^!/, '') },
    }));
}

/**
 * Lists the repository's hooks. `core.hooksPath` can point into the checkout, where any branch can change them. Hooks
 * outside the repository are the user's own and need no trust.
 */
async function hooksOf(repository: Repository): Promise<Found[]> {
  const { root, commonFolder } = repository;
  const args = ['config', '-z', '--show-scope', '--type=path', '--get-all', 'core.hooksPath'];
  const fields = splitNul(await git(args, { cwd: root, allow: [1] })).map(shownPath);
  // The value in the scope `command` is the one that our `git` function passes to disable hooks, so it is skipped.
  const moved = fields.findLast((_, index) => index % 2 && fields[index - 1] !== 'command');
  const hooks = path.resolve(root, moved ?? '');
  const own = hooksIn(path.join(commonFolder, 'hooks'));
  if (!moved || (path.isAbsolute(moved) && ![root, path.dirname(commonFolder)].some((top) => isInside(top, hooks))))
    return own;
  // Husky's hooks in `_` run those of the same name one folder up, executable or not.
  const husky = path.basename(hooks) === '_' ? hooksIn(path.dirname(hooks), constants.R_OK) : [];
  return [...own, ...hooksIn(hooks), ...husky];
}

function hooksIn(hooks: string, mode = constants.X_OK): Found[] {
  const isFolder = (file: string) => mayAccess(file, constants.R_OK) && statSync(file).isDirectory();
  return (isFolder(hooks) ? readdirSync(hooks) : [])
    .filter(
      (name) => !name.includes('.') && mayAccess(path.join(hooks, name), mode) && !isFolder(path.join(hooks, name)),
    )
    .map((name) => ({ path: path.join(hooks, name), what: 'a git hook' }));
}

/** Adding and committing run `git status` in each submodule, under its own config. */
async function inSubmodules(root: string): Promise<Found[]> {
  const findings: Found[] = [];
  for (const entry of splitNul(await git(['ls-files', '-z', '--stage'], { cwd: root }))) {
    if (!entry.startsWith(SUBMODULE)) continue;
    const folder = path.join(root, shownPath(entry.slice(entry.indexOf('\t') + 1)));
    const marker = path.join(folder, '.git');
    const cwd = existsSync(marker) ? realpathSync.native(folder) : undefined;
    if (cwd?.startsWith(path.join(root, path.sep)))
      findings.push(...(await configuredIn({ cwd }, marker, 'commit')), ...(await inSubmodules(cwd)));
  }
  return findings;
}

/** A push to a local folder runs its hooks on this machine, and a downloaded archive can hold such a folder. */
async function inLocalRemotes(repository: Repository): Promise<Found[]> {
  const { root, commonFolder } = repository;
  const remote = await remoteOf(repository, await currentBranch(repository));
  const urls = (remote && (await lookUp(repository, 'remote', 'get-url', '--push', '--all', '--', remote))) ?? '';
  const findings: Found[] = [];
  for (const url of urls.split('\n')) {
    const folder = url.replace(/^file:\/\/(?=\/)/, '').replace(/(?<=.)\/+$/, '');
    // Git expands or decodes such URLs, so it might use a different folder from the one that we would inspect.
    if (/^(file:|~)/.test(folder) || (isLocal(folder) && /[%[]/.test(folder)))
      findings.push({ path: path.join(commonFolder, 'config'), what: `the hooks of the remote ${url}`, value: url });
    else if (isLocal(folder))
      for (const suffix of SUFFIXES) findings.push(...(await inGitFolder(root, folder + suffix)));
  }
  return findings;
}

/** Tells a local path from `host:path` by the same rule as git. */
const isLocal = (url: string) => path.isAbsolute(url) || /^[^:]+(\/|$)/.test(url);

async function inGitFolder(cwd: string, folder: string): Promise<Found[]> {
  const options = { cwd, env: { GIT_DIR: folder } };
  const common = await textOf(git(['rev-parse', '--git-common-dir'], { ...options, allow: [128] }));
  if (!common) return [];
  const commonFolder = path.isAbsolute(common) ? common : `${cwd}/${common}`;
  const real = realpathSync.native(commonFolder);
  return [...(await configuredIn(options, path.join(real, 'config'), 'push')), ...hooksIn(path.join(real, 'hooks'))];
}
