import assert from 'node:assert/strict';
import { seed } from '../../test/support/seed.ts';
import { commitAll } from '../../test/workspace/repos.ts';
import { load, newTab, openBrowser } from '../browser.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { inRepository } from '../repository.ts';
import { each, interleaved, timed } from '../sampling.ts';
import { closingOf, seedTurn } from '../workloads.ts';

const ALIKE = { times: 1.5 };

async function withThreads(count: number) {
  const contestant = await afterturn();
  let threadId = '';
  seed(contestant.host, (seeder) => {
    for (let number = 1; number <= count; number++) {
      threadId = seeder.thread(`Task number ${number}.`);
      seedTurn(seeder, threadId, number);
    }
  });
  await contestant.start();
  return { ...contestant, threadId, count, newest: `Task number ${count}.` };
}

async function withWorktrees(count: number) {
  const contestant = await inRepository(afterturn, {});
  const { client, cwd } = contestant.host;
  for (let number = 1; number <= count; number++) {
    const thread = await client.call('createThread', { cwd, worktree: true });
    commitAll(thread.cwd, { 'work.txt': `${number}` });
    await client.call('getBranchStatus', { threadId: thread.id, others: 'none' });
  }
  return contestant;
}

export async function measure() {
  const sizes = await each({ small: 10, large: 10_000 }, withThreads);

  const starting = await interleaved(sizes, { rounds: 9, warmUps: 1 }, async ({ host, start, stop, newest }) => {
    await stop();
    const startMs = await timed(start);
    const lsMs = await timed(async () => assert((await host.cli(['ls'])).stdout.includes(newest)));
    return { startMs, lsMs };
  });

  const listing = await interleaved(sizes, { rounds: 101, warmUps: 10 }, async ({ host, newest }) => {
    const list = async (limit?: number) => {
      const { threads } = await host.client.call('listThreads', { limit });
      assert(threads.some(({ title }) => title === newest));
    };
    return { listMs: await timed(list), tenMs: await timed(() => list(10)) };
  });

  const browser = await openBrowser();
  const tabs = await each(sizes, async (size) => ({ ...size, tab: await newTab(browser, size) }));
  const browsing = await interleaved(tabs, { rounds: 5, warmUps: 1 }, ({ tab, addressOf, threadId, count, newest }) =>
    load(tab, addressOf(threadId), closingOf(count), newest),
  );

  const inboxOf = ({ tab, host, count }: typeof tabs.small) => load(tab, host.url, closingOf(count));
  const opening = await interleaved(tabs, { rounds: 9, warmUps: 1 }, inboxOf);
  const worktrees = await withWorktrees(50);
  const worktreesTab = await newTab(browser, worktrees);
  const ways = { small: () => inboxOf(tabs.small), large: () => load(worktreesTab, worktrees.host.url, 'Unmerged') };
  const branching = await interleaved(ways, { rounds: 9, warmUps: 1 }, (open) => open());

  return [
    besideSmall('10 threads', starting)('10,000 threads: start', 'startMs', 'ms', ALIKE),
    besideSmall('10 threads', browsing)('The same: a page with its sidebar', 'usableMs', 'ms', ALIKE),
    besideSmall('10 threads', opening)('The same: the inbox', 'usableMs', 'ms', ALIKE),
    besideSmall('10 threads', starting)('The same: `afterturn ls`', 'lsMs', 'ms', ALIKE),
    besideSmall('10 threads', listing)('The same: `GET /api/threads`', 'listMs', 'ms', ALIKE),
    besideSmall('10 threads', listing)('The same, with `limit=10`', 'tenMs', 'ms', ALIKE),
    besideSmall('10 threads', branching)('The inbox with 50 worktrees', 'usableMs', 'ms', ALIKE),
  ];
}
