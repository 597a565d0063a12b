import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { seed, textItem } from '../support/seed.ts';
import { outline } from '../support/thread.ts';

/** Turns that no session has, so only the hand-over can carry them. */
async function seeded(count: number, plays = {}) {
  const host = await startHost(plays, { start: false });
  const id = seed(host, ({ thread, turn }) => {
    const threadId = thread();
    for (let at = 1; at <= count; at++) turn(threadId, `ask-${at}.`, [textItem(`reply-${at}.`)]);
    return threadId;
  });
  await host.start();
  return { host, thread: await host.follow(id) };
}

const asks = (view) => outline(view).map(([, , asked]) => asked);

test('a rewind takes back a turn and all after it, and a live client ends equal to a fresh load', async () => {
  const { host, thread } = await seeded(40);
  const turnId = thread.view.turns.at(-3).id;
  expect(await thread.call('rewind', { turnId })).toEqual({ message: { text: 'ask-38.', attachments: [] } });
  const { transcripts, ...live } = thread.view;
  expect(live).toEqual(await thread.load());
  expect([asks(live).at(0), asks(live).at(-1)]).toEqual(['ask-8.', 'ask-37.']);
  await expect(thread.call('rewind', { turnId })).rejects.toMatchObject({ code: 'not_found' });

  await thread.call('rewind', { turnId: live.turns.at(-1).id, text: '##edited' });
  const { text } = await host.model.requested('edited');
  expect([text.includes('reply-36.'), text.includes('ask-37.')]).toEqual([true, false]);
});

test('a fork has the turns up to the chosen one, and outlives its original', async () => {
  const { host, thread } = await seeded(3);
  const made = await thread.call('forkThread', { turnId: thread.view.turns[1].id });
  expect([asks(made), made.forkOf, asks(await thread.load()).length]).toEqual([['ask-1.', 'ask-2.'], thread.id, 3]);
  expect(await thread.call('forkThread', { id: made.id })).toEqual(made);
  await thread.call('deleteThread');
  const fork = await host.follow(made.id);
  await fork.send('##next');
  expect(asks(await fork.ended(3))).toEqual(['ask-1.', 'ask-2.', '##next']);
  const { text } = await host.model.requested('next');
  expect([text.includes('reply-2.'), text.includes('ask-3.')]).toEqual([true, false]);
});
