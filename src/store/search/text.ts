// What of an item is searched, and the terms that stand for it in the index.
import { stripVTControlCharacters } from 'node:util';
import type { Item } from '../../protocol/records.ts';

/** From here up lie Chinese, Japanese and Korean, where two characters make a word. */
const FIRST_WIDE = 0x2e80;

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
    for (let at = 0; at < word.length - 1; at++) {
      const end = at + (word.charCodeAt(at) >= FIRST_WIDE && word.charCodeAt(at + 1) >= FIRST_WIDE ? 2 : 3);
      if (end <= word.length) grams.add(word.slice(at, end));
    }
  }
  return [...grams];
}
