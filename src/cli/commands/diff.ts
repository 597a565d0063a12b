import { randomUUID } from 'node:crypto';
import { type Command, Option } from 'commander';
import { cutAt, partnersIn, spansOf } from '../../client/changed-words.ts';
import { type LineComment, type PatchLine, reviewMessage } from '../../client/review.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { ChangedFile, FileList, Patch } from '../../protocol/git.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { chosenTurn, turnsOf } from '../find-turn.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { deliver } from '../message.ts';
import { countsOf, fileName, patchLines } from '../render/changes.ts';
import { clean, spelledOut } from '../text/clean.ts';
import { counted, dotted } from '../text/format.ts';
import { isTerminal, type JsonOption, note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';

export interface SourceOptions extends JsonOption {
  turn?: string | true;
  branch?: string | true;
}

interface DiffOptions extends SourceOptions {
  stat?: boolean;
  ignoreWhitespace?: boolean;
  unviewed?: boolean;
}

export function define(program: Command): void {
  withSourceOptions(
    add(program, 'diff [thread]', 'print what is uncommitted, or what a turn or the branch changed', diff),
  )
    .option('--stat', 'only list the files')
    .option('-w, --ignore-whitespace', 'hide changes of whitespace')
    .option('--unviewed', 'leave out the files that are marked as viewed');
  add(program, 'comment <thread> <comment...>', 'send comments, each "FILE:LINE text", as one message', comment);
}

/** Adds the options that choose a diff other than the uncommitted changes. */
export function withSourceOptions(command: Command): Command {
  const turn = new Option('--turn [turn]', 'the changes of a turn from `afterturn turns` (default: the last)');
  return command
    .addOption(turn.conflicts('branch'))
    .option('--branch [base]', 'all changes since the branch diverged from its base');
}

export async function sourceOf(named: Awaited<ReturnType<typeof namedThread>>, options: SourceOptions) {
  const which = options.turn === true ? 'last' : options.turn;
  const turn = which === undefined ? undefined : chosenTurn(await turnsOf(named), which, named.threadId).id;
  const view = options.branch ? ('branch' as const) : undefined;
  return { turn, view, base: options.branch === true ? undefined : options.branch };
}

export function conflictNotes({ conflicts = [] }: FileList): string[] {
  return conflicts.map(({ path, kind }) =>
    paint.red(`${kind === 'unmerged' ? 'In conflict' : 'Has conflict markers'}: ${fileName(path)}`),
  );
}

async function diff(name: string | undefined, options: DiffOptions): Promise<void> {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const { ignoreWhitespace, unviewed } = options;
  const counts = !!(options.stat || options.json);
  const list = await client.call('getDiff', { threadId, ...(await sourceOf(named, options)), counts });
  if (unviewed) list.files = list.files.filter(({ viewed }) => !viewed);
  if (options.json) return report(options, list);
  const { files, skipped, gap } = list;
  if (gap) note(paint.yellow(clean(gap.text)));
  else if (!files.length && !skipped.length) note(unviewed ? 'No changes are left to view.' : 'No changes.');
  note(conflictNotes(list));
  for (const file of skipped) note(paint.yellow(`Too large or unreadable, so not shown: ${fileName(file)}`));
  if (options.stat) return print(await table(files.map(statRow)));
  for (let start = 0; start < files.length; ) {
    const batch = files.slice(start, start + LIMITS.patchesPerCall);
    const versions = batch.map((file) => (isSubmodule(file) ? {} : { before: file.before?.id, after: file.after?.id }));
    const { patches } = await client.call('getPatches', { threadId, files: versions, ignoreWhitespace });
    print(patches.map((patch, at) => fileDiff(batch[at] as ChangedFile, patch)));
    start += patches.length;
  }
}

export const isSubmodule = ({ before, after }: ChangedFile) => [before?.mode, after?.mode].includes(SUBMODULE);

export function statRow(file: ChangedFile): string[] {
  const names = [file.oldPath, file.path].flatMap((each) => (each === undefined ? [] : fileName(each)));
  return [
    file.change,
    names.join(' → '),
    countsOf(file),
    paint.dim(dotted(file.byAgent && 'edit tool', file.viewed && 'viewed')),
  ];
}

export function fileDiff(file: ChangedFile, { patch, omitted }: Patch): string {
  const { path, oldPath = path, before, after } = file;
  const [from, to] = [before ? fileName(`a/${oldPath}`) : '/dev/null', after ? fileName(`b/${path}`) : '/dev/null'];
  const head = [paint.bold(`--- ${from}`), paint.bold(`+++ ${to}`)];
  if (before && after && before.mode !== after.mode) head.unshift(`Mode ${before.mode} → ${after.mode}`);
  if (isSubmodule(file)) head.push(`Submodule ${before?.id ?? 'none'} → ${after?.id ?? 'none'}`);
  if (omitted) head.push(omitted === 'binary' ? 'A binary file.' : 'Too large to show.');
  return [...head, ...patchLines(patch, spelledOut, withWordsMarked)].join('\n');
}

const KIND_OF_SIGN: Record<string, PatchLine['kind']> = { '+': 'added', '-': 'removed' };

function withWordsMarked(patch: string[]): string[] {
  if (!isTerminal(process.stdout)) return patch;
  const lines = patch.map((line) => ({ kind: KIND_OF_SIGN[line.charAt(0)] ?? 'same', text: line.slice(1) }));
  const partners = partnersIn(lines);
  return lines.map(({ text }, index) => {
    const pieces = cutAt(text, spansOf(lines, partners, index)).map((piece, at) =>
      at % 2 ? paint.inverse(piece) : piece,
    );
    return `${patch[index]?.charAt(0)}${pieces.join('')}`;
  });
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
