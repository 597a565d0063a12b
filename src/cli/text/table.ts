import { isTerminal, paint, unpainted } from './output.ts';

const GAP = '  ';

/** Aligned lines, cut to the terminal's width. Cells must be clean and on one line. */
export async function table(rows: string[][], header?: string[]): Promise<string[]> {
  const all = header ? [header.map(paint.dim), ...rows] : rows;
  // Loading Unicode's width tables would slow every `ls`, and most tables are Latin.
  const isNarrow = all.every((row) => /^[ -~¡-ſ…─-╿]*$/.test(unpainted(row.join(''))));
  const wide = isNarrow ? undefined : await import('./width.ts');
  const widthOf = wide?.widthOf ?? ((cell: string) => unpainted(cell).length);
  const widths: number[] = [];
  for (const row of all) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  const lines = all.map((row) =>
    row
      .map((cell, at) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell)))
      .join(GAP)
      .trimEnd(),
  );
  const columns = (isTerminal(process.stdout) && process.stdout.columns) || Number.POSITIVE_INFINITY;
  if (lines.every((line) => widthOf(line) <= columns)) return lines;
  const { fitted } = wide ?? (await import('./width.ts'));
  return lines.map((line) => fitted(line, columns));
}
