// Previews what a push would send and where, and pushes only if that preview still holds.
import { createHash } from 'node:crypto';
import { AfterturnError } from '../protocol/errors.ts';
import type { BranchState } from '../protocol/git.ts';
import { branchAt, positionOf } from './commit-preview.ts';
import { commitOf, lookUp, type Repository, remoteOf } from './repository.ts';
import { userGit } from './user-git.ts';

const MAX_LISTED_COMMITS = 20;

export async function branchState(repository: Repository): Promise<BranchState> {
  const position = await positionOf(repository);
  const branch = branchAt(position);
  const remote = await remoteOf(repository, branch);
  const [pushed, urls] = await Promise.all([
    branch && remote && commitOf(repository, `refs/remotes/${remote}/${branch}`),
    remote && lookUp(repository, 'remote', 'get-url', '--push', '--all', '--', remote),
  ]);
  // A commit that only another remote has still counts as unpushed.
  const range = [position.head, '--not', pushed || (remote ? `--remotes=${remote}` : '--remotes'), '--'];
  const [unpushed, log = ''] = await Promise.all([
    lookUp(repository, 'rev-list', '--count', ...range),
    lookUp(repository, 'rev-list', '--oneline', '--no-abbrev-commit', `--max-count=${MAX_LISTED_COMMITS}`, ...range),
  ]);
  const commits = Array.from(log.matchAll(/^(\w+) ?([^\n]*)/gm), ([, id = '', subject = '']) => ({ id, subject }));
  const previewId = createHash('sha1')
    .update(JSON.stringify([position.head, branch, remote, urls]))
    .digest('hex');
  // Credentials are removed from the URL, because it may contain a token.
  const url = urls?.replace(/(?<=https?:\/\/)[^/\n]*@/g, '').replaceAll('\n', ', ');
  return {
    root: repository.root,
    branch,
    remote,
    url,
    isPushed: !!pushed,
    unpushed: Number(unpushed),
    commits,
    previewId,
  };
}

/** Returns the branch's state, or throws if it is no longer the state that the preview showed. */
export async function shownState(repository: Repository, previewId?: string): Promise<BranchState> {
  const state = await branchState(repository);
  if (!previewId || state.previewId.startsWith(previewId)) return state;
  const { branch = 'no branch', remote = 'no remote', commits } = state;
  const latest = commits[0] ? `, up to "${commits[0].subject}",` : '';
  const now = `It would now send ${branch}${latest} to ${remote}.`;
  throw new AfterturnError(
    'files_changed',
    `The branch, its commits or its remote changed since the push was shown. ${now} Nothing was pushed. Look again, then push.`,
  );
}

/** Pushes to the remote branch of the same name, never by force and without tags. With `commit`, it pushes no later one. */
export async function push(
  repository: Repository,
  { branch, remote }: Pick<BranchState, 'branch' | 'remote'>,
  commit?: string,
) {
  if (!branch) throw new AfterturnError('git_failed', 'No branch is checked out. Make one with `git switch -c NAME`.');
  if (!remote) throw new AfterturnError('git_failed', 'The repository has no remote. Add one with `git remote add`.');
  const tracks = await lookUp(repository, 'config', '--get', `branch.${branch}.merge`);
  const ref = `refs/heads/${branch}`;
  const flags = ['--quiet', '--no-follow-tags', ...(tracks || commit ? [] : ['--set-upstream'])];
  await userGit(repository, ['push', ...flags, '--', remote, `${commit ?? ref}:${ref}`]);
  return { remote, branch };
}
