// Holds the translations that have been loaded. The text of a chunk is loaded together with the chunk.
import type { MessageFormatElement } from '@formatjs/icu-messageformat-parser';

/** A message as the build has parsed it. One without placeholders is its text. */
export type Parsed = string | MessageFormatElement[];

export interface BuiltCatalog {
  /** Messages with consecutive ids, by the id of the first. Ids for each would be a third of the file. */
  runs: Record<string, Parsed[]>;
  /** The file with the text of each chunk that is loaded on demand, by the chunk's file. */
  chunks?: Record<string, string>;
  /** The daemon's sentences, by their English. */
  daemon?: Record<string, string>;
}

declare global {
  /** The text of the first page, which boot.ts has loaded. English needs none. */
  var firstCatalog: BuiltCatalog | undefined;
}

const first = globalThis.firstCatalog;

export const translations: Record<string, Parsed> = {};
if (first) addCatalog(first);
export const daemonSentences = first?.daemon;

/** Returns the file with a chunk's text, unless the chunk has none or the page is in English. */
export const catalogOf = (chunk: string) => first?.chunks?.[chunk];

export function addCatalog({ runs }: BuiltCatalog): void {
  for (const [id, run] of Object.entries(runs))
    for (const [index, text] of run.entries()) translations[index ? Number(id) + index : id] = text;
}
