// The command line and the web app share this code for patches and review comments.

import { firstChars } from '../protocol/text.ts';

export interface PatchLine {
  kind: 'added' | 'removed' | 'same' | 'gap';
  /** `before` and `after` are the line's numbers in the old and in the new file. */
  before?: number;
  after?: number;
  text: string;
  /** This is the file's last line, and it has no line break. */
  unended?: boolean;
  /** The first line of each hunk has the hunk's `@@` header. */
  hunk?: string;
}

export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let [before, after] = [1, 1];
  let header: string | undefined;
  for (const line of patch ? patch.replace(/\r?\n$/, '').split(/\r?\n/) : []) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)\S*( @@)?/.exec(line);
    const text = line.slice(1);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (line.startsWith('@@')) {
      if (lines.length) lines.push({ kind: 'gap', text: '' });
    } else if (line.startsWith('+')) lines.push({ kind: 'added', after: after++, text });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', before: before++, text });
    else if (line.startsWith('\\')) Object.assign(lines.at(-1) ?? {}, { unended: true });
    else lines.push({ kind: 'same', before: before++, after: after++, text });
    if (header) Object.assign(lines.at(-1) ?? {}, { hunk: header });
    header = hunk?.[0];
  }
  return lines;
}

export interface LineComment {
  path: string;
  line: number;
  /** The comment is on a removed line, so `line` is a line number in the old file. */
  removed?: boolean;
  /** The comment was written on a different version of the file than the one under review. */
  outdated?: boolean;
  code?: string;
  text: string;
}

export const QUOTED_CHARS = 300;

/** Formats each comment for the agent, sorted by file and line. */
export function commentTexts(comments: LineComment[]): string[] {
  const sorted = comments.toSorted((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
  return sorted.map(({ path, line, removed, outdated, code, text }) => {
    const quote = code?.trim() ? `> ${firstChars(code.trim(), QUOTED_CHARS)}\n\n` : '';
    const remark = removed ? ' (removed line)' : outdated ? ' (the line may have moved or changed since)' : '';
    return `${path}:${line}${remark}\n${quote}${text.trim()}`;
  });
}

export function reviewMessage(comments: LineComment[]): string {
  return [
    'Please address these review comments. Paths start at the top of the repository.',
    ...commentTexts(comments),
  ].join('\n\n');
}

export function totalsOf(files: { added?: number; removed?: number }[]): { added: number; removed: number } {
  const total = (field: 'added' | 'removed') => files.reduce((sum, file) => sum + (file[field] ?? 0), 0);
  return { added: total('added'), removed: total('removed') };
}
