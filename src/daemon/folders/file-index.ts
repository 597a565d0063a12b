// Finds paths in a large list without reading most of them. Each text has bits for the characters and the pairs of
// neighbouring characters that it holds, and a text that lacks a bit of the query cannot match.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import fuzzysort from 'fuzzysort';

const BITS = 512;
/** The first bits are for single characters, and the rest are for pairs. */
const CHARACTER_BITS = 128;
const TEXTS_AT_ONCE = 5000;
/** When some paths hold the query as it was typed, only this many others are tried for a looser match. */
const MAX_LOOSE_CHECKS = 500;

const folded = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
const nameOf = (file: string) => file.slice(file.lastIndexOf('/') + 1);

export class FileIndex {
  /** Shortest names first, so that a search can stop early and still have the closest matches. */
  readonly #files: string[];
  readonly #names: Texts;
  readonly #paths: Texts;

  private constructor(files: string[], names: Texts, paths: Texts) {
    this.#files = files;
    this.#names = names;
    this.#paths = paths;
  }

  static async of(listed: string[]): Promise<FileIndex> {
    const files = listed
      .map((file) => ({ file, length: file.length - file.lastIndexOf('/') }))
      .sort((one, other) => one.length - other.length || one.file.length - other.file.length)
      .map(({ file }) => file);
    const [names, paths] = [new Texts(files.length), new Texts(files.length)];
    for (const [at, file] of files.entries()) {
      const text = folded(file);
      names.add(nameOf(text));
      paths.add(text);
      if (at % TEXTS_AT_ONCE === 0) await letOthersRun();
    }
    return new FileIndex(files, names, paths);
  }

  /** Returns the best matches first. The query's words can come in any order, and letters can be left out of them. */
  search(query: string, limit: number): string[] {
    const words = folded(query).split(/\s+/).filter(Boolean);
    if (!words.length) return this.#files.slice(0, limit);
    const columns = [this.#names, this.#paths];
    const holdsWords = (text: string) => words.every((word) => text.includes(word));
    const holdsLetters = (text: string) => words.every((word) => hasInOrder(text, word));
    const found = new Set(columns.flatMap((texts) => texts.find(words.flatMap(bitsOf), holdsWords, limit)));
    const maxChecks = found.size ? MAX_LOOSE_CHECKS : Infinity;
    const letters = words.flatMap(bitsOf).filter((bit) => bit < CHARACTER_BITS);
    if (found.size < limit)
      for (const texts of columns) for (const at of texts.find(letters, holdsLetters, limit, maxChecks)) found.add(at);
    const candidates = [...found].map((at) => fuzzysort.prepare(this.#files[at] as string));
    const ranked = fuzzysort
      .go(query, candidates, { limit: candidates.length, threshold: 0 })
      .map(({ target }) => target);
    // A file whose name starts with the query comes first, however long its path is.
    const startsName = (file: string) => Number(nameOf(file).toLowerCase().startsWith(words.join(' ')));
    return ranked.sort((one, other) => startsName(other) - startsName(one)).slice(0, limit);
  }

  /** Returns up to `limit` paths whose last folders and name are `end`. */
  endingWith(end: string, limit: number): string[] {
    const isMatch = (_: string, at: number) => `/${this.#files[at]}`.endsWith(`/${end}`);
    return this.#paths.find(bitsOf(folded(end)), isMatch, limit).map((at) => this.#files[at] as string);
  }
}

class Texts {
  readonly #texts: string[] = [];
  /** For each bit, the set of the texts that have it. One number holds 32 texts. */
  readonly #sets: Int32Array[];

  constructor(count: number) {
    this.#sets = Array.from({ length: BITS }, () => new Int32Array(Math.ceil(count / 32)));
  }

  add(text: string): void {
    const at = this.#texts.push(text) - 1;
    for (const bit of bitsOf(text)) {
      const set = this.#sets[bit] as Int32Array;
      set[at >> 5] = (set[at >> 5] as number) | (1 << (at & 31));
    }
  }

  /** Returns the positions of the first texts that have all of `bits` and pass `isMatch`. */
  find(bits: number[], isMatch: (text: string, at: number) => boolean, limit: number, maxChecks = Infinity): number[] {
    const sets = bits.map((bit) => this.#sets[bit] as Int32Array);
    const found: number[] = [];
    let checks = 0;
    for (let group = 0; group * 32 < this.#texts.length && sets.length; group++) {
      let members = -1;
      for (let each = 0; members && each < sets.length; each++) members &= sets[each]?.[group] as number;
      for (; members; members &= members - 1) {
        const at = group * 32 + 31 - Math.clz32(members & -members);
        if (isMatch(this.#texts[at] as string, at)) found.push(at);
        if (found.length === limit || ++checks === maxChecks) return found;
      }
    }
    return found;
  }
}

function bitsOf(text: string): number[] {
  const bits: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    bits.push(code % CHARACTER_BITS);
    if (at) bits.push(CHARACTER_BITS + ((text.charCodeAt(at - 1) * 37 + code) % (BITS - CHARACTER_BITS)));
  }
  return bits;
}

function hasInOrder(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) {
    from = text.indexOf(letter, from) + 1;
    if (!from) return false;
  }
  return true;
}
