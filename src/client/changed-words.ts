// Finds the words that differ between a removed line and the added line that replaces it.
import { diffArrays } from 'diff';
import type { PatchLine } from './review.ts';

/** The start and the end of a stretch of a line's text. */
export type Span = [from: number, to: number];

/** These two bound the work for a pair of lines. A pair that exceeds either gets no marks. */
const MAX_LINE_CHARS = 1000;
const MAX_EDITS = 60;
/** If less than this share of two lines is the same, marks would only be noise. */
const MIN_SHARED = 0.3;
/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORDS =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\s+|./gsu;

/** Pairs each removed line with the added line at the same place in the run that follows. It maps indexes both ways. */
export function partnersIn(lines: Pick<PatchLine, 'kind'>[]): Map<number, number> {
  const partners = new Map<number, number>();
  let [next, end] = [0, 0];
  for (const [index, { kind }] of lines.entries()) {
    if (kind === 'removed') [next, end] = [end === index ? next : index, index + 1];
    else if (kind === 'added' && next < end) partners.set(index, next).set(next++, index);
    else next = end;
  }
  return partners;
}

export function changedWords(before: string, after: string): Record<'removed' | 'added', Span[]> {
  const spans = { removed: [] as Span[], added: [] as Span[] };
  if (Math.max(before.length, after.length) > MAX_LINE_CHARS) return spans;
  const parts = diffArrays(before.match(WORDS) ?? [], after.match(WORDS) ?? [], { maxEditLength: MAX_EDITS }) ?? [];
  const at = { removed: 0, added: 0 };
  let shared = 0;
  for (const part of parts) {
    const text = part.value.join('');
    const side: keyof typeof at | undefined = part.added ? 'added' : part.removed ? 'removed' : undefined;
    if (side) spans[side].push([at[side], at[side] + text.length]);
    else shared += text.trim().length;
    for (const moved of side ? [side] : (['removed', 'added'] as const)) at[moved] += text.length;
  }
  const shorter = Math.min(before.trim().length, after.trim().length);
  return shared >= MIN_SHARED * shorter ? spans : { removed: [], added: [] };
}

/** Returns the changed words of one line of a patch. */
export function spansOf(
  lines: Pick<PatchLine, 'kind' | 'text'>[],
  partners: Map<number, number>,
  index: number,
): Span[] {
  const [line, other] = [lines[index], lines[partners.get(index) ?? -1]];
  if (!line || !other) return [];
  return line.kind === 'added'
    ? changedWords(other.text, line.text).added
    : changedWords(line.text, other.text).removed;
}

/** Cuts `text`, which starts at `offset` in its line, where the spans begin and end. Every second piece is a changed one. */
export function cutAt(text: string, spans: Span[], offset = 0): string[] {
  const cuts = [0, ...spans.flat().map((at) => Math.max(0, at - offset)), text.length];
  return cuts.slice(1).map((to, index) => text.slice(cuts[index], to));
}
