import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say, shell, subagent, use } from '../../src/scripted/steps.ts';
import { json, withBashAllowed } from '../cli/support.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, storedBytes, textItem } from '../support/seed.ts';

const search = (host, q: string, more = {}) => host.client.call('search', { q, ...more });
const indexed = (host) => expect.poll(async () => (await search(host, 'x')).indexing, { timeout: 90_000 }).toBe(false);

test("a turn's reply, tool output and subagent are found as it ends, after a crash, in a fork, and not once rewound", async () => {
  const host = await startHost(
    {
      go: [
        use(shell('echo "QUOTA_$((400+29))"')),
        use(subagent('look')),
        say('Renamed ', 'fetchUser', 'Profile. 连接失败'),
      ],
      look: [say('The subagent saw a heron.')],
    },
    withBashAllowed,
  );
  const thread = await host.thread({ title: 'Birds' });
  await thread.send('##go');
  await thread.ended(1);
  const { turns, tasks } = await thread.idle();
  const reply = turns[0].items.findLast(({ text }) => text?.includes('Renamed'));
  const check = async () => {
    expect((await search(host, 'USERprof 连接')).hits).toContainEqual(
      expect.objectContaining({
        threadId: thread.id,
        itemId: reply.id,
        turnId: turns[0].id,
        threadTitle: 'Birds',
        snippet: reply.text,
      }),
    );
    expect((await search(host, 'quota_429')).hits).toMatchObject([{ kind: 'tool' }]);
    expect((await search(host, 'heron')).hits).toContainEqual(expect.objectContaining({ taskId: tasks[0].id }));
  };
  await check();
  await host.kill();
  await host.start();
  await indexed(host);
  await check();

  const fork = await host.client.call('forkThread', { threadId: thread.id });
  const threadsWith = async (more = {}) => (await search(host, 'quota_429', more)).hits.map(({ threadId }) => threadId);
  expect([await threadsWith(), await threadsWith({ thread: thread.id })]).toEqual([[fork.id, thread.id], [thread.id]]);
  await host.client.call('rewind', { threadId: thread.id, turnId: turns[0].id });
  expect(await threadsWith()).toEqual([fork.id]);
  await host.client.call('deleteThread', { threadId: fork.id });
  expect(await threadsWith()).toEqual([]);
});

test('the command line pages through hits, keeps them text, and bad input is refused', async () => {
  const host = await startHost({}, { start: false });
  const [first] = seed(host, ({ thread, turn }) =>
    ['First', 'Second'].map((title) => {
      const id = thread(title);
      turn(
        id,
        'go',
        Array.from({ length: 150 }, (_, at) => textItem(`\x1b]0;title\x07--needle ${title} ${at}`)),
      );
      return id;
    }),
  );
  await host.start();
  const { stdout, stderr } = await host.cli(['search', '-n', '2', '--', '--NEEDLE']);
  expect(stdout).toMatch(/^\w{8} {2}Second\n.*needle Second 149\n.*needle Second 148\n$/);
  expect([stdout.includes('\x1b'), stderr]).toEqual([false, 'There are more; add --all.\n']);
  expect(new Set((await json(host, ['search', 'needle', '--all'])).hits.map(({ itemId }) => itemId)).size).toBe(300);
  expect((await json(host, ['search', 'needle', '149', '-t', first.slice(0, 8)])).hits).toMatchObject([
    { threadId: first },
  ]);
  for (const bad of [{ q: ' ' }, { q: 'x'.repeat(1001) }, { after: 'soon' }])
    await expect(search(host, 'x', bad)).rejects.toMatchObject({ code: 'invalid_input' });
  await expect(search(host, 'x', { thread: crypto.randomUUID() })).rejects.toMatchObject({ code: 'not_found' });
});

test('with its index the store is within three times its content, and each deleted thread gives its space back', async () => {
  const host = await startHost({}, { start: false });
  const folder = path.resolve(import.meta.dirname, '../../src/thread');
  const source = fs
    .readdirSync(folder)
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'))
    .join('')
    .repeat(20);
  const pieces = source.slice(0, 800_000).match(/[\s\S]{2000}/g);
  const threadIds = seed(host, ({ thread, turn }) =>
    [thread(), thread()].map((id) => {
      turn(
        id,
        'go',
        pieces.map((piece) => commandItem('cat', piece)),
      );
      return id;
    }),
  );
  await host.start();
  await indexed(host);
  await host.kill('SIGTERM');
  const full = storedBytes(host);
  expect(full).toBeLessThan(3 * 2 * pieces.join('').length);
  await host.start();
  await host.client.call('deleteThread', { threadId: threadIds[0] });
  expect(storedBytes(host)).toBeLessThan(0.55 * full);
  expect((await search(host, 'transition')).hits[0].threadId).toBe(threadIds[1]);
  await host.client.call('deleteThread', { threadId: threadIds[1] });
  expect(storedBytes(host)).toBeLessThan(100_000);
});
