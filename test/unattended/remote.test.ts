import { expect, test } from 'vitest';
import { commandTo, listOf } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';

test("a recurring schedule is held at its machine's limit, and goes on from another machine", async () => {
  const far = await startHost({}, { config: { unattended: { maxTurns: 7 } } });
  const near = await startHost();
  await near.client.call('addMachine', { name: 'pod', ...commandTo(far) });
  await listOf(near).machine('pod', 'connected');
  const { id: threadId } = await near.client.call('createThread', { machine: 'pod', cwd: far.cwd });
  expect((await near.cli(['limits', threadId])).stdout).toContain('0 of 7');
  await near.cli(['limits', threadId, '--turns', '1']);
  await near.client.call('createTrigger', { threadId, until: 'true', text: 'First' });
  await near.client.call('createSchedule', { threadId, cron: '* * * * *', text: '##again' });
  const thread = await far.follow(threadId);
  await thread.until(({ unattended }) => unattended?.pause);
  expect([(await near.cli(['wait', threadId])).code, far.model.count('again')]).toEqual([4, 0]);
  expect((await near.cli(['go-on', threadId])).code).toBe(0);
  await far.model.requested('again');
});
