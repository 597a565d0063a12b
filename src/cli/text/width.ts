// Measures and cuts painted text by the columns that it takes on a terminal.
import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

export const widthOf = stringWidth;

export function fitted(line: string, columns: number): string {
  return truncate(line, columns);
}

/** Rows of at most `columns`, broken between words where possible. */
export function wrapped(line: string, columns: number): string[] {
  if (line.length <= columns / 2) return [line];
  // Trimming would take the line's own indentation too.
  const [first = '', ...rest] = wrapAnsi(line, columns, { hard: true, trim: false }).split('\n');
  return [first, ...rest.map((row) => row.trimStart()).filter(Boolean)];
}
