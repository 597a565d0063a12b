// Takes one hunk of a patch back. All text here has one character for each byte, so no encoding is assumed.

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A range without lines is numbered by the line before it. */
const startOf = (line = '', count = '1') => Number(line) - (count === '0' ? 0 : 1);

/**
 * Returns `after` without the hunk that has this header, or nothing if the patch has no such hunk. Lines are copied from
 * the two versions and not from the patch, so a change of whitespace that the patch hides is kept.
 */
export function withoutHunk(before: string, after: string, patch: string, header: string): string | undefined {
  const wanted = HEADER.exec(header);
  const patchLines = patch.split('\n');
  const at = patchLines.findIndex((line) => HEADER.exec(line)?.[0] === wanted?.[0]);
  if (!wanted || at < 0) return undefined;
  const [old, present] = [linesOf(before), linesOf(after)];
  let [oldAt, presentAt] = [startOf(wanted[1], wanted[2]), startOf(wanted[3], wanted[4])];
  const lines = present.slice(0, presentAt);
  for (const [sign] of patchLines.slice(at + 1)) {
    if (sign === undefined || sign === '@') break;
    if (sign === '-') lines.push(old[oldAt++] ?? '');
    else if (sign === '+') presentAt++;
    else if (sign === ' ') {
      lines.push(present[presentAt++] ?? '');
      oldAt++;
    }
  }
  // With whitespace hidden, a last line without a line break can get lines after it.
  const lineEnd = old[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  return lines
    .concat(present.slice(presentAt))
    .map((line, index, all) => (line.endsWith('\n') || index === all.length - 1 ? line : line + lineEnd))
    .join('');
}
