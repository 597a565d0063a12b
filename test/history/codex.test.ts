import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { AppServer } from '../../src/agents/codex/app-server.ts';
import { say, use } from '../../src/scripted/steps.ts';
import { codexEnvironment, sandboxed } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { callsCounted, IMAGE, imageFile, imagesOf, importAll, runOwn } from './rigs.ts';

async function openServer({ env }, notified = () => {}) {
  const server = new AppServer(spawn('codex', ['app-server'], { env }), () => {}, { notified, asked: () => false });
  await server.initialize();
  return server;
}

test("a fork keeps its permission mode, and does not mark the project as trusted in Codex's configuration", async () => {
  const host = await startHost({ write: [use(sandboxed('touch made')), say('done')] }, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex', mode: 'auto' });
  await thread.send('##go');
  await thread.ended(1);
  const fork = await host.follow((await thread.call('forkThread')).id);
  await fork.send('##write');
  await fork.ended(2);
  const config = fs.readFileSync(path.join(host.home, '.codex/config.toml'), 'utf8');
  expect([fs.existsSync(path.join(host.cwd, 'made')), config.includes('trust')]).toEqual([true, false]);
});

test('a session in the format of older versions is imported too', async () => {
  const host = await startHost({ go: [say('done')] }, { setUp: codexEnvironment });
  let onEnd = () => {};
  const server = await openServer(host, ({ method }) => method === 'turn/completed' && onEnd());
  const { thread } = await server.call('thread/start', { cwd: host.cwd, historyMode: 'legacy' });
  for (const text of ['##go', '##more']) {
    await new Promise((resolve, reject) => {
      onEnd = resolve;
      server.call('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] }).catch(reject);
    });
  }
  await server.end();
  const [{ threadId }] = await importAll(host, 'codex');
  expect(outline(await host.client.call('getThread', { threadId }))).toEqual([
    ['user', 'completed', '##go', 'done'],
    ['user', 'completed', '##more', 'more-0'],
  ]);
  expect(await callsCounted(host)).toBe(2);
});

test('commands are turns of the user, and going back in the terminal is followed, however often', async () => {
  const setUp = (place) => codexEnvironment(place, { model_auto_compact_token_limit: 1000 });
  const host = await startHost({}, { setUp });
  let onEnd = () => {};
  const server = await openServer(host, ({ method }) => method === 'turn/completed' && onEnd());
  const { id: threadId } = (await server.call('thread/start', { cwd: host.cwd })).thread;
  const run = (method: string, params = {}) =>
    new Promise((resolve, reject) => {
      onEnd = resolve;
      server.call(method, { threadId, ...params }).catch(reject);
    });
  const ask = (text: string) => run('turn/start', { input: [{ type: 'text', text }] });
  async function takeBackLast() {
    const [{ id }] = await server.list('thread/turns/list', { threadId, sortDirection: 'desc' });
    await server.call('thread/revert', { threadId, beforeTurnId: id });
  }
  for (const text of ['##one', '##two', '##wrong']) await ask(text);
  await takeBackLast();
  await run('thread/shellCommand', { command: 'echo "a b"' });
  await run('review/start', { target: { type: 'custom', instructions: '##look' } });
  await run('thread/compact/start');
  await ask('##undone');
  const thread = await host.follow((await importAll(host, 'codex'))[0].threadId);
  const kept = [
    ['user', 'completed', '##one', 'one-0'],
    ['user', 'completed', '##two', 'two-0'],
    ['user', 'completed', '!echo "a b"', ''],
    ['user', 'completed', '/review ##look', 'look-0'],
    ['user', 'completed', '/compact', ''],
  ];
  expect(outline(thread.view)).toEqual([...kept, ['user', 'completed', '##undone', 'undone-0']]);
  expect(thread.view.lastReply).toBe('undone-0');
  expect(thread.view.turns[1].items.map(({ kind }) => kind)).toEqual(['user', 'notice', 'text']);

  await takeBackLast();
  await thread.call('catchUp');
  expect(outline(await thread.load())).toEqual(kept);
  expect((await thread.load()).lastReply).toBe('look-0');
  await ask('##instead');
  await server.end();
  expect(await thread.call('catchUp')).toEqual({ turns: 1 });
  expect(outline(await thread.load())).toEqual([...kept, ['user', 'completed', '##instead', 'instead-0']]);
  expect(await callsCounted(host)).toBe(host.model.requests.length);

  await thread.send('/review ##again');
  await thread.ended(7);
  // Its tokens come in after its end, and so count with a later turn.
  await vi.waitUntil(async () => {
    const { length } = thread.view.turns;
    await thread.send('##more');
    await thread.ended(length + 1);
    return (await callsCounted(host)) === host.model.requests.length;
  });
  await thread.call('deleteThread');
  expect(await importAll(host, 'codex')).toMatchObject([{ outcome: 'imported' }]);
  expect(await callsCounted(host)).toBe(host.model.requests.length);
});

test('a thread goes on after all its turns were taken back in the terminal', async () => {
  const host = await startHost({}, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex' });
  await thread.send('heron ##one');
  await thread.ended(1);
  const { sessionId: threadId } = await thread.call('getResumeCommand');
  await vi.waitUntil(async () => !(await host.client.call('status')).liveAgents);
  const server = await openServer(host);
  await server.call('thread/resume', { threadId });
  const [{ id }] = await server.list('thread/turns/list', { threadId });
  await server.call('thread/revert', { threadId, beforeTurnId: id });
  await server.end();

  await thread.send('##two');
  const { turns } = await thread.ended(2);
  expect(turns[1].items.map(({ text }) => text)).toContainEqual(expect.stringContaining('took every turn back'));
  expect(JSON.stringify((await host.model.requested('two')).body)).toContain('heron');
});

test('an archived session comes in with its image and what Codex cannot read counted, and goes on', async () => {
  const host = await startHost({}, { setUp: codexEnvironment });
  await runOwn(host, 'codex', 'heron ##go', false, ['--image', imageFile(host)]);
  fs.rmSync(imageFile(host));
  const [{ id }] = (await host.client.call('listSessions', { agent: 'codex' })).sessions;
  const server = await openServer(host);
  await server.call('thread/archive', { threadId: id });
  const { path: file } = (await server.call('thread/read', { threadId: id })).thread;
  await server.end();
  const reply = fs.readFileSync(file, 'utf8').match(/^.*"AgentMessage".*$/m)[0];
  const strange = reply.replace(/"AgentMessage","id":"/, '"Hologram","id":"new');
  fs.appendFileSync(file, `${strange}\n{"type":"hologram"}\n{"type":"event_msg","pay\n`);

  const [{ threadId, skipped }] = await importAll(host, 'codex');
  expect(skipped).toEqual({
    'cut off or damaged': 1,
    'of the unknown type "hologram"': 1,
    'that Codex itself does not read': 1,
  });
  const thread = await host.follow(threadId);
  expect([thread.view.archived, await imagesOf(host, threadId), fs.existsSync(file)]).toEqual([true, [IMAGE], true]);
  await thread.send('##next');
  expect(JSON.stringify((await host.model.requested('next')).body)).toContain('heron');
});
