// Many characters, such as emoji, take two UTF-16 units. Half of one is not valid Unicode: Codex drops a frame that
// holds one, model APIs refuse the request, and screens show a replacement mark.

function splitsPair(text: string, at: number): boolean {
  return (text.codePointAt(at - 1) ?? 0) > 0xffff;
}

/** Returns `at`, or the offset before it if cutting at `at` would split a character. */
export function cutAt(text: string, at: number): number {
  return splitsPair(text, at) ? at - 1 : at;
}

/** The start of a text, at most `maxChars` long, with no character cut in half. */
export function firstChars(text: string, maxChars: number): string {
  const end = Math.floor(maxChars);
  return text.length <= end ? text : text.slice(0, cutAt(text, end));
}

/** The end of a text, at most `maxChars` long, with no character cut in half. */
export function lastChars(text: string, maxChars: number): string {
  const start = text.length - Math.floor(maxChars);
  return start <= 0 ? text : text.slice(splitsPair(text, start) ? start + 1 : start);
}

/** Serializes JSON for an agent. Any unpaired surrogate becomes the Unicode replacement character. */
export function wellFormedJson(value: unknown): string {
  // `JSON.stringify` escapes a surrogate only if it is unpaired. Escaped backslashes are matched in order to skip them.
  return JSON.stringify(value).replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found.length > 2 ? '\ufffd' : found));
}

/** A copy of JSON data in which every text is well formed. */
export function wellFormed<Value extends object>(value: Value): Value {
  return JSON.parse(wellFormedJson(value));
}

/** At least `min` backticks, and more than any run of them in the text, so that the text cannot close them. */
export function backticksAround(text: string, min: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((max, run) => Math.max(max, run.length + 1), min));
}
