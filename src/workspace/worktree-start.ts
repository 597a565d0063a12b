// Works out where a new worktree starts: on a new branch, on an existing one, or on a pull request.
import { AfterturnError } from '../protocol/errors.ts';
import { git, linesOf } from './git.ts';
import { checkoutOf, findBase } from './merge/base.ts';
import { commitOf, currentBranch, lookUp, type Repository, remotesOf } from './repository.ts';

const FETCH_TIMEOUT_MS = 5 * 60_000;
const PULL_REQUEST_URL = /^https?:\/\/([^/]+)\/(.+?)(?:\/-)?\/(?:pulls?|merge_requests)\/(\d+)(?:[/?#].*)?$/;

export interface Start {
  commit: string;
  /** The branch to check out. Without it, the worktree gets a new branch of its own. */
  branch?: string;
  /** If `branch` is only on a remote so far, that remote's branch, such as `origin/fix`. */
  upstream?: string;
  base?: string;
  /** For the name of a new branch. */
  label?: string;
  /** The commit comes from a fork, so nobody with write access to the project has vouched for it. */
  isFromFork?: boolean;
  notice?: string;
}

const invalid = (message: string) => new AfterturnError('invalid_input', message);

/** `connect` is called before git contacts a remote, and throws if it may not. */
export async function startOnBranch(
  repository: Repository,
  name: string,
  connect: () => Promise<void>,
): Promise<Start> {
  const remotes = await remotesOf(repository);
  const named = remotes.find((remote) => name.startsWith(`${remote}/`));
  const isLocal = await commitOf(repository, `refs/heads/${name}`);
  const branch = named && !isLocal ? name.slice(named.length + 1) : name;
  const isValid = await git(['check-ref-format', `refs/heads/${branch}`], { cwd: repository.root }).catch(() => null);
  if (!isValid || branch === 'HEAD' || branch.startsWith('-')) throw invalid(`"${name}" is not the name of a branch.`);
  const base = await mainBranch(repository);
  if (isLocal) return onLocalBranch(repository, branch, isLocal, base);

  await connect();
  let failure: unknown;
  for (const remote of named ? [named] : originFirst(remotes)) {
    const upstream = `${remote}/${branch}`;
    // Without a network, what was fetched earlier is used.
    await fetch(repository, remote, `+refs/heads/${branch}:refs/remotes/${upstream}`).catch((error: Error) => {
      if (!error.message.includes("couldn't find remote ref")) failure ??= error;
    });
    const commit = await commitOf(repository, `refs/remotes/${upstream}`);
    if (commit) return onRemoteBranch(repository, { branch, upstream, commit, base });
  }
  throw failure ?? invalid(`There is no branch "${name}", here or on a remote. Check its name.`);
}

async function onLocalBranch(repository: Repository, branch: string, commit: string, base?: string): Promise<Start> {
  const elsewhere = await checkoutOf(repository, { name: branch, ref: `refs/heads/${branch}`, tip: commit });
  if (!elsewhere) return { commit, branch, base: base === branch ? undefined : base };
  const notice = `${branch} is checked out in ${elsewhere}, so this thread has a new branch that starts at its last commit.`;
  return { commit, base: branch, label: branch, notice };
}

async function onRemoteBranch(repository: Repository, start: Start & { branch: string }): Promise<Start> {
  const { commit, branch, base } = start;
  const local = await commitOf(repository, `refs/heads/${branch}`);
  if (!local) return start;
  if (local === commit) return { ...(await onLocalBranch(repository, branch, commit, base)), base };
  const notice = `Your own ${branch} is at another commit, so this thread has a new branch that starts at ${start.upstream}.`;
  return { commit, base, label: branch, notice };
}

/** `given` is a number, or the address of a pull request or a merge request. */
export async function startOnPullRequest(repository: Repository, given: string): Promise<Start> {
  const [, host, project, number = given.match(/^[#!]?(\d+)$/)?.[1]] = given.match(PULL_REQUEST_URL) ?? [];
  if (!number) throw invalid(`"${given}" is not a pull request. Give its number or its address.`);
  const remote = await remoteFor(repository, project && `${host}/${project}`);
  const refs = [`refs/pull/${number}/head`, `refs/merge-requests/${number}/head`];
  const list = ['ls-remote', '--symref', '--', remote, 'HEAD', 'refs/heads/*', ...refs];
  const listed = (await linesOf(git(list, remoteOptions(repository)))).map((line) => line.split('\t'));
  const [commit, ref] = listed.find(([, name = '']) => refs.includes(name)) ?? [];
  if (!commit || !ref) throw invalid(`${remote} has no pull request ${number}. Check the number, or give its address.`);

  const main = listed.find(([target]) => target?.startsWith('ref: '))?.[0]?.replace('ref: refs/heads/', '');
  const branches = listed.flatMap(([id, name]) => (id === commit && name?.match(/^refs\/heads\/(.+)/)?.[1]) || []);
  // Git does not say which branch a pull request is from, but only one of the project's own has the same last commit.
  const [branch, another] = branches.filter((name) => name !== main);
  const tracked = [main, branch].flatMap((name) => (name ? `+refs/heads/${name}:refs/remotes/${remote}/${name}` : []));
  await fetch(repository, remote, ref, ...tracked);
  if (!(await commitOf(repository, commit))) throw invalid(`Pull request ${number} has just changed. Try again.`);
  const base = main ? `${remote}/${main}` : await mainBranch(repository);
  if (!branch || another) return { commit, base, label: `pr ${number}`, isFromFork: !branches.length };
  return onRemoteBranch(repository, { commit, branch, upstream: `${remote}/${branch}`, base });
}

/** In a clone of a fork, pull requests belong to the remote that is called `upstream` by convention. */
async function remoteFor(repository: Repository, project?: string): Promise<string> {
  const remotes = originFirst(await remotesOf(repository));
  if (!project) {
    const remote = remotes.includes('upstream') ? 'upstream' : remotes[0];
    if (remote) return remote;
    throw invalid('The repository has no remote to fetch a pull request from. Add one with `git remote add`.');
  }
  // The host is not compared, because an address for SSH often has an alias in its place.
  const wanted = project.replace(/^[^/]+\//, '').toLowerCase();
  for (const remote of remotes) {
    const url = (await lookUp(repository, 'config', '--get', `remote.${remote}.url`)) ?? '';
    const name = url.toLowerCase().replace(/(\.git)?\/?$/, '');
    if (name.endsWith(`/${wanted}`) || name.endsWith(`:${wanted}`)) return remote;
  }
  throw invalid(`No remote of ${repository.root} is ${project}. Start from a clone of it, or add it as a remote.`);
}

const originFirst = (remotes: string[]) =>
  remotes.toSorted((one, other) => Number(other === 'origin') - Number(one === 'origin'));

const remoteOptions = ({ root }: Repository) => ({ cwd: root, timeoutMs: FETCH_TIMEOUT_MS, env: { LC_ALL: 'C' } });

function fetch(repository: Repository, remote: string, ...refspecs: string[]): Promise<Buffer> {
  const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-prune', '--refmap='];
  return git(['fetch', ...flags, '--', remote, ...refspecs], remoteOptions(repository));
}

/** The branch that other branches are most likely merged into. */
export async function mainBranch(repository: Repository): Promise<string | undefined> {
  const remote = await lookUp(repository, 'symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD');
  for (const name of [remote?.replace(/^origin\//, ''), remote, 'main', 'master'])
    if (name && (await findBase(repository, name))) return name;
  return currentBranch(repository);
}
