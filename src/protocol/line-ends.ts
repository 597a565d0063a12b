// Splits text into lines and their ends. The editor and the save must agree on what a line end is.

/** A lone CR is part of its line, as in git, unless the text has no LF at all. */
export const endsLinesWithCr = (text: string) => !text.includes('\n') && text.includes('\r');

/** `ends[n]` follows `lines[n]`, so the last one is empty. All CRs before an LF belong to the line end. */
export function splitLines(text: string, atCr = endsLinesWithCr(text)): { lines: string[]; ends: string[] } {
  const separator = atCr ? '\r' : '\n';
  const lines = text.split(separator);
  const ends = lines.map((line, at) => {
    if (at === lines.length - 1) return '';
    let length = line.length;
    while (line[length - 1] === '\r') length--;
    lines[at] = line.slice(0, length);
    return line.slice(length) + separator;
  });
  return { lines, ends };
}
