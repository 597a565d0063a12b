// Opens and looks up pull requests through GitHub's `gh` program.
import { AfterturnError } from '../protocol/errors.ts';
import type { BranchState, Check, PullRequest } from '../protocol/git.ts';
import type { Input } from '../protocol/inputs.ts';
import { textOf } from './git.ts';
import { runProgram } from './program.ts';
import { commitOf, lookUp, type Repository, remotesOf } from './repository.ts';

function gh({ root }: Repository, args: string[], input?: string): Promise<string> {
  const env = { GH_PROMPT_DISABLED: '1', GH_NO_UPDATE_NOTIFIER: '1', NO_COLOR: '1' };
  return textOf(runProgram('gh', args, { cwd: root, input, env, timeoutMs: 60_000 }));
}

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

/** Opens a pull request for a branch that is already pushed, and returns its URL. */
export async function openPullRequest(
  repository: Repository,
  pushed: BranchState,
  { title, body = '', base, draft }: Input<'createPullRequest'>,
) {
  const words = title ? [`--title=${title}`, '--body-file=-'] : ['--fill'];
  const args = ['pr', 'create', ...words, ...(base ? [`--base=${base}`] : []), ...(draft ? ['--draft'] : [])];
  const printed = await gh(repository, [...args, ...(await headArgs(repository, pushed))], body);
  const url = printed.match(/^https?:\/\/\S+$/m)?.[0];
  if (!url) throw new AfterturnError('git_failed', `gh gave no address for the pull request: ${printed}`);
  return url;
}

/** A check run has `name`, `status` and `conclusion`; a commit status has `context` and `state`. */
type GhCheck = Partial<Record<'name' | 'context' | 'conclusion' | 'state' | 'detailsUrl' | 'targetUrl', string>>;

const OUTCOMES: Record<string, Check['status']> = {
  SUCCESS: 'passed',
  NEUTRAL: 'skipped',
  SKIPPED: 'skipped',
  FAILURE: 'failed',
  ERROR: 'failed',
  CANCELLED: 'failed',
  TIMED_OUT: 'failed',
  ACTION_REQUIRED: 'failed',
  STARTUP_FAILURE: 'failed',
};

const webAddress = (url?: string) => (url && /^https?:\/\//.test(url) ? url : undefined);

/** Looks up the pull request at `url`, or else that of the current branch, if there is one. */
export async function viewPullRequest(repository: Repository, url?: string): Promise<PullRequest | undefined> {
  const fields = '--json=url,number,title,state,isDraft,statusCheckRollup';
  const printed = await gh(repository, ['pr', 'view', ...(url ? [url] : []), fields]).catch((error: Error) => {
    if (!error.message.startsWith('no pull requests found')) throw error;
  });
  if (!printed) return undefined;
  const found = JSON.parse(printed);
  const checks = ((found.statusCheckRollup ?? []) as GhCheck[]).map((check) => ({
    name: check.name || check.context || 'Check',
    status: OUTCOMES[check.conclusion || check.state || ''] ?? 'pending',
    url: webAddress(check.detailsUrl || check.targetUrl),
  }));
  const state = found.state === 'OPEN' && found.isDraft ? 'draft' : found.state.toLowerCase();
  return { url: webAddress(found.url) ?? '', number: found.number, title: found.title, state, checks };
}
