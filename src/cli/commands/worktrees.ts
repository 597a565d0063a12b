import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { totalsOf } from '../../client/review.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { withApproval } from '../approval.ts';
import { daemon } from '../daemon.ts';
import { CommandError } from '../exit.ts';
import { add } from '../grammar.ts';
import { everyThread, namedThread, placeOf } from '../ids.ts';
import type { MessageOptions } from '../live/answer.ts';
import { deliver, draft, titleOf } from '../message.ts';
import { withMessage, withWorktree } from '../options.ts';
import { countsOf, fileName } from '../render/changes.ts';
import { STATUS_PAINT } from '../render/paints.ts';
import { type SavedOptions, withSaved } from '../saved-prompt.ts';
import type { AskOptions } from '../terminal/keyboard.ts';
import { oneLine } from '../text/clean.ts';
import { shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { withTrust } from '../trust.ts';
import { createThread, followSetup, needsOf, settledReadiness, type WorktreeOptions } from '../worktree.ts';
import { deleteUnused } from '../worktree-removal.ts';

export function define(program: Command): void {
  const command = add(program, 'fanout', 'give one prompt to several agents, each in a worktree', fanout);
  withMessage(
    withWorktree(
      command
        .argument('<agents>', 'their names, such as claude,codex')
        .option('--machine <name>', 'work on another machine; needs -C')
        .option('-C, --cwd <folder>', 'start from this folder'),
    ),
  );
  add(program, 'compare [thread]', 'list the changes of the threads of a fanout side by side', compare);
  add(program, 'setup [thread]', "follow a worktree's setup, and say what it still lacks", setup)
    .option('--run [command]', 'run the setup command again, or run this one')
    .option('--include [file...]', 'copy these ignored files from the project, or all that are missing')
    .option('--always', 'with --include, also add them to .worktreeinclude');
}

async function fanout(
  names: string,
  words: string[],
  options: MessageOptions & SavedOptions & WorktreeOptions & { cwd?: string; machine?: string },
): Promise<void> {
  const hasText = options.saved !== undefined;
  const message = await draft(hasText && !words.length ? [''] : words, options.attach, hasText);
  const place = placeOf(options.cwd, options.machine);
  message.text = await withSaved(message.text, options, place);
  const client = await daemon();
  const shared = {
    ...place,
    title: titleOf(message),
    worktree: true,
    group: randomUUID(),
  };
  const threads: ThreadSummary[] = [];
  try {
    for (const agent of names.split(','))
      threads.push(await createThread(client, { ...shared, id: randomUUID(), agent }, options));
  } catch (error) {
    // If one thread cannot be created, the others are deleted, so that none starts.
    for (const { id } of threads) await deleteUnused(client, id, 'discard');
    throw error;
  }
  for (const thread of threads)
    await withTrust(client, thread, options, () => deliver(client, thread.id, { ...message, id: randomUUID() }));
  report(options, { threads }, ...threads.map(({ id }) => id));
  if (!options.json && !options.quiet)
    note(paint.dim(`See their work with \`afterturn compare ${shortId(threads[0]?.id ?? '')}\`.`));
}

async function compare(name: string | undefined, options: JsonOption): Promise<void> {
  const { client, summary } = await namedThread(name);
  const threads = await groupOf(client, summary);
  const diffs = await Promise.all(
    threads.map(({ id }) => client.call('getDiff', { threadId: id, view: 'branch', counts: true })),
  );
  const columns = diffs.map(({ files }) => new Map(files.map((file) => [file.path, countsOf(file)])));
  const paths = [...new Set(columns.flatMap((column) => [...column.keys()]))].sort();
  const rows = [
    ['', ...threads.map(({ status }) => STATUS_PAINT[status](status))],
    ...paths.map((file) => [fileName(file), ...columns.map((column) => column.get(file) ?? '')]),
    ['In all', ...diffs.map(({ files }) => countsOf(totalsOf(files)))],
  ];
  const lines = await table(rows, ['FILE', ...threads.map(({ id, agent }) => `${oneLine(agent)} ${shortId(id)}`)]);
  report(options, { threads: threads.map((thread, at) => ({ ...thread, diff: diffs[at] })) }, lines);
}

async function groupOf(client: Client, { worktree }: ThreadSummary): Promise<ThreadSummary[]> {
  if (!worktree?.group) throw new AfterturnError('invalid_input', 'That thread was not started by `afterturn fanout`.');
  const threads: ThreadSummary[] = [];
  for await (const thread of everyThread(client, { limit: 1000 }))
    if (thread.worktree?.group === worktree.group) threads.push(thread);
  return threads.sort((a, b) => a.createdAt - b.createdAt);
}

type SetupOptions = JsonOption & AskOptions & { run?: string | true; include?: string[] | true; always?: boolean };

async function setup(name: string | undefined, options: SetupOptions): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  const { run, include, always } = options;
  if (always && !include) throw new AfterturnError('invalid_input', '--always is about ignored files. Add --include.');
  if (include) {
    const paths = include === true ? (await client.call('getReadiness', { threadId })).uncopied : include;
    if (paths.length) await client.call('copyIgnoredFiles', { threadId, paths, always });
    if (!options.json) note(paths.length ? `Copied ${paths.map(oneLine).join(', ')}.` : 'No ignored file is missing.');
  }
  if (run) {
    await settledReadiness(client, threadId);
    await withApproval({ name: 'setup', flag: '--run' }, options, (answer) =>
      client.call('runSetup', { threadId, command: answer || (run === true ? undefined : run) }),
    );
  }
  const hasCommand = Boolean(run || summary.worktree?.setup);
  // A worktree that is removed still has the output of its setup command.
  const readiness = () => (hasCommand && summary.worktree?.removed ? undefined : settledReadiness(client, threadId));
  if (options.json && !run) {
    const command = hasCommand ? await client.call('getSetup', { threadId }) : undefined;
    return report(options, { ...command, ...(await readiness()) });
  }
  const follows = hasCommand && (run || !include);
  const result = follows
    ? await followSetup(client, threadId, options.json ? process.stderr : process.stdout)
    : undefined;
  const state = await readiness();
  const needs = state ? needsOf(threadId, state) : [];
  if (options.json) report(options, { ...result, ...state });
  else for (const line of needs.length || follows || include ? needs : ['The worktree is ready.']) note(line);
  if (result?.status === 'failed') throw new CommandError('failed', 'The setup command failed.');
}
