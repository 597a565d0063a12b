import { randomUUID } from 'node:crypto';
import { type Command, Option } from 'commander';
import { type LineComment, reviewMessage } from '../../client/review.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { ChangedFile, Patch } from '../../protocol/git.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { chosenTurn, turnsOf } from '../find-turn.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { deliver } from '../message.ts';
import { countsOf, fileName, patchLines } from '../render/changes.ts';
import { clean, spelledOut } from '../text/clean.ts';
import { counted } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';

interface DiffOptions extends JsonOption {
  turn?: string | true;
  branch?: string | true;
  stat?: boolean;
}

export function define(program: Command): void {
  add(program, 'diff [thread]', 'print what is uncommitted, or what a turn or the branch changed', diff)
    .addOption(
      new Option('--turn [turn]', 'the changes of a turn from `afterturn turns` (default: the last)').conflicts(
        'branch',
      ),
    )
    .option('--branch [base]', 'all changes since the branch diverged from its base')
    .option('--stat', 'only list the files');
  add(program, 'comment <thread> <comment...>', 'send comments, each "FILE:LINE text", as one message', comment);
}

async function diff(name: string | undefined, options: DiffOptions): Promise<void> {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const which = options.turn === true ? 'last' : options.turn;
  const turn = which === undefined ? undefined : chosenTurn(await turnsOf(named), which, threadId).id;
  const view = options.branch ? 'branch' : undefined;
  const base = options.branch === true ? undefined : options.branch;
  const list = await client.call('getDiff', { threadId, turn, view, base, counts: !!(options.stat || options.json) });
  if (options.json) return report(options, list);
  const { files, skipped, gap } = list;
  if (gap) note(paint.yellow(clean(gap.text)));
  else if (!files.length && !skipped.length) note('No changes.');
  for (const file of skipped) note(paint.yellow(`Too large or unreadable, so not shown: ${fileName(file)}`));
  if (options.stat) return print(await table(files.map(statRow)));
  for (let start = 0; start < files.length; ) {
    const batch = files.slice(start, start + LIMITS.patchesPerCall);
    const versions = batch.map((file) => (isSubmodule(file) ? {} : { before: file.before?.id, after: file.after?.id }));
    const { patches } = await client.call('getPatches', { threadId, files: versions });
    print(patches.map((patch, at) => fileDiff(batch[at] as ChangedFile, patch)));
    start += patches.length;
  }
}

const isSubmodule = ({ before, after }: ChangedFile) => [before?.mode, after?.mode].includes(SUBMODULE);

export function statRow(file: ChangedFile): string[] {
  const names = [file.oldPath, file.path].flatMap((each) => (each === undefined ? [] : fileName(each)));
  return [file.change, names.join(' → '), countsOf(file), file.byAgent ? paint.dim('edit tool') : ''];
}

function fileDiff(file: ChangedFile, { patch, omitted }: Patch): string {
  const { path, oldPath = path, before, after } = file;
  const [from, to] = [before ? fileName(`a/${oldPath}`) : '/dev/null', after ? fileName(`b/${path}`) : '/dev/null'];
  const head = [paint.bold(`--- ${from}`), paint.bold(`+++ ${to}`)];
  if (before && after && before.mode !== after.mode) head.unshift(`Mode ${before.mode} → ${after.mode}`);
  if (isSubmodule(file)) head.push(`Submodule ${before?.id ?? 'none'} → ${after?.id ?? 'none'}`);
  if (omitted) head.push(omitted === 'binary' ? 'A binary file.' : 'Too large to show.');
  return [...head, ...patchLines(patch, spelledOut)].join('\n');
}

async function comment(name: string, given: string[], options: JsonOption): Promise<void> {
  const comments = given.map((each): LineComment => {
    const [, path, line, text] = /^(.+?):(\d+):?\s+(\S.*)$/s.exec(each) ?? [];
    if (path && text) return { path, line: Number(line), text };
    throw new AfterturnError('invalid_input', `Write each comment as "FILE:LINE text", not as "${each}".`);
  });
  const { client, threadId } = await namedThread(name);
  const receipt = await deliver(client, threadId, { id: randomUUID(), text: reviewMessage(comments), files: [] });
  report(options, receipt, `Sent ${counted(comments.length, 'comment')} as one message.`);
}
