// Turns a text into index terms, and a query into an FTS5 expression. Every term of a substring is also a term of the
// whole word, so the index may return too many records but never too few.

/** Only this much of a word is looked up, so a long text can be indexed in pieces that overlap by this much. */
export const LOOKED_UP_CHARS = 64;
/** A record with too many terms is indexed under this single term, which makes it a candidate for every query. */
export const ANYTHING = '~any~';

/** Chinese, Japanese and Korean characters start at this code. In those languages, two characters can be a word. */
const FIRST_WIDE = 0x2e80;
const LAST_ASCII = 0x7e;
const ASCII = Array.from({ length: LAST_ASCII - 0x20 }, (_, at) => String.fromCharCode(0x21 + at)).filter(
  (character) => character === character.toLowerCase(),
);

const LONG_GRAM = 6;
const LETTER_RUNS = new RegExp(`[a-z]{${LONG_GRAM},}`, 'g');
/** These two moduli are prime, so that every character affects the hash. */
const LONG_GRAM_TERMS = 46_649;
const DATA_TERMS = 16_381;
const DATA_RUN = /[\w+/=-]{64}/;
const HAS_DATA = '~data~';

/** Looking up more terms than this would cost more time than it saves in checking candidates. */
const MAX_LOOKUPS = { words: 6, grams: 12, dataTerms: 5 };

export function addTerms(terms: Set<string>, word: string): void {
  for (let at = 0; at < word.length; at++) terms.add(word.charAt(at));
  if (DATA_RUN.test(word)) return addDataTerms(terms.add(HAS_DATA), word);
  addGrams(terms, word);
  // A pair that starts an indexed run of three characters is found through that run. The other pairs are added here.
  for (let at = 0; at < word.length - 1; at++)
    if (!(word.charCodeAt(at + 2) <= LAST_ASCII)) terms.add(word.slice(at, at + 2));
}

/** Builds the FTS5 expression that finds the candidates for a query. */
export function matchOf(words: string[]): string {
  const longest = words.toSorted((a, b) => b.length - a.length).slice(0, MAX_LOOKUPS.words);
  return `${longest.map((word) => `(${matchOfWord(word.slice(0, LOOKED_UP_CHARS))})`).join(' AND ')} OR "${ANYTHING}"`;
}

function matchOfWord(word: string): string {
  if (word.length === 1) return quoted(word);
  if (word.length === 2) {
    const forms = isWidePair(word, 0) ? [word] : [word, ...ASCII.map((next) => word + next)];
    return `${forms.map(quoted).join(' OR ')} OR ${someOf(new Set([HAS_DATA, ...word.split('')]), 3)}`;
  }
  const [grams, dataTerms] = [new Set<string>(), new Set<string>()];
  addGrams(grams, word);
  addDataTerms(dataTerms, word);
  return `${someOf(grams, MAX_LOOKUPS.grams)} OR ${someOf(dataTerms, MAX_LOOKUPS.dataTerms)}`;
}

/**
 * Adds each run of three characters, or of two wide ones. A long text contains nearly every run of three letters, so
 * runs of six are added to tell such texts apart. Those are hashed into a fixed number of terms, because a new term
 * takes far more space than another use of an existing one.
 */
function addGrams(terms: Set<string>, word: string): void {
  for (const letters of word.match(LETTER_RUNS) ?? []) {
    for (let at = 0; at + LONG_GRAM <= letters.length; at++)
      terms.add(numbered(Number.parseInt(letters.slice(at, at + LONG_GRAM), 36) % LONG_GRAM_TERMS));
  }
  for (let at = 0; at < word.length - 1; at++) {
    const end = at + (isWidePair(word, at) ? 2 : 3);
    if (end <= word.length) terms.add(word.slice(at, end));
  }
}

/**
 * In data such as base64, runs of three rarely repeat, and indexing them would take three times the text's size. They
 * are hashed into a small set of terms instead.
 */
function addDataTerms(terms: Set<string>, word: string): void {
  for (let at = 0; at + 3 <= word.length; at++) {
    const number = (word.charCodeAt(at) * 1009 + word.charCodeAt(at + 1)) * 1013 + word.charCodeAt(at + 2);
    terms.add(numbered(LONG_GRAM_TERMS + (number % DATA_TERMS)));
  }
}

function isWidePair(word: string, at: number): boolean {
  return word.charCodeAt(at) >= FIRST_WIDE && word.charCodeAt(at + 1) >= FIRST_WIDE;
}

function numbered(number: number): string {
  return `~${number.toString(36)}`;
}

function someOf(terms: Set<string>, max: number): string {
  const stride = Math.ceil(terms.size / max);
  return [...terms].flatMap((term, at) => (at % stride ? [] : quoted(term))).join(' AND ');
}

function quoted(term: string): string {
  return `"${term.replaceAll('"', '""')}"`;
}
