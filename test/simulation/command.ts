// npm run simulate -- [--seeds N] [--from S] [--trace]
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { loadSimulation } from './bundle.ts';

const MAX_FAILURES = 20;
const PROGRESS_SEEDS = 50_000;

const { values } = parseArgs({
  options: { seeds: { type: 'string' }, from: { type: 'string', default: '1' }, trace: { type: 'boolean' } },
});
const from = Number(values.from);
const seeds = Number(values.seeds ?? (values.trace ? 1 : 10_000));
if (!Number.isInteger(from) || !Number.isInteger(seeds) || seeds < 1) {
  console.error('Give whole numbers, as in: npm run simulate -- --seeds 10000 --from 1');
  process.exit(2);
}

const simulate = await loadSimulation();
const totals = { seeds: 0, failures: 0, commits: 0 };
while (totals.seeds < seeds && totals.failures < MAX_FAILURES) {
  const seed = from + totals.seeds++;
  const { failure, commits } = await simulate(seed, { trace: values.trace ? console.log : undefined });
  totals.commits += commits;
  if (failure) console.log(`Seed ${seed} failed: ${failure.slice(0, 1000)}`);
  if (failure) totals.failures++;
  if (totals.seeds % PROGRESS_SEEDS === 0 && totals.seeds < seeds) report();
  await setImmediate();
}
report();
if (totals.failures) console.log('See what happened with: npm run simulate -- --from SEED --trace');
process.exitCode = totals.failures ? 1 : 0;

function report() {
  const { user, system } = process.cpuUsage();
  const seconds = (user + system) / 1e6;
  const rate = `${Math.round(totals.seeds / seconds)} seeds per second of CPU`;
  console.log(`${totals.seeds} seeds from ${from}, ${totals.commits} commits, ${totals.failures} failed; ${rate}.`);
}
