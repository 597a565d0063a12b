// What the list says of a thread's last reply, whichever way the thread came by its turns.
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { seed, textItem } from '../support/seed.ts';
import { json } from './support.ts';

test('the last reply follows a fork, a rewind and its undo', async () => {
  const host = await startHost({ ask: [say('Use **red** or `blue`?')], paint: [say('It is *red*.')] });
  const listed = async (id: string) => {
    const { lastReply, group } = (await json(host, ['ls'])).threads.find((thread) => thread.id === id);
    return [lastReply, group];
  };
  const [asking, done] = [
    ['Use red or blue?', 'needs_you'],
    ['It is red.', 'done'],
  ];
  const thread = await host.thread();
  await thread.send('##ask');
  await thread.ended(1);
  expect(await listed(thread.id)).toEqual(asking);
  await thread.send('##paint');
  const [first, second] = (await thread.ended(2)).turns;
  await thread.idle();
  expect(await listed((await thread.call('forkThread', { turnId: first.id })).id)).toEqual(asking);
  expect(await listed(thread.id)).toEqual(done);
  await thread.call('rewind', { turnId: second.id });
  expect(await listed(thread.id)).toEqual(asking);
  await thread.call('undoRewind');
  expect(await listed(thread.id)).toEqual(done);
});

test('an old question stays on the first page until it is marked as done', async () => {
  const host = await startHost({}, { start: false });
  const old = seed(host, ({ thread, turn }) => {
    const id = thread('Old');
    turn(id, 'Go', [textItem('Shall I go on?')]);
    for (let count = 0; count < 300; count++) turn(thread('Newer'), 'Go', [textItem('Done.')]);
    return id;
  });
  await host.start();
  const isListed = async () => (await host.client.call('listThreads')).threads.some(({ id }) => id === old);
  expect(await isListed()).toBe(true);
  expect((await json(host, ['ls', '--group', 'needs_you'])).threads).toMatchObject([{ id: old, reason: 'question' }]);
  expect((await host.cli(['done', old])).code).toBe(0);
  expect(await isListed()).toBe(false);
  await host.cli(['done', old, '--undo']);
  expect(await isListed()).toBe(true);
});
