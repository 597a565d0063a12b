import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { reply, say, think, tool, use } from '../../src/scripted/steps.ts';
import { untilExists } from '../contract/contract.ts';
import { answer, itemsOf, PNG, README_EDIT, writeFiles } from '../support/agent-checks.ts';
import { bash, startPi } from './host.ts';

const write = (file: string) => use(tool('write', { path: file, content: 'new\n' }));

test('a turn shows reasoning, live output, diffs before and after approval, images and its cost', async () => {
  const { host, thread } = await startPi({
    go: [
      reply(think('Let me ', 'see.'), say('Looking.'), use(tool('read', { path: 'dot.png' }))),
      use(tool('edit', { path: 'README.md', edits: [{ oldText: 'Sample', newText: 'Better' }] })),
      write('docs/new.txt'),
      use(bash(`echo early; ${untilExists('proceed')}; exit 3`)),
      say('done'),
    ],
  });
  fs.writeFileSync(path.join(host.cwd, 'dot.png'), PNG);
  await thread.send('##go');
  expect(await thread.request()).toMatchObject({ title: 'Edit README.md', diffs: [README_EDIT] });
  expect(fs.readFileSync(path.join(host.cwd, 'README.md'), 'utf8')).toBe('# Sample\n');
  await answer(thread, { decision: 'allow' });
  expect((await thread.request()).diffs).toMatchObject([{ path: 'docs/new.txt', change: 'add', added: 1 }]);
  expect(fs.existsSync(path.join(host.cwd, 'docs'))).toBe(false);
  await answer(thread, { decision: 'allow' });
  const { itemId } = await answer(thread, { decision: 'allow' });
  await thread.until(({ turns }) => turns[0].items.find(({ id }) => id === itemId)?.output === 'early\n');
  writeFiles(host.cwd, { proceed: '' });

  const { turns, context } = await thread.ended(1);
  expect(turns[0].items.slice(1)).toMatchObject([
    { kind: 'reasoning', text: 'Let me see.' },
    { kind: 'text', text: 'Looking.' },
    { category: 'read', title: 'dot.png', images: [{ mediaType: 'image/png' }] },
    { category: 'edit', status: 'completed', diffs: [README_EDIT] },
    { category: 'edit', status: 'completed', diffs: [{ change: 'add' }] },
    { category: 'command', status: 'failed', exitCode: 3, output: expect.stringMatching(/^early\nfinished/) },
    { kind: 'text', text: 'done' },
  ]);
  expect(turns[0].usage).toMatchObject({ inputTokens: 5000, outputTokens: 250, model: 'scripted/m1' });
  expect(turns[0].usage.costUsd).toBeCloseTo(0.01875);
  expect(context).toEqual({ usedTokens: 1050, windowTokens: 200_000 });
});

test('each call obeys the mode on screen, and "always" grants only what it shows', async () => {
  const { host, thread } = await startPi({
    a: [use(bash('echo a')), use(bash('echo a')), use(bash('echo a; echo b')), say('done')],
    b: [
      write('inside.txt'),
      write('link'),
      write('.pi/extensions/x.js'),
      use(bash('echo c')),
      use(bash('echo d')),
      say('done'),
    ],
    c: [use(bash('echo e'))],
  });
  await thread.send('##a');
  expect((await answer(thread, { decision: 'allow_always' })).always).toContain('`echo a`');
  expect((await answer(thread, { decision: 'deny', message: 'Use printf.' })).command).toBe('echo a; echo b');
  await thread.ended(1);
  expect(host.model.requests.at(-1).results).toMatchObject([
    { failed: true, text: expect.stringContaining('Use printf.') },
  ]);

  fs.symlinkSync(path.join(host.home, 'outside.txt'), path.join(host.cwd, 'link'));
  await thread.call('updateThread', { mode: 'accept-edits' });
  await thread.send('##b');
  expect((await answer(thread, { decision: 'deny' })).title).toBe('Edit link');
  expect((await answer(thread, { decision: 'deny' })).title).toBe('Edit .pi/extensions/x.js');
  await thread.request();
  await thread.call('updateThread', { mode: 'full-access' });
  expect((await answer(thread, { decision: 'allow' })).command).toBe('echo c');
  const statuses = itemsOf((await thread.ended(2)).turns[1], 'tool').map(({ status }) => status);
  expect(statuses).toEqual(['completed', 'failed', 'failed', 'completed', 'completed']);

  await thread.call('updateThread', { mode: null });
  await thread.send('##c');
  expect((await thread.request()).command).toBe('echo e');
});

test("another extension's tool needs approval unless it only reads", async () => {
  const register = (name: string, annotations: object) =>
    `pi.registerTool({ name: '${name}', label: 'x', description: 'x', annotations: ${JSON.stringify(annotations)},
      parameters: { type: 'object', properties: {} }, execute: async () => ({ content: [{ type: 'text', text: 'ran' }] }) });`;
  const { thread } = await startPi(
    { go: [use(tool('peek'), tool('deploy', { to: 'live' })), say('done')] },
    { extension: register('peek', { readOnlyHint: true }) + register('deploy', {}) },
  );
  await thread.send('##go');
  expect(await answer(thread, { decision: 'allow' })).toMatchObject({ title: 'Use deploy', input: '{"to":"live"}' });
  expect(itemsOf((await thread.ended(1)).turns[0], 'tool').map(({ output }) => output)).toEqual(['ran', 'ran']);
});

test('Stop ends a running command', async () => {
  const { host, thread } = await startPi(
    { go: [use(bash('echo began; sleep 987'))] },
    { thread: { mode: 'full-access' } },
  );
  await thread.send('##go');
  await thread.until(({ turns }) => turns[0]?.items.some(({ output }) => output));
  await thread.call('stop');
  expect(itemsOf((await thread.ended(1)).turns[0], 'tool')).toMatchObject([{ status: 'cancelled' }]);
  expect(host.processes().filter(({ command }) => command.includes('sleep 987'))).toEqual([]);
});

test('reading outside the folder needs approval, except for attachments and skills', async () => {
  const read = (path: string) => use(tool('read', { path }));
  let attached = '';
  const { host, thread } = await startPi({
    go: [
      read('README.md'),
      read('missing.txt'),
      read('~/.pi/agent/skills/tidy/notes.md'),
      () => read(attached),
      read('link'),
      read('~/secret.txt'),
      read('link'),
      say('done'),
    ],
  });
  const skill = '.pi/agent/skills/tidy';
  writeFiles(host.home, {
    'secret.txt': 'heron',
    [`${skill}/SKILL.md`]: '---\nname: tidy\ndescription: Tidies\n---\n',
    [`${skill}/notes.md`]: 'notes',
  });
  const secret = fs.realpathSync(path.join(host.home, 'secret.txt'));
  fs.symlinkSync(secret, path.join(host.cwd, 'link'));
  const file = await thread.call('uploadAttachment', { name: 'a.txt', mediaType: 'text/plain' }, Buffer.from('mine'));
  attached = path.join(host.paths.attachments, thread.id, file.id);
  await thread.send('##go', { attachments: [file] });
  expect((await answer(thread, { decision: 'deny' })).title).toBe(`Read ${secret}, outside the folder`);
  const request = await thread.request();
  expect([request.always, JSON.stringify(host.model.requests).includes('heron')]).toEqual([
    expect.stringContaining(`reading ${secret}`),
    false,
  ]);
  await answer(thread, { decision: 'allow_always' });
  const statuses = itemsOf((await thread.ended(1)).turns[0], 'tool').map(({ status }) => status);
  expect(statuses).toEqual(['completed', 'failed', 'completed', 'completed', 'failed', 'completed', 'completed']);
});
