// Measures, cuts and wraps coloured text by the columns that it takes on a terminal.
import { isNarrow, unpainted } from './output.ts';
import { stringWidth, truncate, wrapAnsi } from './width-libraries.ts';

const SLACK_COLUMNS = 16;

export const widthOf = (text: string) => stringWidth(text);

/** A cheap check that avoids measuring, which is the slowest step in printing a line. */
function surelyFits(line: string, columns: number): boolean {
  if (line.length <= columns / 2) return true;
  const text = unpainted(line);
  return text.length <= columns && isNarrow(text);
}

export function fitted(line: string, columns: number): string {
  if (surelyFits(line, columns)) return line;
  // `truncate` is slow on long input, so it gets only a prefix that is safely wider than the terminal.
  let length = columns + 4 * SLACK_COLUMNS;
  while (length < line.length && widthOf(line.slice(0, length)) <= columns + SLACK_COLUMNS) length *= 2;
  return truncate(line.slice(0, length), columns);
}

/** Wraps a line into rows of at most `columns`, between words where possible. */
export function wrapped(line: string, columns: number): string[] {
  if (surelyFits(line, columns)) return [line];
  // `trim` is off because it would also remove the line's own indentation.
  const [first = '', ...rest] = wrapAnsi(line, columns, { hard: true, trim: false }).split('\n');
  return [first, ...rest.map((row) => row.trimStart()).filter(Boolean)];
}
