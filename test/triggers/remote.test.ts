import { expect, test } from 'vitest';
import { commandTo, listOf } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { write } from '../workspace/repos.ts';
import { added } from './rig.ts';

test("a check and a trigger run on their thread's machine, and are listed and stopped from this one", async () => {
  const far = await startHost();
  const near = await startHost();
  await near.client.call('addMachine', { name: 'pod', ...commandTo(far) });
  await listOf(near).machine('pod', 'connected');
  write(far.cwd, { 'only-there': '' });
  const run = await near.cli(['run', '--machine', 'pod', '-C', far.cwd, '--check', 'test -e only-there', 'Go']);
  expect(run.code).toBe(0);

  const [{ id: threadId }] = (await far.client.call('listThreads', {})).threads;
  const { id } = await added(near, threadId, '--url', 'Never.');
  await added(near, threadId, '--until', 'test -e only-there', '##woken');
  await far.model.requested('woken');
  expect((await near.cli(['trigger'])).stdout).toContain('When its URL is posted to');
  expect((await near.cli(['trigger', 'stop', id.slice(0, 8)])).code).toBe(0);
  expect((await near.cli(['wait', threadId])).code).toBe(0);
});
