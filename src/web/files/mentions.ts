// Finds what looks like a path in a text. Only the daemon can tell whether it is one.
import { type FilePosition, POSITION, parsePosition } from '../../protocol/file-position.ts';

export interface Mention extends FilePosition {
  start: number;
  end: number;
}

const MAX_MENTIONS = 200;
const MAX_PATH_CHARS = 1000;
/** Brackets count only around a whole name or its start, as in the routes of Next.js. */
const WORD = String.raw`(?:\b[A-Za-z]:(?=\\))?(?:[\p{L}\p{N}\p{M}_@.~+$/\\-]|(?<=/)(?:\([\w.-]{1,60}\)|\[{1,2}[\w.-]{1,60}\]{1,2}))+`;
const WORDS = new RegExp(`(${WORD})(?:${POSITION.source})?`, 'gu');
const LIKE_A_FILE = /\.\p{L}[\p{L}\p{N}_-]*$|[^/\\][/\\][^/\\]+$|^[A-Z]\w+file$/u;

export function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const { 0: whole, 1: word = '', index } of text.matchAll(WORDS)) {
    // Two slashes begin the rest of a URL, and three the path of a file URL.
    if (word.length > MAX_PATH_CHARS || /^\/\/[^/]/.test(word)) continue;
    const lead = /^(@|\/\/)?/.exec(word)?.[0].length ?? 0;
    const path = word.slice(lead).replace(/\.+$/, '');
    const endsSentence = lead + path.length < word.length;
    const written = endsSentence ? path : whole.slice(lead).replace(/(?<!\(.*)\)$/, '');
    const start = index + lead;
    if (LIKE_A_FILE.test(path)) mentions.push({ ...parsePosition(written), start, end: start + written.length });
    if (mentions.length === MAX_MENTIONS) break;
  }
  return mentions;
}
