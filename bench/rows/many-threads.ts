import assert from 'node:assert/strict';
import { seed } from '../../test/support/seed.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { each, interleaved, timed } from '../sampling.ts';
import { seedTurn } from '../workloads.ts';

const ALIKE = { times: 1.5 };

async function withThreads(count: number) {
  const contestant = await afterturn();
  seed(contestant.host, (seeder) => {
    for (let number = 1; number <= count; number++) seedTurn(seeder, seeder.thread(`Task number ${number}.`), number);
  });
  await contestant.start();
  return { ...contestant, newest: `Task number ${count}.` };
}

export async function measure() {
  const sizes = await each({ small: 10, large: 10_000 }, withThreads);

  const starting = await interleaved(sizes, { rounds: 9, warmUps: 1 }, async ({ host, start, stop, newest }) => {
    await stop();
    const startMs = await timed(start);
    const lsMs = await timed(async () => assert((await host.cli(['ls'])).stdout.includes(newest)));
    return { startMs, lsMs };
  });

  const listing = await interleaved(sizes, { rounds: 101, warmUps: 10 }, async ({ host, newest }) => ({
    listMs: await timed(async () => {
      const { threads } = await host.client.call('listThreads');
      assert(threads.some(({ title }) => title === newest));
    }),
  }));

  return [
    besideSmall('10 threads', starting)('10,000 threads: start', 'startMs', 'ms', ALIKE),
    besideSmall('10 threads', starting)('The same: `afterturn ls`', 'lsMs', 'ms', ALIKE),
    besideSmall('10 threads', listing)('The same: `GET /api/threads`', 'listMs', 'ms', ALIKE),
  ];
}
