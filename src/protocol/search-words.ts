// Defines what counts as a search match, so that the index and the code that highlights matches agree.

/** Removes differences of case. The length stays the same, so an offset in the result is also an offset in `text`. */
export function folded(text: string): string {
  return text.replace(/[İı]/g, 'i').toLowerCase().replaceAll('ς', 'σ');
}

/** The distinct words of a query or a text. Only white space separates words; punctuation is part of them. */
export function wordsOf(text: string): string[] {
  return splitWords(folded(text.normalize()));
}

export function splitWords(text: string): string[] {
  return [...new Set(text.split(/[\s\p{Cc}]+/u))].filter(Boolean);
}

/** Finds the best match in case-folded text: the words side by side, or else the longest word. Returns -1 if none. */
export function bestPlace(haystack: string, words: string[]): number {
  const together = haystack.indexOf(words.join(' '));
  return together >= 0 ? together : haystack.indexOf(words.reduce((a, b) => (b.length > a.length ? b : a), ''));
}

/** Splits text so that the parts at odd indexes are the matches. */
export function splitAtMatches(text: string, words: string[]): string[] {
  const haystack = folded(text);
  const parts: string[] = [];
  let plainFrom = 0;
  for (let at = 0; at < text.length; at++) {
    const length = Math.max(0, ...words.map((word) => (haystack.startsWith(word, at) ? word.length : 0)));
    if (!length) continue;
    parts.push(text.slice(plainFrom, at), text.slice(at, at + length));
    plainFrom = at + length;
    at = plainFrom - 1;
  }
  return [...parts, text.slice(plainFrom)];
}
