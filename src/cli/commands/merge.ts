import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { describeBranch, describeMerge, isAgentDone } from '../../client/merge.ts';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Merge } from '../../protocol/merge.ts';
import type { Output } from '../../protocol/outputs.ts';
import { COMMAND_WARNING } from '../../protocol/project-commands.ts';
import { withApproval } from '../approval.ts';
import { withRetries } from '../daemon.ts';
import { CommandError, EXIT, exitWith } from '../exit.ts';
import { add } from '../grammar.ts';
import { type Named, namedThread } from '../ids.ts';
import { parseDuration, wholeNumber } from '../options.ts';
import { fileName } from '../render/changes.ts';
import { describePause } from '../render/status.ts';
import { clean, oneLine } from '../text/clean.ts';
import { excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

interface Options extends TrustOptions, JsonOption, Omit<Input<'merge'>, 'id' | 'version'> {
  detach?: boolean;
  cancel?: boolean;
  timeout?: number;
}

/** `error` says why the thread was not queued, or why its merge can no longer be followed. */
type Followed = Named & { merge?: Merge & Partial<Output<'getMerge'>>; error?: string; shown?: string };

const POLL_MS = 200;
const POLL_MS_PER_THREAD = 30;
const OUTPUT_LINES = 30;
const TO_FOLLOW = 'Run the same command to follow it, or add --cancel to end it.';
const ENDED = 'ended';

export const merge = (names: string[], options: Options) => run('merge', names, options);

export function define(program: Command): void {
  const withQueue = (command: Command) =>
    command
      .option('--resolve', "wake the thread's agent to fix a conflict or a failed check")
      .addOption(
        new Option('--tries <count>', `how often to wake each agent (default: ${LIMITS.mergeTries})`)
          .argParser(wholeNumber(1, LIMITS.maxMergeTries))
          .implies({ resolve: true }),
      )
      .option('--base <branch>', 'default: the branch that the worktree started from')
      .option('-m, --message <text>', "the commit message (default: the thread's title)")
      .option('--trust', "trust the repository's hooks and config without asking")
      .option('--no-input', 'never ask on the terminal')
      .option('-d, --detach', 'queue it and return')
      .option('--timeout <time>', 'return after this long and leave the queue running', parseDuration)
      .option('--cancel', 'take it out of the queue instead');
  const update = (names: string[], options: Options) => run('update', names, options);
  add(
    program,
    'branch [thread]',
    "show how a worktree stands to its base and to the project's other threads",
    branch,
  ).option('--base <branch>', 'compare with this branch');
  withQueue(add(program, 'update-branch <thread...>', "bring the base into a worktree's branch", update));
  withQueue(
    add(program, 'merge <thread...>', 'merge worktrees into their base, one at a time, if the check passes', merge)
      .addOption(new Option('--squash', 'make one commit').implies({ method: 'squash' }).conflicts('rebase'))
      .addOption(new Option('--rebase', 'put its commits on top of the base').implies({ method: 'rebase' }))
      .option('--check <command>', `run this check; naming the project's own approves it. ${COMMAND_WARNING}`)
      .option('--no-check', "do not run the project's check"),
  );
}

async function branch(name: string | undefined, options: JsonOption & { base?: string }): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  const details = await client.call('getBranchStatus', { threadId, base: options.base });
  const { base, ahead, behind, conflicts, uncommitted, uncommittedFiles, others } = details;
  const list = (heading: string, files: string[]) => (files.length ? [oneLine(heading), ...indented(files)] : []);
  const counts = details.state === 'conflict' ? ` (${ahead} ahead, ${behind} behind)` : '';
  report(
    options,
    details,
    oneLine(`${summary.worktree?.branch}: ${describeBranch(details)}${counts}`),
    list(`Files that conflict with ${base}:`, conflicts),
    list(`Uncommitted (${uncommitted}), which a merge commits first:`, uncommittedFiles),
    others.flatMap((other) => list(`Conflicts with ${shortId(other.threadId)} "${other.title}":`, other.conflicts)),
    summary.merge && summary.merge.state !== 'done' ? resultLines(summary.merge) : [],
  );
}

async function run(goal: Merge['goal'], names: string[], options: Options): Promise<void> {
  // One wrong name queues none of them.
  const named = await Promise.all(names.map((name) => namedThread(name)));
  const threads: Followed[] = [...new Map(named.map((each) => [each.threadId, each])).values()];
  for (const thread of threads) {
    const { client, threadId } = thread;
    try {
      thread.merge = await (options.cancel ? client.call('cancelMerge', { threadId }) : queue(goal, thread, options));
    } catch (error) {
      const stopsAll = hasCode(error, 'command_unapproved', 'folder_untrusted', 'daemon_unavailable');
      if (threads.length === 1 || (stopsAll && !threads.some(({ merge }) => merge))) throw error;
      thread.error = messageOf(error);
    }
  }
  process.once('SIGINT', () =>
    exitWith(new CommandError('interrupted', `The queue goes on. ${TO_FOLLOW}`), options.json),
  );
  await follow(threads, options);
  if (options.json)
    report(options, { merges: threads.map(({ threadId, merge, error }) => ({ threadId, ...merge, error })) });
  const isMet = ({ merge, error }: Followed) =>
    !error && (options.cancel || merge?.state === 'done' || (options.detach && !merge?.endedAt));
  if (threads.every(isMet)) return;
  process.exitCode = EXIT.failed;
  if (
    !options.json &&
    !options.resolve &&
    threads.some(({ merge }) => merge?.problem && merge.problem.kind !== 'other')
  )
    note(paint.dim("Add --resolve to have each thread's agent fix that."));
}

function queue(goal: Merge['goal'], { client, threadId, summary }: Named, options: Options): Promise<Merge> {
  const { resolve, tries, base, message, method } = options;
  const input = { threadId, id: randomUUID(), resolve, tries, base, message };
  const call = (check = options.check) =>
    goal === 'merge' ? client.call('merge', { ...input, method, check }) : client.call('updateFromBase', input);
  return withApproval({ name: 'check', isOptional: true }, options, (answer) => {
    // An approval is stored, but a refusal is not, and it should not be asked for again for each thread.
    if (answer === false) options.check = false;
    return withTrust(client, summary, options, () => withRetries(() => call(answer)));
  });
}

async function follow(threads: Followed[], options: Options): Promise<void> {
  const deadline = Date.now() + (options.timeout ?? Infinity);
  for (;;) {
    if (!options.json) for (const thread of threads) show(thread);
    const open = threads.filter(({ merge, error }) => !error && !merge?.endedAt);
    if (!open.length || options.detach) return;
    const pauses = open.flatMap(({ threadId, merge }) =>
      merge?.pause && !merge.pause.fallbackAgent ? describePause(threadId, merge.pause).join('\n') : [],
    );
    if (pauses.length === open.length)
      throw new CommandError('needs_user', `${pauses.join('\n')}\nThe queue then goes on. ${TO_FOLLOW}`);
    if (Date.now() > deadline) throw new CommandError('timeout', `The time is up, and the queue goes on. ${TO_FOLLOW}`);
    await sleep(Math.max(POLL_MS, POLL_MS_PER_THREAD * open.length));
    for (const thread of open) await poll(thread);
  }
}

async function poll(thread: Followed): Promise<void> {
  const { client, threadId } = thread;
  try {
    const merge = await withRetries(() => client.call('getMerge', { threadId }));
    if (merge.id === thread.merge?.id) thread.merge = merge;
    else thread.error = 'It has ended, and another merge or update was started. See `afterturn branch`.';
  } catch (error) {
    if (hasCode(error, 'daemon_unavailable')) throw error;
    // The link to another machine comes back by itself, and its queue has not stopped.
    if (hasCode(error, 'machine_unavailable')) progress(thread, `${messageOf(error)} Waiting for it.`);
    else thread.error = messageOf(error);
  }
}

function show(thread: Followed): void {
  const { threadId, merge, error } = thread;
  if (thread.shown === ENDED) return;
  if (error || !merge) print(`${labelOf(thread)} ${paint.red(clean(error ?? ''))}`);
  else if (merge.endedAt) {
    const [first, ...rest] = resultLines(merge);
    const failedCheck = merge.problem?.kind === 'check' ? clean(merge.output ?? '').trimEnd() : '';
    const output = failedCheck ? failedCheck.split('\n').slice(-OUTPUT_LINES) : [];
    print(
      `${labelOf(thread)} ${first}`,
      rest,
      output.map((line) => paint.dim(`    ${line}`)),
    );
  } else {
    const status = merge.threadStatus ?? thread.summary.status;
    const cause = merge.state === 'resolving' ? `${merge.problem?.message} ` : '';
    const answer =
      merge.threadStatus === 'waiting' ? `. It needs your answer: afterturn watch ${shortId(threadId)}` : '';
    progress(thread, `${cause}${describeMerge(merge, isAgentDone({ ...thread.summary, status }))}${answer}`);
    return;
  }
  thread.shown = ENDED;
}

function progress(thread: Followed, text: string): void {
  if (thread.shown !== text) note(paint.dim(`${labelOf(thread)} ${oneLine(text)}`));
  thread.shown = text;
}

const labelOf = ({ threadId, summary }: Named) => `${shortId(threadId)} ${excerpt(summary.title, 40)}:`;

const indented = (files: string[]) => files.map((file) => `  ${fileName(file)}`);

function resultLines(merge: Merge): string[] {
  const { state, problem, notes, commit } = merge;
  const colour = state === 'done' ? paint.green : state === 'failed' ? paint.red : paint.dim;
  const heading = colour(oneLine(describeMerge(merge))) + (commit ? ` (${commit.slice(0, 10)})` : '');
  const details = [...notes, ...(problem ? [problem.message] : [])].flatMap((text) => clean(text).split('\n'));
  const unnamed = (problem?.files ?? []).filter((file) => !problem?.message.includes(file));
  return [heading, ...details.map((line) => `  ${line}`), ...indented(unnamed)];
}
