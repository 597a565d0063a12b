// Applies `--keep` and `--include` to the files of a rewind or an undo, and formats the list of those files.
import { AfterturnError } from '../protocol/errors.ts';
import type { ExcludedFile, RewindFile, RewindPreview } from '../protocol/rewind.ts';
import { choicesIn } from '../protocol/rewind-choices.ts';
import { CommandError } from './exit.ts';
import { oneLine } from './text/clean.ts';
import { paint } from './text/output.ts';

export interface FileOptions {
  keep?: string[];
  include?: string[];
}

function covers(name: string, { path }: { path: string }): boolean {
  return name === '.' || `${path}/`.startsWith(`${name.replace(/^\.\/|\/$/g, '')}/`);
}

/** The preview with `--keep` and `--include` applied. A folder stands for all that is in it, and `.` for everything. */
export function withChoices(preview: RewindPreview, { keep = [], include = [] }: FileOptions): RewindPreview {
  const isIn = (names: string[]) => (file: { path: string }) => names.some((name) => covers(name, file));
  const others = [...preview.leftOut, ...preview.blocked];
  const unknown =
    keep.find((name) => ![...preview.files, ...others].some((file) => covers(name, file))) ??
    include.find((name) => !choicesIn(preview).some((file) => covers(name, file)));
  if (unknown !== undefined && !preview.refusal)
    throw new CommandError(
      'not_found',
      `"${unknown}" is not among the files that can be chosen. --preview lists their paths.`,
    );
  const files = choicesIn(preview).filter((file) => preview.files.includes(file) || isIn(include)(file));
  const chosen = new Set<RewindFile | ExcludedFile>(files.filter((file) => !isIn(keep)(file)));
  const kept = [...preview.files, ...preview.blocked].filter(isIn(keep));
  return {
    ...preview,
    refusal: keep.includes('.') ? undefined : preview.refusal,
    files: files.filter((file) => chosen.has(file)),
    leftOut: [
      ...kept.map((file) => ({ ...file, reason: 'You chose to keep it.' })),
      ...preview.leftOut.filter((file) => !chosen.has(file)),
    ],
    blocked: preview.blocked.filter((file) => !chosen.has(file) && !isIn(keep)(file)),
  };
}

/** Builds the `only` input, which limits the call to the previewed files. Throws if any file is blocked. */
export function onlyOf({ files, blocked, refusal }: RewindPreview) {
  const problem = refusal ?? 'Later edits would be lost. Name each of these files with --keep or --include.';
  if (!blocked.length && !refusal) return files.map(({ path, version }) => ({ path, version }));
  const named = blocked.map(({ path, reason }) => oneLine(`${path}: ${reason}`));
  throw new AfterturnError('files_changed', [`Nothing was changed. ${problem}`, ...named].join('\n'));
}

export function fileLines(preview?: RewindPreview): string[] {
  if (!preview) return [];
  const line = (word: string, { path, reason }: RewindFile | ExcludedFile) =>
    `  ${word.padEnd(8)} ${oneLine(reason ? `${path}: ${reason}` : path)}`;
  const changed = (byCommand: boolean) =>
    preview.files.filter(({ by }) => (by === 'command') === byCommand).map((file) => line(file.action, file));
  const byCommand = changed(true);
  const lines = [
    ...changed(false),
    ...(byCommand.length ? [paint.dim('  Changed while the agent ran a command:'), ...byCommand] : []),
    ...(byCommand.length && preview.leftOut.length + preview.blocked.length ? [paint.dim('  Not reverted:')] : []),
    ...preview.leftOut.map((file) => paint.dim(line('leave', file))),
    ...preview.blocked.map((file) => paint.red(line('blocked', file))),
    ...(preview.refusal ? [paint.red(oneLine(preview.refusal))] : []),
  ];
  return lines.length ? lines : ['  No file changes.'];
}
