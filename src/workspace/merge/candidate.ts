// Makes the commit that the base is to move to. It has the files of the updated branch, whichever the method.
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { MergeMethod } from '../../protocol/merge.ts';
import { linesOf, textOf } from '../git.ts';
import type { Base } from './base.ts';
import { trialCommit, trialMerge } from './trial.ts';
import type { TrustedCheckout } from './trusted-checkout.ts';

export interface CandidateRequest {
  method: MergeMethod;
  base: Base;
  branch: string;
  /** The updated branch, which has the base. */
  tip: string;
  /** The branch before this update. */
  ownTip: string;
  title: string;
  message?: string;
}

export interface Candidate {
  commit: string;
  /** How many of the last commits a rebase had to combine, because they conflict with the base one by one. */
  combined?: number;
}

interface Commit {
  id: string;
  parent?: string;
  author: Record<string, string>;
  message: string;
}

const MAX_REBASED_COMMITS = 1000;
const MAX_LISTED_SUBJECTS = 50;

export async function makeCandidate(checkout: TrustedCheckout, request: CandidateRequest): Promise<Candidate> {
  const { method, base, branch, tip, ownTip, title, message } = request;
  if (method === 'rebase') return rebase(checkout, request);
  if (method === 'squash') {
    const text = message ?? summarize(await ownCommits(checkout, request), title);
    return { commit: await commitTree(checkout, tip, [base.tip], await throughHooks(checkout, text, 'squash')) };
  }
  await checkout.run(['hook', 'run', '--ignore-missing', 'pre-merge-commit']);
  const text = await throughHooks(
    checkout,
    message ?? `Merge branch '${branch}' into ${base.name}\n\n${title}`,
    'merge',
  );
  return { commit: await commitTree(checkout, tip, [base.tip, ownTip], text) };
}

/** Replays the commits without a checkout, so that nothing is ever left in the middle of a rebase. */
async function rebase(checkout: TrustedCheckout, request: CandidateRequest): Promise<Candidate> {
  const { run } = checkout;
  const { base, tip, title, message } = request;
  if (!(await textOf(run(['rev-list', '--merges', '--max-count=1', `${base.tip}..${tip}`, '--']))))
    return { commit: tip };
  const commits = await ownCommits(checkout, request);
  if (commits.length > MAX_REBASED_COMMITS)
    throw new AfterturnError(
      'too_large',
      `A rebase takes at most ${MAX_REBASED_COMMITS} commits. Merge or squash instead.`,
    );
  const [baseTree, finalTree] = await linesOf(run(['rev-parse', `${base.tip}^{tree}`, `${tip}^{tree}`]));
  let onto = { commit: base.tip, tree: baseTree as string };
  for (const [at, commit] of commits.entries()) {
    // Giving both sides the commit's parent makes that the merge base. `--merge-base` would need git 2.40.
    const trial = commit.parent
      ? await trialMerge(run, await trialCommit(run, onto.tree, [commit.parent]), commit.id)
      : undefined;
    if (!trial?.isClean) {
      const rest = commits.slice(at);
      const text = await throughHooks(checkout, summarize(rest, message), 'squash');
      return { commit: await commitTree(checkout, tip, [onto.commit], text, commit.author), combined: rest.length };
    }
    if (trial.tree === onto.tree) continue;
    onto = {
      tree: trial.tree,
      commit: await commitTree(checkout, trial.tree, [onto.commit], commit.message, commit.author),
    };
  }
  if (onto.tree === finalTree) return { commit: onto.commit };
  // The rest of the work was done in a merge commit, which a rebase drops.
  const text = await throughHooks(checkout, message ?? title, 'squash');
  return { commit: await commitTree(checkout, tip, [onto.commit], text) };
}

/** Oldest first, without merges. */
async function ownCommits({ run }: TrustedCheckout, { base, tip }: CandidateRequest): Promise<Commit[]> {
  const format = [
    '--format=%H%n%P%n%an%n%ae%n%ad%n%B',
    '--date=raw',
    '--encoding=UTF-8',
    '--no-show-signature',
    '--no-notes',
  ];
  const log = await run([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-merges',
    ...format,
    `${base.tip}..${tip}`,
    '--',
  ]);
  return log
    .toString()
    .split('\0')
    .slice(0, -1)
    .map((entry) => {
      const [id = '', parent, name = '', email = '', date = '', ...lines] = entry.split('\n');
      const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: `@${date}` };
      return { id, parent, author, message: lines.join('\n') };
    });
}

function summarize(commits: Commit[], title?: string): string {
  const [first] = commits;
  if (first && commits.length === 1) return first.message;
  const subjects = commits.slice(0, MAX_LISTED_SUBJECTS).map(({ message }) => message.split('\n', 1)[0]);
  return `${title ?? subjects[0]}\n\n${subjects.map((subject) => `* ${subject}\n`).join('')}`;
}

/** `commit-tree` runs no hooks, so those that read or change a message are run here. */
async function throughHooks({ repository, run }: TrustedCheckout, message: string, source: 'merge' | 'squash') {
  const file = path.join(repository.gitFolder, 'COMMIT_EDITMSG');
  await fs.writeFile(file, `${message.trim()}\n`);
  for (const hook of [
    ['prepare-commit-msg', '--', file, source],
    ['commit-msg', '--', file],
  ])
    await run(['hook', 'run', '--ignore-missing', ...hook], { env: { GIT_EDITOR: ':' } });
  return fs.readFile(file, 'utf8');
}

async function commitTree({ run }: TrustedCheckout, filesOf: string, parents: string[], message: string, env = {}) {
  // `commit-tree` does not read this setting itself.
  const signs = (await textOf(run(['config', '--type=bool', '--default=false', '--get', 'commit.gpgSign']))) === 'true';
  const args = ['commit-tree', ...(signs ? ['-S'] : []), ...parents.flatMap((parent) => ['-p', parent])];
  return textOf(run([...args, `${filesOf}^{tree}`], { input: message, env }));
}
