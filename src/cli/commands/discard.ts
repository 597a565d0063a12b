import { createHash } from 'node:crypto';
import { type Command, Option } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import { changeKey, shownFile } from '../../protocol/file-version.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { CommandError } from '../exit.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { fileName } from '../render/changes.ts';
import { confirm } from '../terminal/confirm.ts';
import { counted, shortId } from '../text/format.ts';
import { note, paint, report } from '../text/output.ts';
import { type TrustOptions, withTrust } from '../trust.ts';
import { fileDiff, isSubmodule, type SourceOptions, sourceOf, withSourceOptions } from './diff.ts';

interface DiscardOptions extends SourceOptions, TrustOptions {
  hunk?: string;
  ignoreWhitespace?: boolean;
  preview?: boolean;
  expect?: string;
  force?: boolean;
  undo?: boolean;
}

const ID_CHARS = 12;

export function define(program: Command): void {
  withSourceOptions(add(program, 'discard <thread> [path]', "discard a file's change, or one hunk of it", discard))
    .option('--hunk <number>', 'only this hunk of the file, counted from 1')
    .option('-w, --ignore-whitespace', 'count hunks as `diff -w` shows them, and keep changes of whitespace')
    .addOption(
      new Option('--preview', 'only show what would be discarded, and print an id for --expect').conflicts('expect'),
    )
    .option('--expect <id>', 'do not ask, and do nothing if the file changed since the preview with this id')
    .option('-f, --force', 'do not ask')
    .option('--undo', 'bring back the latest discard')
    .option('--trust', "trust the repository's filters without asking");
  withSourceOptions(
    add(program, 'viewed <thread> <path...>', 'mark files as viewed, until they change again', viewed),
  ).option('--undo', 'mark them as not viewed');
}

function fileAt(files: ChangedFile[], path: string): ChangedFile {
  const name = path.replace(/^\.\//, '');
  const file = files.find((each) => each.path === name) ?? files.find(({ oldPath }) => oldPath === name);
  if (file) return file;
  throw new AfterturnError(
    'not_found',
    `${fileName(path)} is not among the changes. Paths start at the top of the checkout.`,
  );
}

async function discard(name: string, path: string | undefined, options: DiscardOptions): Promise<void> {
  if (options.undo) return undo(name, path, options);
  if (path === undefined) throw new AfterturnError('invalid_input', 'Name the file whose change to discard.');
  const named = await namedThread(name);
  const { client, threadId, summary } = named;
  const { ignoreWhitespace } = options;
  const source = await sourceOf(named, options);
  const file = fileAt((await client.call('getDiff', { threadId, ...source, counts: false })).files, path);
  const versions = { before: file.before?.id, after: file.after?.id };
  const whole = isSubmodule(file)
    ? { patch: '' }
    : await client.call('getPatch', { threadId, ...versions, ignoreWhitespace });
  const hunks = whole.patch ? whole.patch.split(/(?<=\n)(?=@@ )/) : [];
  const chosen = options.hunk === undefined ? undefined : hunks[Number(options.hunk) - 1];
  if (options.hunk !== undefined && chosen === undefined)
    throw new AfterturnError(
      'invalid_input',
      `${fileName(path)} has ${counted(hunks.length, 'hunk')}, and no hunk "${options.hunk}".`,
    );
  const hunk = chosen?.match(/^@@ .*? @@/)?.[0];
  const what = `${hunk ? `hunk ${options.hunk} of` : 'the change to'} ${fileName(file.path)}`;
  const shown = fileDiff(file, chosen ? { patch: chosen } : whole);
  const previewId = createHash('sha256')
    .update(`${changeKey(file)}${chosen}`)
    .digest('hex')
    .slice(0, ID_CHARS);
  if (options.preview) {
    report(options, { file, patch: chosen ?? whole.patch, previewId }, shown);
    if (!options.json)
      note(paint.dim(`To discard exactly this or nothing, give --expect ${previewId} in place of --preview.`));
    return;
  }
  if (options.expect !== undefined && options.expect !== previewId)
    throw new AfterturnError('files_changed', `Nothing was discarded, since ${what} is not what the preview showed.`);
  if (!options.force && options.expect === undefined) {
    const isSure = await confirm(options, shown.split('\n'), `Discard ${what}?`, 'Discard');
    if (isSure === undefined) throw new CommandError('needs_user', `This would discard ${what}. Add --force to do it.`);
    if (!isSure) throw new CommandError('stopped', 'Nothing was changed.');
  }
  const input = { threadId, ...source, file: shownFile(file), hunk, ignoreWhitespace };
  const done = await withTrust(client, summary, options, () => client.call('discard', input));
  report(options, done, `Discarded ${what}. \`afterturn discard ${shortId(threadId)} --undo\` brings it back.`);
}

async function undo(name: string, path: string | undefined, options: DiscardOptions): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const { rewinds } = await client.call('listRewinds', { threadId });
  const latest = rewinds.find(({ kind, about }) => kind === 'discard' && (path === undefined || about === path));
  if (!latest) throw new AfterturnError('not_found', 'There is no discard to undo.');
  const { files, leftOut, blocked } = await client.call('previewUndo', { threadId, rewindId: latest.id });
  const [stuck] = [...leftOut, ...blocked];
  if (stuck)
    throw new AfterturnError('files_changed', `${fileName(stuck.path)} cannot be brought back. ${stuck.reason}`);
  const changed = files.find(({ reason }) => reason);
  if (changed && !options.force)
    throw new CommandError(
      'needs_user',
      `${fileName(changed.path)} has changed since the discard. Add --force to replace it; that can be undone too.`,
    );
  const only = files.map((file) => ({ path: file.path, version: file.version }));
  const done = await client.call('undoRewind', { threadId, rewindId: latest.id, only });
  report(options, done, `Brought back ${fileName(latest.about ?? '')}.`);
}

async function viewed(name: string, paths: string[], options: SourceOptions & { undo?: boolean }): Promise<void> {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const list = await client.call('getDiff', { threadId, ...(await sourceOf(named, options)), counts: false });
  const files = paths.map((path) => shownFile(fileAt(list.files, path)));
  for (let at = 0; at < files.length; at += LIMITS.patchesPerCall)
    await client.call('markViewed', {
      threadId,
      files: files.slice(at, at + LIMITS.patchesPerCall),
      viewed: !options.undo,
    });
  report(options, { files }, `Marked ${counted(files.length, 'file')} as ${options.undo ? 'not viewed' : 'viewed'}.`);
}
