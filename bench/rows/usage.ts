import assert from 'node:assert/strict';
import { Database } from '../../src/store/database.ts';
import { SLOT_MS, UsageStore } from '../../src/store/usage-store.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { interleaved, timed } from '../sampling.ts';

const SLOTS_A_DAY = 96;
const DAYS_ASKED = 30;
const TURN = { inputTokens: 1000, outputTokens: 50, cacheReadTokens: 0, cacheWriteTokens: 0, costUsd: 0.01 };

/** Three projects at work around the clock. */
async function withHistory(days: number) {
  const { host, start } = await afterturn();
  const db = new Database(host.paths.database);
  const usage = new UsageStore(db);
  db.transaction(false, () => {
    for (let slot = 0; slot < days * SLOTS_A_DAY; slot++)
      for (const project of ['/a', '/b', '/c']) usage.add(Date.now() - slot * SLOT_MS, project, 'claude', TURN);
  });
  db.close();
  await start();
  return host;
}

export async function measure() {
  const hosts = { small: await withHistory(DAYS_ASKED), large: await withHistory(1000) };
  const scores = await interleaved(hosts, { rounds: 15, warmUps: 2 }, async ({ client }) => ({
    wallMs: await timed(async () =>
      assert.equal((await client.call('getUsage', { days: DAYS_ASKED })).projects.length, 3),
    ),
  }));
  return [
    besideSmall('30 days stored', scores)('Usage of 30 days, with 1,000 days stored', 'wallMs', 'ms', { times: 1.5 }),
  ];
}
