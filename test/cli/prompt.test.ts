import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { PASTE_TYPE } from '../../src/protocol/pastes.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { askedIn } from '../support/thread.ts';
import { inRepository } from '../workspace/repos.ts';
import { json, KEY, onlyThread, onTerminal } from './support.ts';

test("prompts are saved, used and deleted, and a project's is used only when it is named as such", async () => {
  const host = await startHost();
  const file = path.join(host.cwd, '.afterturn.json');
  fs.writeFileSync(file, '{\n  // Ours\n  "prompts": { "review": "##theirs\\u200b\\u001b" }\n}\n');
  const fails = async (args: string[], reason: string) => {
    const { code, stderr } = await host.cli(args);
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining(reason)]);
  };
  await fails(['run', '--saved', 'review'], 'Did you mean project:review?');
  await fails(['prompt', 'save', 'two words', 'x'], 'use up to 50 letters');

  await json(host, ['prompt', 'save', 'review', 'first']);
  await fails(['prompt', 'save', 'review', '##mine'], 'add --replace');
  await json(host, ['prompt', 'save', 'review', '##mine', '--replace']);
  await json(host, ['prompt', 'save', 'project:测试', 'run the tests']);
  expect(fs.readFileSync(file, 'utf8')).toMatch(/\/\/ Ours[\s\S]*run the tests/);
  expect((await host.cli(['prompt'])).stdout).toMatch(/^review +##mine\nproject:review +##theirs\nproject:测试/m);
  expect((await host.cli(['prompt', 'show', 'review'])).stdout).toBe('##mine\n');

  expect((await host.cli(['run', '--saved', 'review', 'the cart'])).stdout).toBe('mine-0\n');
  const { id: threadId } = await onlyThread(host);
  const theirs = ['send', threadId, '--saved', 'project:review', '-f'];
  await fails(theirs, '##theirs\nAdd --yes');
  const asked = onTerminal(host, theirs);
  await asked.until(/##theirs[\s\S]*Send it\?/);
  asked.press(KEY.enter);
  await asked.until('Nothing was sent.');
  expect((await host.cli([...theirs, '--yes'])).stderr).toContain('##theirs');
  const sent = ['##mine\n\nthe cart', '##theirs'];
  expect((await host.client.call('getThread', { threadId })).turns.map(askedIn)).toEqual(sent);
  expect((await json(host, ['prompt', 'history'])).prompts.map(({ text }) => text)).toEqual(sent.toReversed());

  await json(host, ['prompt', 'delete', 'project:review']);
  await json(host, ['prompt', 'delete', 'review']);
  expect((await json(host, ['prompt', 'list'])).prompts.map(({ name }) => name)).toEqual(['测试']);
});

test('a fanout sends the saved prompt', async () => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a' }, { config: { prompts: { review: '##mine' } } }));
  await json(host, ['fanout', 'claude', '--saved', 'review', 'the cart']);
  expect((await (await onlyThread(host)).ended(1)).turns.map(askedIn)).toEqual(['##mine\n\nthe cart']);
});

test("a fork's turns are recalled, and a paste that is too long for a message stays a file", async () => {
  const host = await startHost();
  const thread = await host.thread();
  const bytes = Buffer.alloc(LIMITS.messageChars, 'x');
  const paste = await thread.call('uploadAttachment', { name: 'paste', mediaType: PASTE_TYPE }, bytes);
  await thread.send('##go', { attachments: [paste] });
  expect((await thread.ended(1)).turns[0].items[0]).toMatchObject({ text: '##go', attachments: [paste] });
  expect(JSON.stringify((await host.model.requested('go')).body)).toContain(paste.id);

  const fork = await thread.call('forkThread');
  await thread.call('deleteThread');
  expect((await host.client.call('listRecentPrompts', {})).prompts).toMatchObject([
    { threadId: fork.id, text: '##go' },
  ]);
});

test('a thread on another machine uses the prompts of that machine', async () => {
  const far = await startHost();
  const thread = await far.thread();
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  await json(near, ['prompt', 'save', 'there', '##go', '--machine', 'far']);
  expect((await json(near, ['prompt', 'list'])).prompts).toEqual([]);
  expect((await near.cli(['send', thread.id, '--saved', 'there', '-f'])).stdout).toBe('go-0\n');
  expect((await json(near, ['prompt', 'history', thread.id])).prompts).toMatchObject([{ text: '##go' }]);
});
