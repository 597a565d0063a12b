import { expect, onTestFinished, test } from 'vitest';
import { History } from '../../src/client/history.ts';
import { ThreadFollower } from '../../src/client/thread-follower.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, storedBytes, textItem } from '../support/seed.ts';
import { saidIn } from '../support/thread.ts';

test('the store follows the final text, not the number of deltas, and deleting the thread gives the space back', async () => {
  const host = await startHost({}, { start: false });
  const deltas = Array.from({ length: 50_000 }, (_, at) => `${at} `.padStart(20, '.'));
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    const opened = { type: 'item.added', item: { id: 'reply', kind: 'text', status: 'running', text: '' } };
    turn(id, 'go', [opened, ...deltas.map((text) => ({ type: 'item.appended', id: 'reply', text }))], 50);
    return id;
  });
  expect(storedBytes(host)).toBeLessThan(3 * 1_000_000);
  await host.start();
  expect(saidIn((await host.client.call('getThread', { threadId })).turns[0])).toBe(deltas.join('').trim());
  await host.client.call('deleteThread', { threadId });
  expect(storedBytes(host)).toBeLessThan(150_000);
});

test('two hundred growing snapshots of one tool call are one record, clipped in pages and whole on request', async () => {
  const host = await startHost({}, { start: false });
  const outputAt = (step: number) => `${'line of output\n'.repeat(step * 300)}end ${step}`;
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    const { item } = commandItem('make', '');
    const snapshots = Array.from({ length: 200 }, (_, at) => ({
      type: 'item.updated',
      id: 'make',
      patch: { output: outputAt(at + 1) },
    }));
    turn(id, 'go', [{ type: 'item.added', item: { ...item, id: 'make', status: 'running' } }, ...snapshots], 5);
    return id;
  });
  expect(storedBytes(host)).toBeLessThan(3 * outputAt(200).length);
  await host.start();
  const [, shown] = (await host.client.call('getThread', { threadId })).turns[0].items;
  expect(shown).toMatchObject({ clipped: true, output: outputAt(200).slice(-LIMITS.previewChars) });
  expect((await host.client.call('getItem', { threadId, itemId: 'make' })).output).toBe(outputAt(200));
});

test('a thread of 60,000 items opens and pages back in a daemon whose heap could not hold it', async () => {
  const host = await startHost({}, { start: false, setUp: () => ({ NODE_OPTIONS: '--max-old-space-size=48' }) });
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    for (let at = 1; at <= 600; at++) {
      turn(id, `ask ${at}`, [
        ...Array.from({ length: 98 }, () => commandItem('ls', 'x'.repeat(1000))),
        textItem(`reply ${at}`),
      ]);
    }
    return id;
  });
  await host.start();
  const { turns, hasEarlierTurns } = await host.client.call('getThread', { threadId });
  expect([turns.length, saidIn(turns.at(-1)), hasEarlierTurns]).toEqual([LIMITS.turnsPerPage, 'reply 600', true]);
  const earlier = await host.client.call('listTurns', { threadId, before: turns[0].seq, turns: 1 });
  expect(earlier.turns.map(saidIn)).toEqual(['reply 570']);
  const most = (await host.client.call('listTurns', { threadId, turns: 200, items: 5000 })).turns;
  const shown = (turn) => [turn.items.length, turn.hasEarlierItems, saidIn(turn)];
  expect([most[0], most[199]].map(shown)).toEqual([
    [6, true, 'reply 401'],
    [100, false, 'reply 600'],
  ]);
});

test('pages of large outputs stay light, and paging reaches every item in both directions', async () => {
  const host = await startHost({}, { start: false });
  const titles = Array.from({ length: 300 }, (_, at) => `cat ${at}`);
  const longReply = 'word '.repeat(300_000);
  const threadId = seed(host, ({ thread, turn }) => {
    const id = thread();
    turn(id, 'long', [commandItem('ls', ''), textItem(longReply)]);
    turn(id, 'light', [commandItem('ls', ''), textItem('Done.')]);
    // Three bytes a character.
    for (const ask of ['one', 'two', 'three'])
      turn(
        id,
        ask,
        titles.map((title) => commandItem(title, '語'.repeat(3000))),
        50,
      );
    return id;
  });
  await host.start();
  const { client } = host;
  const pagesOf = (answer) => Buffer.byteLength(JSON.stringify(answer)) / LIMITS.pageBytes;
  const { turns } = await client.call('getThread', { threadId });
  expect(turns.map((turn) => turn.hasEarlierItems)).toEqual([false, false, true, true, true]);
  expect(turns[0].items.at(-1).text).toBe(longReply);
  expect(pagesOf(turns.slice(1))).toBeLessThan(2);
  const owner = { turnId: turns[2].id };
  expect(pagesOf(await client.call('listItems', { threadId, ...owner, items: 5000 }))).toBeLessThan(1.1);

  for (const backwards of [false, true]) {
    const walked = [];
    for await (const item of new History(client.call.bind(client), threadId).items(owner, { backwards }))
      walked.push(item.title ?? item.text);
    expect(backwards ? walked.reverse() : walked).toEqual(['one', ...titles]);
  }

  const seqsIn = async (page) =>
    (await client.call('listTurns', { threadId, ...page, bytes: 100_000 })).turns.map(({ seq }) => seq);
  expect(await seqsIn({ after: turns[0].seq })).toEqual([turns[1].seq, turns[2].seq]);
  expect(await seqsIn({ before: turns[4].seq })).toEqual([turns[3].seq]);

  const follower = new ThreadFollower(client, threadId, { bytes: 100_000 });
  onTestFinished(() => follower.close());
  await follower.until(({ thread }) => {
    follower.loadEarlierTurns();
    for (const { id } of thread?.turns ?? []) follower.loadEarlierItems({ turnId: id });
    return thread && !follower.isLoading;
  });
  expect(follower.getState().thread.turns.map(({ items }) => items.length)).toEqual([3, 3, 301, 301, 301]);

  const greedy = new ThreadFollower(client, threadId, { bytes: 2 * LIMITS.pageBytes });
  onTestFinished(() => greedy.close());
  expect((await greedy.until(({ refusal }) => refusal)).refusal).toContain('The bytes can be at most');

  const firstFrameFrom = (from: number) =>
    new Promise((resolve) => {
      const frame = (json) => resolve(JSON.parse(json).type);
      const socket = client.connect({ thread: threadId, cursor: from }, { frame, closed() {} });
      onTestFinished(() => socket.close());
    });
  expect([await firstFrameFrom(turns[4].items.at(-60).seq), await firstFrameFrom(turns[4].seq)]).toEqual([
    'changes',
    'snapshot',
  ]);
});
