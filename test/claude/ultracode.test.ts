import { expect, test } from 'vitest';
import { begin } from './rig.ts';

test('Ultracode is an effort that a thread can start with, leave and take up again', async () => {
  const { host, thread, ask } = await begin({}, { thread: { effort: 'ultracode' } });
  await ask('##go');
  expect(JSON.stringify((await host.model.requested('go')).body.messages)).toMatch(/ultracode is on/i);
  expect(thread.view.resolved.effort).toBe('ultracode');
  for (const effort of ['xhigh', 'ultracode']) {
    await thread.call('updateThread', { effort });
    await expect.poll(() => thread.view.resolved.effort).toBe(effort);
  }
});
