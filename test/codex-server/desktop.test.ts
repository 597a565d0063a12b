// Desktop's documented calls on the wrapper, with the real Codex behind it. Desktop itself does not run in tests.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { isListening } from '../../src/codex-server/transports.ts';
import { gate, say } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { checked } from './checks.ts';
import { everyPage, overProxy, overStdio, PINNED_CODEX, runWrapper, typed, writeWrapper } from './client.ts';

const setUp = (place) => void codexEnvironment(place);
const config = { agents: { codex: { command: PINNED_CODEX } } };

test("on stdio, our threads and Codex's own work side by side, and Codex's config never names our models", async () => {
  const host = await startHost({}, { setUp, config });
  const configFile = path.join(host.home, '.codex/config.toml');
  const configBefore = fs.readFileSync(configFile, 'utf8');
  const codex = checked(await overStdio(host, await writeWrapper(host, '--codex', PINNED_CODEX)));
  expect(codex.greeting.userAgent).toMatch(/^codex_desktop\//);
  expect(await codex.call('account/read')).toMatchObject({ requiresOpenaiAuth: false });
  expect((await codex.call('config/read')).config.model_provider).toBe('scripted');
  const file = await codex.call('fs/readFile', { path: path.join(host.cwd, 'README.md') });
  expect(atob(file.dataBase64)).toBe('# Sample\n');
  const models = (await codex.call('model/list')).data.map(({ id }) => id);
  expect(models).toEqual(expect.arrayContaining(['gpt-5.5', 'claude/default']));
  const edit = (keyPath: string, value: string) => ({ keyPath, value, mergeStrategy: 'replace' });
  await codex.call('config/batchWrite', {
    edits: [edit('model', 'claude/opus'), edit('model_reasoning_effort', 'max')],
  });
  await codex.call('config/value/write', edit('model', 'claude/opus'));
  expect(fs.readFileSync(configFile, 'utf8')).toBe(configBefore);
  await codex.call('config/value/write', edit('model', 'gpt-5.5'));
  expect(fs.readFileSync(configFile, 'utf8')).toContain('model = "gpt-5.5"');

  // Desktop starts threads before the user has chosen a model, and some are never used.
  const start = async (model = null) => (await codex.call('thread/start', { cwd: host.cwd, model })).thread.id;
  const [own, ours, queued] = [
    await start('claude/default'),
    await start(),
    await start('codex/default'),
    await start(),
  ];
  await codex.turn(own, '##own', { model: 'gpt-5.5' });
  await codex.turn(ours, '##ours', { model: 'claude/default' });
  await codex.call('thread/queue/add', { threadId: queued, input: typed('##queued'), clientUserMessageId: 'mine' });
  await codex.heard('turn/completed', queued);
  const said = codex
    .received('item/completed')
    .filter(({ item }) => item.type === 'agentMessage' && item.phase !== 'commentary');
  expect(said.map(({ threadId, item }) => [threadId, item.text])).toEqual([
    [own, 'own-0'],
    [ours, 'ours-0'],
    [queued, 'queued-0'],
  ]);
  const { threads } = await host.client.call('listThreads', {});
  expect(threads.map(({ id, agent }) => [id, agent])).toEqual([
    [queued, 'codex'],
    [ours, 'claude'],
  ]);
  await expect(codex.turn(own, 'hi', { model: 'claude/opus' })).rejects.toThrow('Start a new one');
  expect(await codex.call('thread/attachment/list', { threadId: ours })).toMatchObject({ data: [] });
  await codex.call('hooks/list', { cwds: [host.cwd], threadId: ours });

  const listed = await everyPage(codex, 'thread/list', { limit: 1, sortDirection: 'asc' });
  expect(listed.map(({ id }) => id).sort()).toEqual([own, ours, queued].sort());
  expect(listed).toEqual(listed.toSorted((a, b) => b.updatedAt - a.updatedAt));
  const elsewhere = await host.thread({ title: 'From the web app' });
  await codex.heard('thread/started', elsewhere.id);
  await elsewhere.call('updateThread', { archived: true });
  await codex.heard('thread/archived', elsewhere.id);
  const doomed = await host.thread();
  await doomed.call('deleteThread');
  await codex.heard('thread/deleted', doomed.id);

  // No word meant for one of our threads reaches Codex's own model.
  for (const errand of [{ ephemeral: true }, { threadSource: 'thread_title' }])
    await expect(codex.call('thread/start', { model: 'gpt-5.5', ...errand })).rejects.toThrow('no temporary ones');
  await host.client.call('deleteThread', { threadId: queued });
  await expect(codex.call('turn/start', { threadId: queued, input: typed('##late') })).rejects.toThrow('no thread');

  codex.child.stdin.end();
  expect(await once(codex.child, 'exit')).toEqual([0, null]);
});

test('over SSH, a chosen agent takes every new thread, and its reply goes on through a dropped link', async () => {
  const cut = gate();
  const host = await startHost({ long: [say('Before. ', cut, 'After.')] }, { setUp });
  const wrapper = await writeWrapper(host, '--agent', 'claude', '--codex', PINNED_CODEX);
  expect(await text(runWrapper(host, wrapper, ['--version']).stdout)).toMatch(/^codex-cli \d+\.\d+\.\d+/);
  const listen = () =>
    runWrapper(host, wrapper, ['-c', 'features.code_mode_host=true', 'app-server', '--listen', 'unix://']);
  const server = listen();
  const socket = path.join(host.home, '.codex/app-server-control/app-server-control.sock');
  await expect.poll(() => isListening(socket)).toBe(true);
  expect(fs.statSync(socket).mode & 0o777).toBe(0o600);
  expect(await once(listen(), 'exit')).toEqual([5, null]);

  const first = checked(await overProxy(host, wrapper));
  const threadId = (await first.call('thread/start', { cwd: host.cwd, model: 'gpt-5.5' })).thread.id;
  const { turn } = await first.call('turn/start', {
    threadId,
    input: typed('##long'),
    model: 'gpt-5.5',
    effort: 'minimal',
  });
  await first.heard('item/agentMessage/delta', 'Before.');
  first.child.kill('SIGKILL');

  const second = checked(await overProxy(host, wrapper));
  const { thread, model } = await second.call('thread/resume', { threadId });
  expect(model).toBe('claude/default');
  expect(thread.turns).toMatchObject([{ id: turn.id, status: 'inProgress', items: [{ type: 'userMessage' }] }]);
  cut.open();
  await second.heard('turn/completed', turn.id);
  expect(second.received('item/completed')).toMatchObject([{ item: { text: 'Before. After.' } }]);

  server.kill();
  await once(server, 'exit');
  expect(fs.existsSync(socket)).toBe(false);
});
