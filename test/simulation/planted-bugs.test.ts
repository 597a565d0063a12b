import { describe, expect, test } from 'vitest';
import { BUGS } from './bugs.ts';
import { loadSimulation } from './bundle.ts';
import { firstFailure, SEEDS, upTo } from './seeds.ts';

describe('the simulation notices when', () => {
  test.each(Object.entries(BUGS))('%s', async (_, bug) => {
    expect(await firstFailure(await loadSimulation(bug), upTo(2 * SEEDS), bug.caughtAs)).toBeDefined();
  });
});
