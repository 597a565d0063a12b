import assert from 'node:assert/strict';
import { type CodexClient, everyPage, overStdio, writeWrapper } from '../../test/codex-server/client.ts';
import type { Host } from '../../test/support/host.ts';
import { LAST_WORDS } from '../large-inputs.ts';
import { type Cost, growthOf } from '../large-runs.ts';
import { cpuMs, peakRssBytes } from '../proc.ts';

/** Measures a wrapper from its start, with no Codex behind it. `work` returns the last reply that it received. */
async function costOf(host: Host, work: (codex: CodexClient) => Promise<string>): Promise<Cost[]> {
  const codex = await overStdio(host, await writeWrapper(host));
  assert((await work(codex)).endsWith(LAST_WORDS));
  const pids = [codex.child.pid];
  return [{ cpuMs: cpuMs(pids), peakRss: peakRssBytes(pids) }];
}

export const measure = () =>
  growthOf({
    name: 'The Codex server',
    read: (host, threadId) =>
      costOf(host, async (codex) => {
        await codex.call('thread/resume', { threadId, excludeTurns: true });
        const turns = await everyPage(codex, 'thread/turns/list', { threadId });
        const backwards = await everyPage(codex, 'thread/items/list', { threadId, sortDirection: 'desc' });
        const forwards = await everyPage(codex, 'thread/items/list', { threadId });
        assert.equal(forwards.length, backwards.length);
        assert.equal(forwards[0].turnId, turns.at(-1).id);
        return forwards.at(-1).item.text;
      }),
    follow: (host, threadId, begin) =>
      costOf(host, async (codex) => {
        await codex.call('thread/resume', { threadId, excludeTurns: true });
        begin();
        await codex.heard('turn/completed');
        return codex.received('item/completed').findLast(({ item }) => item.type === 'agentMessage').item.text;
      }),
  });
