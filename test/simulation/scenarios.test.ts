import { expect, test } from 'vitest';
import { loadSimulation } from './bundle.ts';
import { readScenario, scenarioNames } from './scenario.ts';
import { upTo } from './seeds.ts';

const simulate = await loadSimulation();

test.each(scenarioNames())('it is not so that %s', async (name) => {
  expect((await simulate(readScenario(name))).failure).toBeUndefined();
});

test('a stored scenario tells the same story as its seed', async () => {
  for (const seed of upTo(100)) {
    const [drawn, played] = [[], []];
    const { scenario } = await simulate(seed, { record: true, trace: (line) => drawn.push(line) });
    await simulate(JSON.parse(JSON.stringify(scenario)), { trace: (line) => played.push(line) });
    expect(played, `seed ${seed}`).toEqual(drawn);
  }
});
