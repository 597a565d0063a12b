import { randomUUID } from 'node:crypto';
import { type Command, Option } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { MergeMethod } from '../../protocol/merge.ts';
import { placeOfComment, verdictOf } from '../../protocol/pull-request-state.ts';
import type { Check, PullRequest, PullRequestDetails } from '../../protocol/pull-requests.ts';
import { withRetries } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { repeated } from '../options.ts';
import { type PublishOptions, previewPush, publish, withPreview, withTrustFlag } from '../publish.ts';
import { clean, oneLine } from '../text/clean.ts';
import { ago, counted, dotted } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';

const METHODS = ['merge', 'squash', 'rebase'];
const CHECK_PAINT: Record<Check['status'], (text: string) => string> = {
  passed: paint.green,
  failed: paint.red,
  pending: paint.yellow,
  skipped: paint.dim,
};
const REVIEWS = { approved: 'approved', changes_requested: 'changes requested', required: 'needs a review' };

export function define(program: Command): void {
  const group = addGroup(program, 'pr', 'open, follow and merge a pull request, through gh or glab');
  const method = () => new Option('--method <method>', "default: the forge's own").choices(METHODS);
  withTrustFlag(add(group, 'status [thread]', 'print its link and checks (the default)', status, { isDefault: true }));
  withPreview(
    add(group, 'create [thread]', 'push the branch and open one', create)
      .option('--title <title>', 'default: the title and body come from the commits')
      .option('--body <text>', 'the description that goes with --title')
      .option('--base <branch>', 'the branch to merge into')
      .option('--draft', 'open it as a draft'),
  );
  add(group, 'comments [thread]', 'print its reviews and comments', comments).option('--all', 'also the resolved ones');
  add(group, 'send [thread]', "give the agent the failed checks' logs, or what is named", send)
    .option('--check <name>', 'this failed check; can be repeated', repeated)
    .option('--comment <id>', 'this comment; can be repeated', repeated);
  withPreview(
    add(group, 'keep-green [thread]', 'wake the agent for failed checks and comments, and push its fixes', keepGreen)
      .option('--bot <name>', "let this bot's comments wake the agent too; can be repeated", repeated)
      .option('--merge', 'merge the pull request once it is green')
      .addOption(method().implies({ merge: true }))
      .addOption(new Option('--off', 'turn it off').conflicts(['bot', 'merge', 'method', 'preview', 'expect'])),
  );
  add(group, 'merge [thread]', 'merge it on the forge, if its checks have passed', merge)
    .addOption(method())
    .option('--expect <commit>', 'merge this commit or nothing, even if its checks have not passed');
}

/** Looks the pull request up first, unless `isStored`. */
async function detailsOf(name: string | undefined, isStored = false) {
  const { client, threadId, summary } = await namedThread(name);
  if (!isStored || !summary.pullRequest) await client.call('refreshPullRequest', { threadId });
  const details = await client.call('getPullRequest', { threadId });
  const { pullRequest } = details;
  if (!pullRequest)
    throw new AfterturnError('not_found', 'The branch has no pull request. Open one with `afterturn pr create`.');
  return { ...details, pullRequest, client, threadId };
}

async function create(name: string | undefined, options: PublishOptions & Input<'createPullRequest'>): Promise<void> {
  if (options.preview) return previewPush(name, options);
  const { title, body, base, draft, expect: previewId } = options;
  const { pullRequest } = await publish(name, options, 'createPullRequest', { title, body, base, draft, previewId });
  if (pullRequest) await show(options, pullRequest);
}

async function status(name: string | undefined, options: JsonOption): Promise<void> {
  const { pullRequest, keepGreen } = await detailsOf(name);
  await show(options, pullRequest, keepGreen);
}

async function show(options: JsonOption, pullRequest: PullRequest, kept?: PullRequestDetails['keepGreen']) {
  const { number, title, state, url, checks, headCommit, hasConflicts, review, base, problem } = pullRequest;
  const rows = checks.map((check) => [
    CHECK_PAINT[check.status](check.status),
    oneLine(check.name),
    oneLine(check.url ?? ''),
  ]);
  const facts = dotted(
    headCommit && `At ${headCommit.slice(0, 10)}`,
    hasConflicts && `conflicts with ${base}`,
    review && REVIEWS[review],
    pullRequest.comments && counted(pullRequest.comments, 'comment'),
  );
  const green = kept && dotted('Keep it green is on', kept.merge && 'merges when green', kept.progress);
  const notes = [facts, green, problem && `Not up to date: ${problem}`].flatMap((line) => (line ? oneLine(line) : []));
  report(options, pullRequest, oneLine(dotted(`#${number}`, title, state)), oneLine(url), await table(rows), notes);
}

async function comments(name: string | undefined, options: JsonOption & { all?: boolean }): Promise<void> {
  const details = await detailsOf(name);
  const shown = details.comments.filter(({ isResolved }) => options.all || !isResolved);
  const lines = shown.flatMap((comment) => {
    const { id, author, at, text, verdict, isResolved, mayWake } = comment;
    const marks = [verdict && REVIEWS[verdict], isResolved && 'resolved', mayWake === false && 'cannot wake the agent'];
    const heading = dotted(author, placeOfComment(comment), ago(at), ...marks, details.sent.includes(id) && 'sent', id);
    return [paint.bold(oneLine(heading)), ...(text ? clean(text).split('\n') : []).map((line) => `> ${line}`), ''];
  });
  report(options, shown, shown.length ? lines : 'There are no comments.');
}

async function send(name: string | undefined, options: JsonOption & { check?: string[]; comment?: string[] }) {
  // A comment is sent as it was listed, even if it has been edited since.
  const { client, threadId, pullRequest } = await detailsOf(name, !!options.comment);
  const failed = pullRequest.checks.flatMap(({ id = [], status }) => (status === 'failed' ? id : []));
  const checks = options.check ?? (options.comment ? [] : failed);
  if (!checks.length && !options.comment)
    throw new AfterturnError('not_found', 'No check has failed. To send a comment, give --comment ID.');
  const input = { threadId, id: randomUUID(), checks, comments: options.comment };
  const answer = await withRetries(() => client.call('sendPullRequestFeedback', input));
  report(options, answer, 'Sent to the agent.');
}

interface KeepGreenOptions extends PublishOptions {
  bot?: string[];
  merge?: boolean;
  method?: MergeMethod;
  off?: boolean;
}

async function keepGreen(name: string | undefined, options: KeepGreenOptions): Promise<void> {
  if (options.preview) return previewPush(name, options);
  const { client, threadId, summary } = await namedThread(name);
  if (options.off) {
    const taskId = (await client.call('getPullRequest', { threadId })).keepGreen?.taskId;
    if (taskId) await client.call('stopTask', { threadId, taskId });
    return report(options, await client.call('getPullRequest', { threadId }), 'Keep it green is off.');
  }
  const state = await client.call('getRepository', { cwd: summary.cwd, machine: summary.machine });
  const input = {
    bots: options.bot,
    merge: options.method ?? options.merge,
    previewId: options.expect ?? state.previewId,
  };
  const details = await publish(threadId, options, 'keepGreen', input);
  const merges = input.merge ? ' It is merged once it is green.' : '';
  report(
    options,
    details,
    oneLine(`Keep it green is on. Fixes are pushed to ${state.remote}/${state.branch}.${merges}`),
  );
  if (!state.unpushed || options.json) return;
  const commits = state.commits.map(({ id, subject }) => oneLine(`${id.slice(0, 10)} ${subject}`));
  note(`The first fix takes ${counted(state.unpushed, 'unpushed commit')} with it:`, commits);
}

async function merge(name: string | undefined, options: JsonOption & { method?: MergeMethod; expect?: string }) {
  const { client, threadId, pullRequest } = await detailsOf(name, !!options.expect);
  const { headCommit = '', checks, state } = pullRequest;
  if (!options.expect && state === 'open' && verdictOf(checks) !== 'passed') {
    const next = `To merge it anyway, give --expect ${headCommit.slice(0, 10)}.`;
    throw new AfterturnError('invalid_input', `The checks have not passed, so nothing was merged. ${next}`);
  }
  const commit = options.expect ?? headCommit;
  const merged = await client.call('mergePullRequest', { threadId, commit, method: options.method });
  report(options, merged.pullRequest, `Merged #${pullRequest.number} at ${commit.slice(0, 10)}`);
}
