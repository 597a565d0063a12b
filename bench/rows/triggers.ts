// What waiting costs. The commands are the cheapest there are, so that the figure is Afterturn's own share.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { seed } from '../../test/support/seed.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { childrenCpuMs, cpuMs, settled } from '../proc.ts';
import { seedTurn } from '../workloads.ts';

const THREADS = 50;
const PER_THREAD = 4;
/** Two rounds of polls at the default interval. */
const WINDOW_MS = 60_000;

type Condition = (number: number) => object;

const command: Condition = (number) => ({ until: `test -e ready-${number}` });
const MIXED: Condition[] = [
  command,
  (number) => ({ file: `ready-${number}` }),
  () => ({ at: Date.now() + 86_400_000 }),
  () => ({ url: true }),
];

async function waiting(conditions: Condition[]) {
  const { host, start, pids } = await afterturn();
  const threadIds: string[] = [];
  seed(host, (seeder) => {
    for (let number = 1; number <= THREADS; number++) {
      threadIds.push(seeder.thread(`Task number ${number}.`));
      seedTurn(seeder, threadIds.at(-1), number);
    }
  });
  await start();
  // One thread has a live agent when it gets its triggers.
  const used = await host.thread();
  await used.send('Hello.');
  await used.ended(1);
  for (const [index, threadId] of [used.id, ...threadIds.slice(1)].entries())
    for (let each = 0; each < PER_THREAD; each++) {
      const condition = conditions[each % conditions.length](index * PER_THREAD + each);
      await host.client.call('createTrigger', { threadId, text: 'Go on.', ...condition });
    }
  await sleep(20_000);
  const daemon = (await pids()).slice(0, 1);
  await settled(daemon);

  const [own, children] = [cpuMs(daemon), childrenCpuMs(daemon)];
  await sleep(WINDOW_MS);
  const cores = { own: (cpuMs(daemon) - own) / WINDOW_MS, children: (childrenCpuMs(daemon) - children) / WINDOW_MS };
  assert.equal((await host.client.call('listTriggers', {})).triggers.length, THREADS * PER_THREAD);
  const agents = host.processes().filter(({ command }) => /claude|runner\.js/.test(command)).length;
  return { ...cores, agents };
}

export async function measure(): Promise<Figure[]> {
  const [polled, mixed] = await Promise.all([waiting([command]), waiting(MIXED)]);
  const target = { most: 0.01 };
  return [
    { measure: '200 polled commands on 50 threads: CPU of the daemon', unit: 'cores', ours: polled.own, target },
    {
      measure: 'The same, with the commands and their shells',
      unit: 'cores',
      ours: polled.own + polled.children,
      target,
    },
    { measure: 'The same: agent and runner processes', unit: 'count', ours: polled.agents, target: { most: 0 } },
    {
      measure: '50 each of commands, files, times and URLs: all CPU',
      unit: 'cores',
      ours: mixed.own + mixed.children,
      target,
    },
  ];
}
