import { describe, expect, test } from 'vitest';
import { BUGS } from './bugs.ts';
import { loadSimulation } from './bundle.ts';
import { readScenario } from './scenario.ts';
import { firstFailure, SEEDS, upTo } from './seeds.ts';

describe('the simulation notices when', () => {
  test.each(Object.entries(BUGS))('%s', async (name, bug) => {
    const simulate = await loadSimulation(bug);
    const remedy = `remake its scenario: npm run simulate -- --bug "${name}" --save "${name}"`;
    expect((await simulate(readScenario(name))).failure ?? '', remedy).toMatch(bug.caughtAs);
    expect(await firstFailure(simulate, upTo(2 * SEEDS), bug.caughtAs)).toBeDefined();
  });
});
