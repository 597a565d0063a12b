import { type Command, Option } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Check } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { CallName } from '../../protocol/routes.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { fileName } from '../render/changes.ts';
import { oneLine } from '../text/clean.ts';
import { counted, dotted } from '../text/format.ts';
import { note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';
import { statRow } from './diff.ts';

type PublishCall = Extract<CallName, 'commit' | 'push' | 'createPullRequest' | 'refreshPullRequest'>;

const CHECK_PAINT: Record<Check['status'], (text: string) => string> = {
  passed: paint.green,
  failed: paint.red,
  pending: paint.yellow,
  skipped: paint.dim,
};

export function define(program: Command): void {
  const group = addGroup(program, 'pr', 'open or look at a pull request, through gh');
  const withTrustFlag = (command: Command) =>
    command.option('--trust', "trust the repository's hooks and config without asking");
  const withPreview = (command: Command) =>
    withTrustFlag(command)
      .addOption(
        new Option('--preview', 'only show what would be included, and print an id for --expect').conflicts('expect'),
      )
      .option('--expect <id>', 'do nothing if anything changed since the preview with this id');
  withPreview(
    add(program, 'commit [thread] [path...]', "commit a thread's changes, or those paths", commit).option(
      '-m, --message <text>',
      'the commit message',
    ),
  );
  withPreview(add(program, 'push [thread]', "push a thread's branch", push));
  withTrustFlag(add(group, 'status [thread]', 'print its link and checks (the default)', status, { isDefault: true }));
  withPreview(
    add(group, 'create [thread]', 'push the branch and open one', create)
      .option('--title <title>', 'default: the title and body come from the commits')
      .option('--body <text>', 'the description that goes with --title')
      .option('--base <branch>', 'the branch to merge into')
      .option('--draft', 'open it as a draft'),
  );
}

async function publish<Name extends PublishCall>(
  name: string | undefined,
  options: TrustOptions,
  call: Name,
  input: Input<Name>,
) {
  const { client, threadId, summary } = await namedThread(name);
  return withTrust(client, summary, options, () => client.call(call, Object.assign({ threadId }, input) as never));
}

interface PublishOptions extends TrustOptions {
  preview?: boolean;
  /** The id that `--preview` printed. */
  expect?: string;
}

const ID_CHARS = 12;

const expectHint = (previewId: string) =>
  note(
    paint.dim(`To do exactly this or nothing, give --expect ${previewId.slice(0, ID_CHARS)} in place of --preview.`),
  );

async function commit(
  name: string | undefined,
  paths: string[],
  options: PublishOptions & { message?: string },
): Promise<void> {
  const { message, preview, expect: previewId } = options;
  if (preview) return previewCommit(name, paths, options);
  if (message === undefined) throw new AfterturnError('invalid_input', 'Give the commit message with -m.');
  const made = await publish(name, options, 'commit', { message, paths: paths.length ? paths : undefined, previewId });
  if (!options.json) note(made.paths.map((file) => paint.dim(fileName(file))));
  report(options, made, `Committed ${made.commit.slice(0, 10)}`);
}

async function previewCommit(name: string | undefined, paths: string[], options: PublishOptions): Promise<void> {
  if (paths.length)
    throw new AfterturnError('invalid_input', 'A preview lists all changes. Give the paths when you commit.');
  const { client, threadId } = await namedThread(name);
  const list = await client.call('getDiff', { threadId, counts: true });
  if (options.json || !list.commit) return report(options, list);
  const { previewId, branch = 'no branch', operation, repositories } = list.commit;
  const rows = [...list.files.map(statRow), ...list.skipped.map((file) => ['large', fileName(file)])];
  print(oneLine(dotted(`On ${branch}`, operation && `a ${operation} is in progress`)), await table(rows));
  note(repositories.map((folder) => `Another repository, and left out: ${fileName(folder)}`));
  expectHint(previewId);
}

async function push(name: string | undefined, options: PublishOptions): Promise<void> {
  if (options.preview) return previewPush(name, options);
  const pushed = await publish(name, options, 'push', { previewId: options.expect });
  report(options, pushed, oneLine(`Pushed ${pushed.branch} to ${pushed.remote}`));
}

async function previewPush(name: string | undefined, options: PublishOptions): Promise<void> {
  const { client, summary } = await namedThread(name);
  const state = await client.call('getRepository', { cwd: summary.cwd, machine: summary.machine });
  const { branch = 'no branch', remote = 'no remote', url, unpushed, commits, previewId } = state;
  const heading = oneLine(dotted(`${counted(unpushed, 'commit')} of ${branch} to ${remote}`, url));
  report(options, state, heading, ...commits.map(({ id, subject }) => oneLine(`${id.slice(0, 10)} ${subject}`)));
  if (!options.json) expectHint(previewId);
}

async function create(name: string | undefined, options: PublishOptions & Input<'createPullRequest'>): Promise<void> {
  if (options.preview) return previewPush(name, options);
  const { title, body, base, draft, expect: previewId } = options;
  await show(await publish(name, options, 'createPullRequest', { title, body, base, draft, previewId }), options);
}

async function status(name: string | undefined, options: TrustOptions): Promise<void> {
  await show(await publish(name, options, 'refreshPullRequest', {}), options);
}

async function show({ pullRequest }: Output<'refreshPullRequest'>, options: TrustOptions): Promise<void> {
  if (!pullRequest)
    throw new AfterturnError('not_found', 'The branch has no pull request. Open one with `afterturn pr create`.');
  const { number, title, state, url, checks } = pullRequest;
  const rows = checks.map((check) => [
    CHECK_PAINT[check.status](check.status),
    oneLine(check.name),
    oneLine(check.url ?? ''),
  ]);
  report(options, pullRequest, oneLine(dotted(`#${number}`, title, state)), oneLine(url), ...(await table(rows)));
}
