import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { expectHint, type PublishOptions, previewPush, publish, withPreview } from '../publish.ts';
import { fileName } from '../render/changes.ts';
import { oneLine } from '../text/clean.ts';
import { dotted } from '../text/format.ts';
import { note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { conflictNotes, statRow } from './diff.ts';

export function define(program: Command): void {
  withPreview(
    add(program, 'commit [thread] [path...]', "commit a thread's changes, or those paths", commit)
      .option('-m, --message <text>', 'the commit message')
      .option('--conflict-markers', 'commit even if that adds conflict markers'),
  );
  withPreview(add(program, 'push [thread]', "push a thread's branch", push));
}

async function commit(
  name: string | undefined,
  paths: string[],
  options: PublishOptions & { message?: string; conflictMarkers?: boolean },
): Promise<void> {
  const { message, conflictMarkers, preview, expect: previewId } = options;
  if (preview) return previewCommit(name, paths, options);
  if (message === undefined) throw new AfterturnError('invalid_input', 'Give the commit message with -m.');
  const made = await publish(name, options, 'commit', {
    message,
    paths: paths.length ? paths : undefined,
    previewId,
    conflictMarkers,
  });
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
  note(conflictNotes(list));
  note(repositories.map((folder) => `Another repository, and left out: ${fileName(folder)}`));
  expectHint(previewId);
}

async function push(name: string | undefined, options: PublishOptions): Promise<void> {
  if (options.preview) return previewPush(name, options);
  const pushed = await publish(name, options, 'push', { previewId: options.expect });
  report(options, pushed, oneLine(`Pushed ${pushed.branch} to ${pushed.remote}`));
}
