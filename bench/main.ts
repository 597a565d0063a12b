// npm run bench -- [--write] [ROW…]. Each file in rows/ is a row, and exports a function that measures it.
import { Argument, program } from 'commander';
import { closeAll, scoped } from './cleanup.ts';
import type { Figure } from './figure.ts';
import { conditions, rewriteDoc, table } from './report.ts';

const ROW_TIMEOUT_MS = 10 * 60_000;

/** Each is one table. */
const SECTIONS = {
  'What the machine pays, agents included': ['resting', 'new-thread', 'opencode-hosted', 'worktree'],
  'The host alone, beside the peers': ['start', 'reply', 'lag', 'first-token', 'turns', 'page', 'page-stream'],
  Growth: [
    'long-thread',
    'many-threads',
    'search',
    'crowd',
    'crowd-light',
    'database',
    'ls',
    'snapshots',
    'files',
    'merge',
  ],
  'Other clients and features': [
    'switch-back',
    'ssh-lag',
    'codex-server',
    'delegation',
    'triggers',
    'terminal',
    'preview',
    'usage',
  ],
  'Large inputs': ['agent-load', 'large-api', 'import', 'large-web', 'large-cli', 'large-codex-server'],
  'Features through the API, the command line and the web app': ['pull-request', 'large-file', 'many-worktrees'],
};
const ROWS = Object.values(SECTIONS).flat();

program
  .name('npm run bench --')
  .description('Measure Afterturn beside opencode and the bare Agent SDK. docs/performance/method.md gives the method.')
  .addArgument(new Argument('[row...]', 'measure only these').choices(ROWS))
  .option('--write', 'rewrite the tables in docs/performance/figures.md')
  .parse();
const { write } = program.opts();
if (write && program.args.length) program.error('--write replaces every table, so it takes no row names.');
if (process.platform !== 'linux') program.error('The benchmarks read /proc, so they need Linux.');

async function giveUp(reason: unknown): Promise<void> {
  console.error(reason);
  await closeAll();
  process.exit(1);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => giveUp('Interrupted.'));
process.on('uncaughtException', giveUp);

const heading = conditions();
const figures = new Map<string, Figure[]>();
const rows = program.args.length ? program.args : ROWS;
for (const row of rows) {
  const start = performance.now();
  const timeout = setTimeout(giveUp, ROW_TIMEOUT_MS, `The row "${row}" did not finish.`);
  const { measure } = await import(`./rows/${row}.ts`);
  const measured = await scoped<Figure[]>(measure);
  clearTimeout(timeout);
  figures.set(row, measured);
  // So that a later row's failure loses nothing.
  if (rows.length > 1)
    console.error(`${row} took ${Math.round((performance.now() - start) / 1000)} s\n${table(measured)}`);
}
const tables = Object.entries(SECTIONS).flatMap(([title, names]) => {
  const measured = names.flatMap((name) => figures.get(name) ?? []);
  return measured.length ? `## ${title}\n\n${table(measured)}` : [];
});
const report = `${heading}\n\n${tables.join('\n')}`;
process.stdout.write(report);
if (write) rewriteDoc(report);
