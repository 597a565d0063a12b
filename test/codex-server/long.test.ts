// Threads that are longer than any one page, streamed and read through the Codex server.
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { backgroundShell, say, tool, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { checked } from './checks.ts';
import { everyPage, overStdio, writeWrapper } from './client.ts';

const count = (length: number) => Array.from({ length }, (_, at) => at);
const task = (id: string, parentId?: string) => ({
  type: 'task.started',
  task: { id, kind: 'subagent', title: id, parentId },
});
const labelOf = ({ item }) => item.agentPath ?? item.aggregatedOutput ?? item.text ?? item.content[0].text;

test('history pages through every turn and item once, in either order and from any anchor', async () => {
  const host = await startHost({}, { start: false });
  const steps = count(450).map((at) => `step ${at}`);
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    turn(id, 'long', [task('parent'), ...steps.map((step) => commandItem('true', step)), textItem('Done.')]);
    for (const at of count(40)) turn(id, `ask ${at}`, [textItem(`reply ${at}`)]);
    // It belongs to the first turn, though it is newer than all the others.
    turn(id, 'last', [task('child', 'parent'), commandItem('cat log', 'x'.repeat(9000))]);
    return id;
  });
  await host.start();
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  const read = (method: string, params: object) => everyPage(codex, method, { threadId, ...params });
  const cut = expect.stringMatching(/^\[Cut short.*\nx{8192}$/);
  const long = ['long', 'parent', ...steps, 'Done.', 'child'];
  const all = [...long, ...count(40).flatMap((at) => [`ask ${at}`, `reply ${at}`]), 'last', cut];

  const turns = await read('thread/turns/list', { sortDirection: 'asc', limit: 7 });
  expect(turns.map(({ items }) => items.map((item) => labelOf({ item })))).toEqual([
    ['long', 'Done.'],
    ...count(40).map((at) => [`ask ${at}`, `reply ${at}`]),
    ['last'],
  ]);
  expect(await read('thread/turns/list', {})).toEqual(turns.toReversed());
  // In each order, the first page ends on the late task.
  const entries = await read('thread/items/list', { limit: long.length });
  expect(entries.map(labelOf)).toEqual(all);
  const { itemsBackwardsCursor: cursor } = await codex.call('thread/resume', { threadId, excludeTurns: true });
  expect((await read('thread/items/list', { sortDirection: 'desc', limit: 83 })).reverse()).toEqual(entries);
  expect((await read('thread/items/list', { sortDirection: 'desc', cursor })).reverse()).toEqual(entries);

  const anchored = { turnId: turns[0].id, cursor: { type: 'item', itemId: entries[300].item.id } };
  expect((await read('thread/items/list', anchored)).map(labelOf)).toEqual(long.slice(301));
  const before = await read('thread/items/list', { ...anchored, sortDirection: 'desc' });
  expect(before.reverse().map(labelOf)).toEqual(long.slice(0, 300));
});

test('a client is told all that happened while its daemon was away, however many pages that is', async () => {
  const host = await startHost();
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  const threadId = (await codex.call('thread/start', { cwd: host.cwd })).thread.id;
  await codex.turn(threadId, '##first');
  await host.cli(['daemon', 'stop']);
  const steps = count(1200).map((at) => `step ${at}`);
  seed(host, ({ turn }) => {
    turn(
      threadId,
      'long',
      steps.map((step) => commandItem('true', step)),
    );
    for (const at of count(40)) turn(threadId, `ask ${at}`, []);
  });
  await host.start();
  await codex.heard('item/completed', 'ask 39');
  const asked = count(40).map((at) => `ask ${at}`);
  expect(codex.received('item/completed').map(labelOf)).toEqual(['##first', 'first-0', 'long', ...steps, ...asked]);
  expect(codex.received('turn/started')).toHaveLength(42);
});

test('a client that opens a thread long after a background command began is told of a daemon that is away, and of its end', async () => {
  const host = await startHost({ serve: [use(backgroundShell('sleep 600')), say('It runs.')] });
  const thread = await host.thread();
  await thread.send('##serve');
  for (const at of count(30)) await thread.send(`ask ${at}`);
  const { tasks } = await thread.until(({ turns }) => turns[30]?.endedAt);
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  await codex.call('thread/resume', { threadId: thread.id, excludeTurns: true });
  await codex.heard('item/started', tasks[0].id);
  await host.kill();
  expect((await codex.heard('warning', 'daemon is unreachable')).params.threadId).toBe(thread.id);
  await host.start();
  await thread.call('stopTask', { taskId: tasks[0].id });
  expect((await codex.heard('item/completed', tasks[0].id)).params.item.status).toBe('failed');
});

test('a client that opens a thread in mid-turn is told the end of a tool that began more than a page ago', async () => {
  const slow = tool('Bash', { command: 'sleep 600', description: 'Wait' });
  const reads = count(LIMITS.itemsPerPage).map(() => tool('Read', { file_path: 'README.md' }));
  const host = await startHost({ go: [use(slow, ...reads)] });
  const thread = await host.thread({ mode: 'acceptEdits' });
  await thread.send('##go');
  await thread.until(({ turns }) => turns[0]?.items.filter(({ kind }) => kind === 'tool').length > reads.length);
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  await codex.call('thread/resume', { threadId: thread.id, excludeTurns: true });
  await thread.call('stop');
  await codex.heard('turn/completed');
  expect(codex.received('item/completed').filter(({ item }) => item.command?.includes('sleep 600'))).toHaveLength(1);
});
