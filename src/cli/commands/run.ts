import { randomUUID } from 'node:crypto';
import { type Command, Option } from 'commander';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/records.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { placeOf } from '../ids.ts';
import { followAnswer, type MessageOptions, receiptFor } from '../live/answer.ts';
import { deliver, draft, titleOf } from '../message.ts';
import {
  type CheckOptions,
  checkOf,
  withCheck,
  withFollowing,
  withMessage,
  withSettings,
  withVerbose,
  withWorktree,
} from '../options.ts';
import { type SavedOptions, withSaved } from '../saved-prompt.ts';
import { report } from '../text/output.ts';
import { withTrust } from '../trust.ts';
import { createThread, showWorktree, type WorktreeOptions } from '../worktree.ts';
import { deleteUnused } from '../worktree-removal.ts';

interface RunOptions extends MessageOptions, CheckOptions, SavedOptions, Settings, WorktreeOptions {
  cwd?: string;
  machine?: string;
  agent?: string;
  title?: string;
  detach?: boolean;
  issue?: string;
}

export function define(program: Command): void {
  const command = add(program, 'run', 'start a thread in this folder and follow it until all is done', run)
    .option('-C, --cwd <folder>', 'work in this folder')
    .option('--machine <name>', 'work on another machine; needs -C')
    .option('--agent <name>', 'the agent; `afterturn doctor` lists them')
    .option('--issue <issue>', 'work on the issue with this number or link; a prompt is added to it')
    .option('--title <title>', "the thread's title")
    .addOption(new Option('-d, --detach', "print the thread's id and return").conflicts('until'))
    .option('-w, --worktree', 'work in a new worktree, on a new branch')
    .option('--branch <name>', "the worktree's branch");
  withVerbose(withFollowing(withCheck(withMessage(withSettings(withWorktree(command))))));
}

async function readIssue(issue: string, { cwd, machine }: RunOptions) {
  const { number, title, prompt } = await (await daemon()).call('getIssue', { ...placeOf(cwd, machine), issue });
  return { prompt, title: titleOf({ id: '', text: `${title} (#${number})`, files: [] }) };
}

async function run(words: string[], options: RunOptions): Promise<void> {
  if (options.onBranch || options.pr) options.worktree = true;
  if (!options.worktree && (options.branch || options.base || options.setup))
    throw new AfterturnError('invalid_input', '--branch, --base and --setup are about a worktree. Add --worktree.');
  const issue = options.issue === undefined ? undefined : await readIssue(options.issue, options);
  const hasText = !!issue || options.saved !== undefined;
  const message = {
    check: checkOf(options),
    ...(await draft(hasText && !words.length ? [''] : words, options.attach, hasText)),
  };
  const place = placeOf(options.cwd, options.machine);
  message.text = await withSaved(message.text, options, place);
  if (issue) message.text = [message.text, issue.prompt].filter(Boolean).join('\n\n');
  const client = await daemon();
  const { agent, model, effort, mode } = options;
  // A worktree needs the title now, because its branch is named after it.
  const title = options.title ?? issue?.title ?? (options.worktree ? titleOf(message) : undefined);
  const threadId = randomUUID();
  const thread = { id: threadId, ...place, agent, title, model, effort, mode };
  const made = await createThread(client, thread, options);
  // Trust is checked again, because a worktree's branch can have different hooks from the folder that it came from.
  const own = { ...place, cwd: made.cwd, removedIfRefused: options.worktree };
  await withTrust(client, own, options, () => deliver(client, threadId, message)).catch(async (error: unknown) => {
    // A refused message should not leave an empty thread. If the daemon did not answer, the message may have arrived.
    if (!hasCode(error, 'daemon_unavailable')) await deleteUnused(client, threadId).catch(() => {});
    throw error;
  });
  if (!options.json && !options.quiet) await showWorktree(client, made);
  const sent = { client, threadId, messageId: message.id, afterSeq: -1 };
  if (options.detach) report(options, await receiptFor(sent, options), threadId);
  else await followAnswer(sent, options);
}
