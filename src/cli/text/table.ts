import { isNarrow, isTerminal, type JsonOption, note, paint, print, report, unpainted } from './output.ts';

const GAP = '  ';

export interface Listing {
  header: string[];
  rows: string[][];
  /** The message to print instead of a table with no rows. */
  empty: string;
  /** The lines to print after the table. */
  remarks?: string[];
}

/** Prints `value` for a script, or a table for a person. */
export async function reportList(options: JsonOption, value: unknown, listing: Listing): Promise<void> {
  const { header, rows, empty, remarks = [] } = listing;
  if (options.json) return report(options, value);
  if (rows.length) print(await table(rows, header));
  note(rows.length ? remarks : empty);
}

/** Aligns rows into lines that fit the terminal's width. Cells must already be cleaned and on one line. */
export async function table(rows: string[][], header?: string[]): Promise<string[]> {
  const all = header ? [header.map(paint.dim), ...rows] : rows;
  // Loading Unicode's width tables would slow every `ls`, and most tables are Latin.
  const wide = all.every((row) => isNarrow(unpainted(row.join('')))) ? undefined : await import('./width.ts');
  const widthOf = wide?.widthOf ?? ((cell: string) => unpainted(cell).length);
  const widths: number[] = [];
  for (const row of all) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  const lines = all.map((row) =>
    row
      // An empty cell can still hold colour codes, which would keep the spaces before it from being trimmed.
      .map((cell) => (unpainted(cell) ? cell : ''))
      .map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell)))
      .join(GAP)
      .trimEnd(),
  );
  const columns = (isTerminal(process.stdout) && process.stdout.columns) || Number.POSITIVE_INFINITY;
  if (lines.every((line) => widthOf(line) <= columns)) return lines;
  const { fitted } = wide ?? (await import('./width.ts'));
  return lines.map((line) => fitted(line, columns));
}
