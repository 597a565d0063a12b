import { expect, test } from 'vitest';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { allowTools, childOf, claudeCalls } from '../delegation/rig.ts';
import { startHost } from '../support/host.ts';
import { checked } from './checks.ts';
import { overStdio, writeWrapper } from './client.ts';

test("a delegated thread's approval is pointed to by its parent, and answered in a thread like any other", async () => {
  const host = await startHost({
    go: [claudeCalls('start_thread', { agent: 'claude', prompt: '##review', title: 'Review' }), say('Handed over.')],
    review: [use(shell('touch made')), say('Fine.')],
  });
  allowTools(host);
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  const threadId = (await codex.call('thread/start', { cwd: host.cwd, model: 'claude/default' })).thread.id;
  await codex.call('thread/settings/update', { threadId, permissions: 'default' });
  await codex.turn(threadId, '##go');
  const child = await childOf(host, await host.follow(threadId));
  expect((await codex.heard('warning', child.id)).params.threadId).toBe(threadId);
  const { code, stderr } = await host.cli(['wait', 'last', '--until', 'request']);
  expect([code, stderr]).toEqual([4, expect.stringContaining(`afterturn show ${child.id.slice(0, 8)}`)]);

  const { thread } = await codex.call('thread/resume', { threadId: child.id });
  expect(thread).toMatchObject({ canAcceptDirectInput: true, source: 'vscode' });
  codex.answer(await codex.heard('item/commandExecution/requestApproval', 'touch made'), { decision: 'accept' });
  expect((await codex.heard('item/completed', `task-${child.id}`)).params.item.aggregatedOutput).toBe('Fine.');
});
