import assert from 'node:assert/strict';
import { seed, storedBytes } from '../../test/support/seed.ts';
import { saidIn } from '../../test/support/thread.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { settled } from '../proc.ts';
import { markdownReply, seedTurn, workTurn } from '../workloads.ts';

const TURNS = 3000;

export async function measure(): Promise<Figure[]> {
  const { host, start, pids, indexed } = await afterturn();
  let contentBytes = 0;
  const threadId = seed(host, (seeder) => {
    const id = seeder.thread();
    for (let number = 1; number <= TURNS; number++) {
      seedTurn(seeder, id, number);
      contentBytes += Buffer.byteLength(Object.values(workTurn(number)).join(''));
    }
    return id;
  });
  await start();
  await indexed();
  await settled(await pids());
  assert.equal(saidIn((await host.client.call('getThread', { threadId })).turns.at(-1)), markdownReply(TURNS));
  const fullBytes = storedBytes(host);
  await host.client.call('deleteThread', { threadId });
  await settled(await pids());
  return [
    {
      measure: 'Database of 3,000 turns, with its search index',
      unit: 'bytes',
      ours: fullBytes,
      against: { name: 'content', value: contentBytes },
      target: { times: 3 },
    },
    {
      measure: 'The same, once the thread is deleted',
      unit: 'bytes',
      ours: storedBytes(host),
      against: { name: 'before', value: fullBytes },
      target: { oneIn: 100 },
    },
  ];
}
