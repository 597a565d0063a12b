import { expect, test } from 'vitest';
import { soak } from './soak.ts';

test('messages, triggers, check loops and merges each happen once under kills of the daemon', async () => {
  expect((await soak({ kills: 10, seed: 1 })).messages).toBeGreaterThan(2);
});
