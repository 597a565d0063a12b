import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { overStdio, writeWrapper } from './client.ts';

test("leaving Plan, or picking another agent's model, raises no permission", async () => {
  const host = await startHost();
  const codex = await overStdio(host, await writeWrapper(host));
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd, mode: 'dontAsk' });
  await codex.call('thread/resume', { threadId });
  async function modeAfter(model: string, mode: string) {
    await codex.call('thread/settings/update', { threadId, collaborationMode: { mode, settings: { model } } });
    return (await host.client.call('getThread', { threadId })).settings.mode;
  }
  expect(await modeAfter('claude/default', 'plan')).toBe('plan');
  expect(await modeAfter('claude/default', 'default')).toBe('dontAsk');
  expect(await modeAfter('opencode/default', 'default')).toBe('ask-first');
  expect(await modeAfter('gemini/default', 'plan')).toBe('plan');
  expect(await modeAfter('gemini/default', 'default')).toBe('default');
});
