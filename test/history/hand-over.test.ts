// A new session gets the conversation, whatever becomes of its first message.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeFile } from '../acp/rigs.ts';
import { sessionFile } from '../support/claude-sessions.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';

async function afterLostSession(how: 'fork' | 'resume') {
  const host = await startHost();
  writeFile(path.join(host.home, '.claude/commands/tidy.md'), '---\ndescription: Tidies\n---\n##tidy');
  const hook = { type: 'command', command: 'grep -q badger && exit 2; exit 0' };
  writeFile(path.join(host.home, '.claude/settings.json'), { hooks: { UserPromptSubmit: [{ hooks: [hook] }] } });
  const first = await host.thread();
  await first.send('heron');
  await first.ended(1);
  await first.call('stop', { scope: 'all' });
  await vi.waitUntil(async () => (await host.client.call('status')).liveAgents === 0);
  fs.rmSync(sessionFile(host));
  const thread = how === 'fork' ? await host.follow((await first.call('forkThread')).id) : first;
  async function known(play: string) {
    await thread.idle();
    expect(host.model.count(play)).toBe(1);
    return JSON.stringify((await host.model.requested(play)).body).match(/heron|badger/g);
  }
  return { thread, known };
}

test.each(['fork', 'resume'] as const)('a slash command has it when a %s fails at that very start', async (how) => {
  const { thread, known } = await afterLostSession(how);
  await thread.send('/tidy');
  expect(await known('tidy')).toEqual(['heron']);
  const view = await thread.idle();
  expect(outline(view).map(([, , asked]) => asked)).toEqual(['heron', expect.stringContaining('"Ready"'), '/tidy']);
  const notices = view.turns.flatMap(({ items }) => items).filter(({ kind }) => kind === 'notice');
  expect(notices).toMatchObject([{ text: expect.stringContaining(`could not ${how}`) }]);
});

test('the first message has it when the resume fails, and stays ahead of a steer', async () => {
  const { thread, known } = await afterLostSession('resume');
  await thread.send('##first');
  await thread.call('sendMessage', { text: 'and this', whenBusy: 'steer' });
  await thread.ended(2);
  const { turns } = await thread.idle();
  const asked = turns.flatMap(({ items }) => items).flatMap(({ kind, text }) => (kind === 'user' ? text : []));
  expect(asked).toEqual(['heron', '##first', 'and this']);
  await thread.send('##next');
  expect(await known('next')).toEqual(['heron']);
});

test('the next message has it when a hook blocks the first', async () => {
  const { thread, known } = await afterLostSession('resume');
  await thread.send('badger');
  expect((await thread.ended(2)).turns[1].status).toBe('failed');
  await thread.send('##next');
  expect(await known('next')).toEqual(['heron']);
  await thread.send('##last');
  expect(await known('last')).toEqual(['heron']);
});
