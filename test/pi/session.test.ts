import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { pi } from '../../src/agents/pi/adapter.ts';
import { dropped, fail, gate, say } from '../../src/scripted/steps.ts';
import { bodyOf, editStoppedSteers, heldMessage, itemsOf, PNG, released, writeFiles } from '../support/agent-checks.ts';
import { scratchFolder } from '../support/scratch.ts';
import { outline } from '../support/thread.ts';
import { startPi } from './host.ts';

test('a steer that Stop gives back reaches the model once, as edited', async () => {
  const extension = `pi.on('input', ({ text }, { cwd }) => void fs.appendFileSync(cwd + '/inputs', text));`;
  const { host, thread } = await startPi({ go: [say('one', gate())] }, { extension });
  await thread.send('##go');
  await thread.saying('one');
  await editStoppedSteers(thread, 'new words ##next', (text) =>
    vi.waitUntil(() => fs.readFileSync(path.join(host.cwd, 'inputs'), 'utf8').includes(text)),
  );
  await thread.ended(2);
  expect((await bodyOf(host, 'next')).match(/old words|never mind|new words/g)).toEqual(['new words']);
  expect(host.model.requests).toHaveLength(2);
});

test('the model and effort change mid-thread, and a wrong model holds the message', async () => {
  const { host, thread } = await startPi({}, { thread: { model: 'nowhere/m9' } });
  await thread.send('##go');
  expect((await heldMessage(thread)).heldReason).toContain('Pi has no model "nowhere/m9"');
  await thread.call('updateThread', { model: 'scripted/m2', effort: 'high' });
  await thread.call('resumeQueue');
  expect((await thread.ended(1)).resolved).toEqual({ model: 'scripted/m2', effort: 'high', mode: 'ask' });
  expect((await host.model.requested('go')).body).toMatchObject({ model: 'm2', thinking: { type: 'enabled' } });
  await thread.call('updateThread', { model: null, effort: null });
  await thread.send('##next');
  expect((await host.model.requested('next')).body.model).toBe('m1');
  const { models } = await host.client.call('getCatalog', { agent: 'pi', cwd: host.cwd });
  expect(models.map(({ id, efforts }) => [id, efforts])).toEqual([
    ['scripted/m1', []],
    ['scripted/m2', ['off', 'minimal', 'low', 'medium', 'high']],
  ]);
});

test("attachments and a project's prompt template reach the model, and /compact compacts", async () => {
  const summary = gate();
  const { host, thread } = await startPi(
    { aside: [say('A summary.', summary)] },
    { settings: { compaction: { keepRecentTokens: 1 } } },
  );
  writeFiles(host.cwd, { '.pi/prompts/greet.md': 'Greet $1 ##greet' });
  const attachments = [
    await thread.call('uploadAttachment', { name: 'dot.png', mediaType: 'image/png' }, PNG),
    await thread.call('uploadAttachment', { name: 'notes.txt', mediaType: 'text/plain' }, Buffer.from('x')),
  ];
  await thread.send('##go', { attachments });
  expect(await bodyOf(host, 'go')).toMatch(/Attached file: \S+notes\.txt.*"type":"image"/);
  await thread.send('/greet heron');
  expect((await host.model.requested('greet')).text).toBe('Greet heron ##greet');
  await thread.send('/compact');
  await thread.until(({ activity }) => activity?.kind === 'compacting');
  summary.open();
  const { turns } = await thread.ended(3);
  expect([turns[2].status, itemsOf(turns[2], 'notice')[0].text]).toEqual([
    'completed',
    'The conversation was compacted.',
  ]);
  await thread.send('/compact');
  expect((await thread.ended(4)).turns[3].failure.message).toContain('Already compacted');
});

test('a dropped stream is retried in the same turn, and a refused key says how to sign in', async () => {
  const retry = gate();
  let attempts = 0;
  const { thread } = await startPi(
    { go: [() => (attempts++ ? { ...say('whole'), before: retry } : dropped('half'))], key: [fail(401, 'bad key')] },
    { settings: { retry: { baseDelayMs: 1 } } },
  );
  await thread.send('##go');
  expect((await thread.until(({ activity }) => activity)).activity).toMatchObject({ kind: 'retrying', attempt: 1 });
  retry.open();
  expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##go', 'whole']]);
  await thread.send('##key');
  const { failure } = (await thread.ended(2)).turns[1];
  expect(failure).toEqual({
    code: 'signed_out',
    message: expect.stringMatching(/^bad key\. Run `pi` and enter \/login/),
  });
});

test.for([
  ['gone', (file) => fs.rmSync(file)],
  ['damaged', (file) => fs.writeFileSync(file, 'not a session\n')],
])('a session that is %s gives a notice and a hand-over', async ([, spoil]) => {
  const { host, thread } = await startPi({}, { config: { idleReleaseMinutes: 0.005 } });
  await thread.send('heron ##go');
  await thread.ended(1);
  await released(host);
  const sessions = path.join(host.home, '.pi/agent/sessions');
  spoil(
    path.join(
      sessions,
      fs.readdirSync(sessions, { recursive: true }).find((name) => name.endsWith('.jsonl')),
    ),
  );
  await thread.send('##next');
  const [, turn] = (await thread.ended(2)).turns;
  expect([turn.status, itemsOf(turn, 'notice')[0].text]).toEqual([
    'completed',
    expect.stringContaining('could not resume'),
  ]);
  expect((await bodyOf(host, 'next')).match(/(User: )?heron/g)).toEqual(['User: heron']);
});

test('a signed-out Pi says what to do, and works once it is signed in', async () => {
  const { host, thread } = await startPi();
  const models = path.join(host.home, '.pi/agent/models.json');
  fs.renameSync(models, `${models}.off`);
  expect(await host.client.call('checkAgent', { agent: 'pi' })).toMatchObject({ state: 'signed_out' });
  await thread.send('##go');
  expect((await heldMessage(thread)).heldReason).toMatch(/not signed in.*\/login/);
  fs.renameSync(`${models}.off`, models);
  await thread.call('resumeQueue');
  expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##go', 'go-0']]);
});

test('a message to a missing or too old Pi is held with what to do', async () => {
  const old = path.join(scratchFolder(), 'pi');
  fs.writeFileSync(old, '#!/bin/sh\necho 0.74.2\n', { mode: 0o755 });
  const agents = { pi: { command: old }, gone: { adapter: 'pi', command: 'no-such-pi' } };
  const { host, thread } = await startPi({}, { config: { agents } });
  const other = await host.thread({ agent: 'gone' });
  await Promise.all([thread.send('##go'), other.send('##go')]);
  expect((await heldMessage(thread)).heldReason).toMatch(/or later\. Upgrade with `npm install/);
  expect((await heldMessage(other)).heldReason).toMatch(/was not found.*Install it with/);
});

test("a project's extensions, MCP servers and settings need trust, and its prompts do not", () => {
  const cwd = scratchFolder();
  const found = () => pi.inspectFolder(cwd, { env: {} }).map((finding) => path.relative(cwd, finding.path));
  writeFiles(cwd, { '.pi/prompts/a.md': '' });
  expect(found()).toEqual([]);
  writeFiles(cwd, { '.pi/extensions/a.ts': '', '.pi/mcp.json': '{}', '.pi/settings.json': '{}' });
  expect(found()).toEqual(['.pi/extensions', '.pi/mcp.json', '.pi/settings.json']);
});

test("a picture's type comes from its bytes, whatever its name or its sender says", async () => {
  const { host, thread } = await startPi();
  const upload = (name, mediaType, bytes) => thread.call('uploadAttachment', { name, mediaType }, Buffer.from(bytes));
  const uploaded = [
    await upload('photo.jpg', 'image/jpeg', PNG),
    await upload('screenshot', 'application/octet-stream', PNG),
    await upload('error.png', 'image/png', '<html>Not found</html>'),
    await upload('list.txt', 'text/plain', 'GIFTS to buy'),
  ];
  const types = ['image/png', 'image/png', 'application/octet-stream', 'text/plain'];
  expect(uploaded.map(({ mediaType }) => mediaType)).toEqual(types);
  await thread.send('##go', { attachments: [0, 2].map((at) => ({ ...uploaded[at], mediaType: 'image/jpeg' })) });
  const body = await bodyOf(host, 'go');
  expect(body.match(/"image\/\w+"/g)).toEqual(['"image/png"']);
  expect(body).toMatch(/Attached file: \S+error\.png/);
});
