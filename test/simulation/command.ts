// npm run simulate -- [--seeds N] [--from S] [--scenario NAME] [--bug NAME] [--save NAME] [--trace]
import { writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { BUGS } from './bugs.ts';
import { loadSimulation } from './bundle.ts';
import { fileOf, formatScenario, readScenario } from './scenario.ts';
import { shrink } from './shrink.ts';

const MAX_FAILURES = 20;
const MAX_PRINTED_CHARS = 10_000;
const PROGRESS_SEEDS = 50_000;

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { seeds: text, from: text, scenario: text, bug: text, save: text, trace: { type: 'boolean' } },
});
const from = Number(values.from ?? 1);
const seeds = Number(values.seeds ?? (values.trace ? 1 : 10_000));
if (!Number.isInteger(from) || !Number.isInteger(seeds) || seeds < 1) {
  console.error('Give whole numbers, as in: npm run simulate -- --seeds 10000 --from 1');
  process.exit(2);
}
const bug = values.bug && BUGS[values.bug];
if (values.bug && !bug) {
  console.error(`No planted bug has that name. They are:\n${Object.keys(BUGS).join('\n')}`);
  process.exit(2);
}

const simulate = await loadSimulation(bug);
const trace = values.trace ? console.log : undefined;
const totals = { seeds: 0, failures: 0, commits: 0, triggers: 0, checks: 0, merges: 0 };
if (values.scenario) await play(values.scenario);
else await search();
process.exitCode = totals.failures ? 1 : 0;

async function play(name: string) {
  const { failure } = await simulate(readScenario(name), { trace });
  if (failure) totals.failures++;
  console.log(failure ? `The scenario failed: ${failure}` : 'The scenario passed.');
}

async function search() {
  const seen = new Set<string>();
  while (totals.seeds < seeds && totals.failures < (values.save ? 1 : MAX_FAILURES)) {
    const seed = from + totals.seeds++;
    const { failure, counts } = await simulate(seed, { trace });
    for (const key in counts) totals[key] += counts[key];
    if (failure?.match(bug?.caughtAs ?? '')) {
      totals.failures++;
      console.log(`Seed ${seed} failed: ${failure.slice(0, 1000)}`);
      if (!seen.has(kindOf(failure))) await showScenario(seed, failure);
      seen.add(kindOf(failure));
    }
    if (totals.seeds % PROGRESS_SEEDS === 0 && totals.seeds < seeds) report();
    await setImmediate();
  }
  report();
  if (totals.failures && !values.save)
    console.log('Keep a failure as a scenario with: npm run simulate -- --from SEED --save "what goes wrong"');
}

/** Ids and places differ between a run and its shorter form. */
function kindOf(failure = ''): string {
  return failure.replace(/\d+/g, '').split(/ is |\n/)[0];
}

async function showScenario(seed: number, failure: string) {
  const { scenario } = await simulate(seed, { record: true });
  const isSame = (other?: string) => (bug ? bug.caughtAs.test(other ?? '') : kindOf(other) === kindOf(failure));
  const shrunk = await shrink(scenario, async (smaller) => {
    await setImmediate();
    return isSame((await simulate(smaller)).failure);
  });
  console.log(formatScenario(shrunk).slice(0, MAX_PRINTED_CHARS));
  if (!values.save) return;
  writeFileSync(fileOf(values.save), formatScenario(shrunk));
  console.log(`Saved as ${fileOf(values.save)}`);
}

function report() {
  const { user, system } = process.cpuUsage();
  const rate = `${Math.round(totals.seeds / ((user + system) / 1e6))} seeds per second of CPU`;
  const work = `${totals.commits} commits, ${totals.triggers} triggers, ${totals.checks} check runs, ${totals.merges} merges`;
  console.log(`${totals.seeds} seeds from ${from}, ${work}, ${totals.failures} failed; ${rate}.`);
}
