import { cutAt } from '../../protocol/text.ts';

interface Bound {
  lines: number;
  chars: number;
}

/** The browser can lay out this much text at once without a noticeable delay. */
export const PIECE: Bound = { lines: 400, chars: 30_000 };
const TAIL: Bound = { lines: 12, chars: 2000 };

/** Returns the end offset of the longest part that starts at `from` and fits in `bound`. */
export function endOfHead(text: string, bound: Bound, from = 0): number {
  let end = from;
  for (let line = 0; line < bound.lines && end < text.length; line++) end = text.indexOf('\n', end) + 1 || text.length;
  if (end - from <= bound.chars) return end;
  const lineEnd = text.lastIndexOf('\n', from + bound.chars) + 1;
  return lineEnd > from ? lineEnd : cutAt(text, from + bound.chars);
}

function startOfTail(text: string): number {
  let start = text.length - 1;
  for (let line = 0; line < TAIL.lines && start > 0; line++) start = text.lastIndexOf('\n', start - 1);
  // The offset moves in fixed steps, so that the tail of one long, growing line does not shift with every character.
  return Math.max(start + 1, cutAt(text, (Math.floor(text.length / TAIL.chars) - 1) * TAIL.chars));
}

/** Splits a text into a head that fits `bound`, a middle to hide, and a tail in which streamed text appears. */
export function clip(text: string, bound: Bound): { head: string; middle: string; tail: string } {
  const headEnd = endOfHead(text, bound);
  const tailStart = headEnd === text.length ? headEnd : Math.max(headEnd, startOfTail(text));
  return { head: text.slice(0, headEnd), middle: text.slice(headEnd, tailStart), tail: text.slice(tailStart) };
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Estimates how many lines a text takes on screen once its long lines wrap. */
export function guessLines(lines: number, chars: number): number {
  return Math.max(lines, Math.ceil(Math.min(chars, PIECE.chars) / 100));
}
