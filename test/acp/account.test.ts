import { expect, test } from 'vitest';
import { begin, claudeAcp } from './rigs.ts';

test('an agent that names its account has it shown, in its check and on its thread', async () => {
  const { host, thread } = await begin(claudeAcp(2));
  const account = { kind: 'api_key', label: 'Anthropic API key' };
  await thread.send('##go');
  await expect.poll(() => thread.view.account).toEqual(account);
  expect(await host.client.call('checkAgent', { agent: thread.view.agent })).toMatchObject({ account });
});
