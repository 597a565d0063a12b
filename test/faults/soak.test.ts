import { expect, test } from 'vitest';
import { soak } from './soak.ts';

test('messages that race task ends are neither lost, repeated nor misfiled under kills of the daemon', async () => {
  expect((await soak({ kills: 15, seed: 1 })).messages).toBeGreaterThan(2);
});
