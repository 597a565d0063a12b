import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { COLUMNS, cellsOf, type Figure } from './figure.ts';

const root = path.resolve(import.meta.dirname, '..');
const DOC = path.join(root, 'docs/performance/figures.md');
const TABLE_IN_DOC = /(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)/s;

/** Markdown, padded so that it also reads in a terminal. */
export function table(figures: Figure[]): string {
  const body = figures.map(cellsOf);
  const isUsed = (_: string, at: number) => body.some((cells) => cells[at]);
  const rows = [COLUMNS, ...body].map((cells) => cells.filter(isUsed));
  const widths = COLUMNS.filter(isUsed).map((_, at) => Math.max(...rows.map((cells) => cells[at]?.length ?? 0)));
  const rule = widths.map((width) => '-'.repeat(width));
  const line = (cells: string[]) => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(' | ')} |\n`;
  return rows.toSpliced(1, 0, rule).map(line).join('');
}

/** Call it before measuring: the load that it gives is then other programs'. */
export function conditions(): string {
  const versionOf = (folder: string) =>
    JSON.parse(fs.readFileSync(path.join(root, folder, 'package.json'), 'utf8')).version;
  return [
    `Measured ${new Date().toISOString().slice(0, 10)} on ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`,
    `with ${Math.round(os.totalmem() / 2 ** 30)} GiB, Linux ${os.machine()}, at a load average of ${os.loadavg()[0]} before the run.`,
    `Node ${process.versions.node}, opencode ${versionOf('test/agents/node_modules/opencode-ai')},`,
    `Agent SDK ${versionOf('node_modules/@anthropic-ai/claude-agent-sdk')}.`,
  ].join(' ');
}

export function rewriteDoc(report: string): void {
  const doc = fs.readFileSync(DOC, 'utf8');
  if (!TABLE_IN_DOC.test(doc)) throw new Error(`${DOC} has lost the comments that mark its table.`);
  fs.writeFileSync(
    DOC,
    doc.replace(TABLE_IN_DOC, () => `\n${report}\n`),
  );
}
