// Splits Markdown into top-level blocks, so that a streaming reply only has to parse and render its last ones.
import { newLexer } from '../../protocol/markdown/parse.ts';

/** A longer block is shown as clipped plain text, and is not parsed again each time it grows. */
export const MAX_BLOCK_CHARS = 30_000;
const PART_CHARS = 3000;
const FENCE = /```|~~~/;

/** Splits `source` into blocks. Joining the blocks gives exactly `source`. */
function blocksOf(source: string): string[] {
  const starts: number[] = [];
  let cursor = 0;
  try {
    for (const token of newLexer().blockTokens(source, [])) {
      const raw = token.raw.trimEnd();
      if (!raw) continue;
      // The lexer adds line breaks to the `raw` of some tokens that it merges, so only the first line is sure to match.
      const [firstLine = ''] = raw.split('\n', 1);
      const start = source.indexOf(firstLine, cursor);
      if (start < 0) break;
      // The meaning of an indented line depends on the text above it, so it stays in the previous block.
      if (!starts.length) starts.push(0);
      else if (!/^( {4}|\t)/.test(raw)) starts.push(start);
      cursor = start + (source.startsWith(raw, start) ? raw : firstLine).length;
    }
  } catch {
    // The nesting overflowed the lexer's stack. Return one block, which is then shown as plain text.
    return [source];
  }
  return starts.length ? starts.map((start, index) => source.slice(start, starts[index + 1])) : [source];
}

export class BlockSplitter {
  #text = '';
  #settled: string[] = [];
  #settledChars = 0;
  /** The last blocks, which more text can still change or merge. */
  #open: string[] = [];
  #parsedChars = 0;
  #blocks: string[] = [];

  split(source: string, growing: boolean): string[] {
    const text = source.replace(/\r\n?/g, '\n');
    if (text === this.#text && (growing || this.#parsedChars === text.length)) return this.#blocks;
    if (!text.startsWith(this.#text)) this.#reset();
    if (growing && this.#canPutOffParsing(text)) this.#open.push(this.#open.pop() + text.slice(this.#text.length));
    else this.#parse(text);
    this.#text = text;
    this.#blocks = [...this.#settled, ...this.#open];
    return this.#blocks;
  }

  #canPutOffParsing(text: string): boolean {
    const lastChars = this.#open.at(-1)?.length ?? 0;
    const mayCloseFence = FENCE.test(text.slice(Math.max(0, this.#text.length - 4)));
    return lastChars > MAX_BLOCK_CHARS && text.length - this.#parsedChars < lastChars / 4 && !mayCloseFence;
  }

  #parse(text: string): void {
    const blocks = blocksOf(text.slice(this.#settledChars));
    this.#open = blocks.splice((blocks.at(-2)?.length ?? 0) > MAX_BLOCK_CHARS ? -1 : -2);
    this.#parsedChars = text.length;
    for (const block of blocks) {
      this.#settled.push(block);
      this.#settledChars += block.length;
    }
  }

  #reset(): void {
    this.#text = '';
    this.#settled = [];
    this.#settledChars = 0;
    this.#open = [];
  }
}

/** Groups blocks into parts that are small enough to render at once. Appending text changes only the last parts. */
export function inParts(blocks: string[]): string[][] {
  const parts: string[][] = [];
  let chars = PART_CHARS;
  for (const block of blocks) {
    if (chars >= PART_CHARS) {
      parts.push([]);
      chars = 0;
    }
    parts.at(-1)?.push(block);
    chars += block.length;
  }
  return parts;
}
