// What of an item is searched, and the terms that stand for it in the index.
import { stripVTControlCharacters } from 'node:util';
import type { Item } from '../../protocol/records.ts';

/** From here up lie Chinese, Japanese and Korean, where two characters make a word. */
const FIRST_WIDE = 0x2e80;
const LONG_GRAM = 6;
const LETTER_RUNS = new RegExp(`[a-z]{${LONG_GRAM},}`, 'g');
/** A prime, so that every letter counts. */
const LONG_GRAM_TERMS = 46_649;

export function textOf(item: Item): string {
  return partsOf(item).filter(Boolean).join('\n').normalize();
}

function partsOf(item: Item): (string | undefined)[] {
  switch (item.kind) {
    case 'user':
      return [item.text, ...item.attachments.map(({ name }) => name)];
    case 'plan':
      return [item.text, ...(item.entries ?? []).map(({ text }) => text)];
    case 'tool':
      return [
        item.input?.includes(item.title) ? undefined : item.title,
        item.input,
        item.output && stripVTControlCharacters(item.output),
        ...(item.diffs ?? []).flatMap(({ path, patch }) => [path, patch]),
      ];
    case 'text':
    case 'reasoning':
    case 'notice':
      return [item.text];
  }
}

/** Each run of three characters, or of two wide ones. Any part of a word has only grams that the word has too. */
export function gramsOf(words: string[]): string[] {
  const grams = new Set<string>();
  for (const word of words) {
    addLongGrams(grams, word);
    for (let at = 0; at < word.length - 1; at++) {
      const end = at + (word.charCodeAt(at) >= FIRST_WIDE && word.charCodeAt(at + 1) >= FIRST_WIDE ? 2 : 3);
      if (end <= word.length) grams.add(word.slice(at, end));
    }
  }
  return [...grams];
}

/**
 * A long text has nearly every run of three letters, so those alone would make it a candidate for any word. Runs of
 * six tell them apart. They share a fixed number of terms, since a term costs far more room than a mention of one.
 */
function addLongGrams(grams: Set<string>, word: string): void {
  for (const letters of word.match(LETTER_RUNS) ?? []) {
    for (let at = 0; at + LONG_GRAM <= letters.length; at++) {
      const number = Number.parseInt(letters.slice(at, at + LONG_GRAM), 36);
      grams.add(`~${(number % LONG_GRAM_TERMS).toString(36)}`);
    }
  }
}
