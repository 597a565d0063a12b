import { expect, test } from 'vitest';
import { loadSimulation } from './bundle.ts';
import { firstFailure, SEEDS, upTo } from './seeds.ts';

const SWEPT_SEEDS = 6;

const simulate = await loadSimulation();

test(`nothing is lost, repeated, late or misfiled in ${SEEDS} seeds`, async () => {
  expect(await firstFailure(simulate, upTo(SEEDS))).toBeUndefined();
});

test.each(['killDaemon', 'killRunner', 'killBoth'])('nor with %s at each write boundary in turn', async (name) => {
  for (const seed of upTo(SWEPT_SEEDS)) {
    const { boundaries } = await simulate(seed);
    expect(boundaries).toBeGreaterThan(10);
    const crashingAt = (boundary) => simulate(seed, { crash: { name, boundary } });
    expect(await firstFailure(crashingAt, upTo(boundaries)), `seed ${seed}`).toBeUndefined();
  }
});

test('a seed replays exactly', async () => {
  const traces = [[], []];
  for (const lines of traces) await simulate(2, { trace: (line) => lines.push(line) });
  expect(traces[0].length).toBeGreaterThan(10);
  expect(traces[1]).toEqual(traces[0]);
});
