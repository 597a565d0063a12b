import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { commitAll, git, IDENTITY, initRepository, write } from '../../test/workspace/repos.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { each, interleaved, timed } from '../sampling.ts';
import { files } from './snapshots.ts';

const POLL_MS = 10;

/** Each worktree has one uncommitted file of its own. */
export async function project({ fileCount, worktreeCount }: { fileCount: number; worktreeCount: number }) {
  const contestant = await afterturn({});
  const { host, start } = contestant;
  const { cwd } = host;
  Object.assign(host.env, IDENTITY);
  git(cwd, 'init', '-q');
  git(cwd, 'config', 'gc.auto', '0');
  initRepository(cwd, files(fileCount, 'src'));
  git(cwd, 'gc', '-q');
  await start();
  const threads = [];
  for (let at = 0; at < worktreeCount; at++)
    threads.push(await host.client.call('createThread', { cwd, worktree: true }));
  // Git reads every file that is as new as the index, so a worktree that is seconds old is not the usual case.
  await sleep(1000);
  for (const thread of threads) git(thread.cwd, 'status', '--porcelain');
  return { contestant, host, threads, round: 0 };
}

async function compare(sizes: Record<'small' | 'large', Parameters<typeof project>[0]>) {
  return interleaved(await each(sizes, project), { rounds: 5, warmUps: 1 }, async (subject) => {
    const { host, threads } = subject;
    const threadId = threads[0]?.id ?? '';
    const round = subject.round++;
    commitAll(host.cwd, { 'main.txt': `${round}` });
    for (const { id, cwd } of threads) write(cwd, { [`${id}.txt`]: `${round}` });
    const status = (others: 'none' | 'fresh' | 'recent') =>
      timed(async () => assert.equal((await host.client.call('getBranchStatus', { threadId, others })).state, 'ahead'));
    const statuses = { ownMs: await status('none'), freshMs: await status('fresh'), recentMs: await status('recent') };
    const mergeMs = await timed(async () => {
      let merge = await host.client.call('merge', { threadId });
      for (; !merge.endedAt; await sleep(POLL_MS)) merge = await host.client.call('getMerge', { threadId });
      assert.equal(merge.state, 'done');
    });
    const listMs = await timed(() => host.client.call('listThreads'));
    return { ...statuses, mergeMs, listMs };
  });
}

export async function measure() {
  const small = { fileCount: 200, worktreeCount: 1 };
  const bySize = besideSmall('200 files', await compare({ small, large: { ...small, fileCount: 50_000 } }));
  const byCount = besideSmall('one worktree', await compare({ small, large: { ...small, worktreeCount: 50 } }));
  return [
    bySize("A worktree's status in a repository of 50,000 files", 'ownMs', 'ms'),
    bySize('The same: commit, update and merge, without a check', 'mergeMs', 'ms'),
    byCount("One of 50 worktrees: its status and its conflicts with the others' files", 'freshMs', 'ms'),
    byCount('The same, with their files as last read, as its page asks', 'recentMs', 'ms'),
    byCount('The same: commit, update and merge', 'mergeMs', 'ms'),
    byCount('The same: the list of threads', 'listMs', 'ms'),
  ];
}
