// Gives edited text the line ends of the text that it replaces.
import { diffArrays } from 'diff';
import { endsLinesWithCr, splitLines } from '../protocol/line-ends.ts';

/** Comparing lines blocks the daemon, so it is given up after this long. */
const DIFF_TIMEOUT_MS = 200;

/** A line that stays keeps its end. A changed line gets the end of the one that it replaces, or of the line above. */
export function withLineEndsOf(old: string, text: string): string {
  if (!old.includes('\r') && !text.includes('\r')) return text;
  const before = splitLines(old);
  const [first] = before.ends;
  if (!first) return text;
  const { lines } = splitLines(text, endsLinesWithCr(old) && endsLinesWithCr(text));
  if (before.ends.every((end) => !end || end === first)) return lines.join(first);
  const origins = originsOf(before.lines, lines);
  let end = first;
  return lines
    .map((line, at) => {
      end = before.ends[origins[at] ?? -1] || end;
      return at === lines.length - 1 ? line : line + end;
    })
    .join('');
}

/** For each new line, the index of the old line that it equals or replaces. An inserted line has none. */
function originsOf(old: string[], lines: string[]): (number | undefined)[] {
  const parts = diffArrays(old, lines, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return originsByContent(old, lines);
  const origins: (number | undefined)[] = [];
  let [next, removed] = [0, 0];
  for (const part of parts) {
    for (let at = 0; at < part.count && !part.removed; at++)
      origins.push(part.added ? (at < removed ? next - removed + at : undefined) : next + at);
    if (!part.added) next += part.count;
    removed = part.removed ? part.count : 0;
  }
  return origins;
}

/** For a change that is too large to compare: equal lines are paired in their order. */
function originsByContent(old: string[], lines: string[]): (number | undefined)[] {
  const places = new Map<string, number[]>();
  for (let at = old.length - 1; at >= 0; at--) {
    const line = old[at] as string;
    if (!places.get(line)?.push(at)) places.set(line, [at]);
  }
  return lines.map((line) => places.get(line)?.pop());
}
