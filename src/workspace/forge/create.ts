// Opens a pull request.
import { AfterturnError } from '../../protocol/errors.ts';
import type { BranchState } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import { commitOf, lookUp, type Repository, remotesOf } from '../repository.ts';
import { type Api, runTool } from './api.ts';
import type { Project } from './forge.ts';
import { projectEndpoint } from './gitlab.ts';
import { type Projects, projectsOf } from './projects.ts';

/** Opens the pull request for a branch that has been pushed, and returns its URL. */
type Open = (wishes: Input<'createPullRequest'>) => Promise<string>;

/** Returns the remote's name for the branch that a worktree started from, such as `main` for `upstream/main`. */
export async function baseFrom(repository: Repository, started?: string): Promise<string | undefined> {
  if (!started) return undefined;
  const remotes = await remotesOf(repository);
  const prefix = remotes.find((remote) => started.startsWith(`${remote}/`));
  const name = prefix ? started.slice(prefix.length + 1) : started;
  for (const remote of remotes) if (await commitOf(repository, `refs/remotes/${remote}/${name}`)) return name;
  return undefined;
}

/** Extracts `owner` from `https://host/owner/name` or `git@host:owner/name`. A local folder has no owner. */
const ownerIn = (url = '') => /^(?:(?!file:)\w+:\/\/[^/]+\/|[^/]+:)([^/]+)\/[^/]+\/?$/.exec(url)?.[1];

/**
 * Names the pushed branch explicitly, because gh would otherwise use whichever branch is checked out when it starts. gh
 * looks for a bare name in the target repository, so a branch in a fork needs its owner as a prefix.
 */
async function headArgs(repository: Repository, { branch, url }: BranchState): Promise<string[]> {
  const owner = ownerIn(url);
  if (!owner) return [];
  const settings = (await lookUp(repository, 'config', '--get-regexp', '^remote\\..*\\.(url|gh-resolved)$')) ?? '';
  const values = settings.split('\n').map((line) => line.slice(line.indexOf(' ') + 1));
  // `gh repo set-default` stores `owner/name` for a repository that is not one of the remotes.
  const owners = values.map((value) => ownerIn(value) ?? /^([\w-]+)\/[^/]+$/.exec(value)?.[1] ?? owner);
  return [`--head=${owners.some((other) => other !== owner) ? `${owner}:` : ''}${branch}`];
}

/** Call this before the push, which would otherwise put the work directly on the pull request's base branch. */
export async function refuseOwnBase(
  repository: Repository,
  { branch, remote }: BranchState,
  base?: string,
): Promise<void> {
  const main = await lookUp(repository, 'symbolic-ref', '--quiet', `refs/remotes/${remote ?? 'origin'}/HEAD`);
  const bases = base ? [base] : main ? [main.slice(`refs/remotes/${remote}/`.length)] : ['main', 'master'];
  if (!branch || !bases.includes(branch)) return;
  const next = 'Make a branch with `git switch -c NAME`, or name another base.';
  throw new AfterturnError('invalid_input', `${branch} is the branch to merge into, so nothing was pushed. ${next}`);
}

/** Call this before the push. It rejects if the forge's tool is missing, is signed out or cannot see the project. */
export async function prepareToOpen(
  repository: Repository,
  state: BranchState,
  apiOf: (project: Project) => Api,
): Promise<Open> {
  const projects = await projectsOf(repository, state.branch);
  try {
    return await (projects?.source.kind === 'gitlab'
      ? onGitLab(repository, state, projects, apiOf(projects.source))
      : onGitHub(repository, state));
  } catch (error) {
    const hint = projects ? '' : ' For GitLab, install glab and run `glab auth login`.';
    throw new AfterturnError('git_failed', `Nothing was pushed. ${(error as Error).message}${hint}`);
  }
}

/** gh runs in the checkout, so that it chooses the project and fills in the text as it does for the user. */
async function onGitHub(repository: Repository, state: BranchState): Promise<Open> {
  const gh = (args: string[], input?: string) => runTool('github', args, { cwd: repository.root, input });
  await gh(['repo', 'view', '--json=url']);
  return async ({ title, body = '', base, draft }) => {
    const words = title ? [`--title=${title}`, '--body-file=-'] : ['--fill'];
    const args = ['pr', 'create', ...words, ...(base ? [`--base=${base}`] : []), ...(draft ? ['--draft'] : [])];
    const printed = await gh([...args, ...(await headArgs(repository, state))], body);
    const url = printed.match(/^https?:\/\/\S+$/m)?.[0];
    if (!url) throw new AfterturnError('git_failed', `gh gave no address for the pull request: ${printed}`);
    return url;
  };
}

/** `glab mr create --fill` would push by itself, so this uses the API. */
async function onGitLab(repository: Repository, { branch }: BranchState, projects: Projects, api: Api): Promise<Open> {
  // A public project can be read without signing in.
  await api.json('user');
  const target = await api.json<{ id: number; default_branch: string }>(projectEndpoint(projects.targets[0]));
  return async ({ title, body, base = target.default_branch, draft }) => {
    const message = await lookUp(repository, 'log', '-1', '--no-show-signature', '--format=%B', `refs/heads/${branch}`);
    const [subject = '', ...rest] = message?.split('\n') ?? [];
    const input = {
      source_branch: branch,
      target_branch: base,
      target_project_id: target.id,
      title: (draft ? 'Draft: ' : '') + (title ?? subject),
      description: title ? body : rest.join('\n').trim(),
    };
    const endpoint = `${projectEndpoint(projects.source.path)}/merge_requests`;
    return (await api.json<{ web_url: string }>(endpoint, 'POST', input)).web_url;
  };
}
