// Holds the translations that have been loaded. The text of a chunk is loaded together with the chunk.
import type { MessageFormatElement } from '@formatjs/icu-messageformat-parser';
import { firstCatalog, language } from './choice.ts';

/** A message as the build has parsed it. One without placeholders is its text. */
export type Parsed = string | MessageFormatElement[];

export interface BuiltCatalog {
  messages: Record<string, Parsed>;
  /** The file with the text of each chunk that is loaded on demand, by the chunk's file. */
  chunks?: Record<string, string>;
}

// Modules word their constants as they load, so they must all wait for this.
const first = firstCatalog && ((await firstCatalog) as BuiltCatalog | undefined);
if (first) document.documentElement.lang = language;

export const translations = first?.messages ?? {};

/** Loads the text of a chunk, if it has any. `read` gives a file's content, or nothing if it was read before. */
export async function loadTextOf(chunk: string, read: (file: string) => Promise<string | undefined>): Promise<void> {
  const file = first?.chunks?.[chunk];
  const content = file && (await read(file));
  if (content) Object.assign(translations, (JSON.parse(content) as BuiltCatalog).messages);
}
