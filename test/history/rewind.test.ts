import fs from 'node:fs';
import { expect, test } from 'vitest';
import { gate, say, subagent, use } from '../../src/scripted/steps.ts';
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

test('rewinds are undone in any order that fits, stay out of forks, and go with their thread', async () => {
  const { host, thread } = await seeded(3);
  const [, second, third] = thread.view.turns;
  for (const { id: turnId } of [third, second]) await thread.call('rewind', { turnId });
  const [later, earlier] = (await thread.call('listRewinds')).rewinds;
  expect((await host.cli(['rewinds'])).stdout).toMatch(/rewind +1 turn +ask-2\.\n.*ask-3\./);
  await expect(thread.call('undoRewind', { rewindId: earlier.id })).rejects.toThrow('Undo that rewind first');
  const fork = await thread.call('forkThread');
  expect([asks(fork), fork.lastRewind]).toEqual([['ask-1.'], undefined]);
  expect((await host.cli(['rewind', thread.id, '--undo-files'])).stdout).toBe('Brought back 1 turn.\n');
  await expect(thread.call('undoRewind', { rewindId: later.id })).rejects.toMatchObject({ code: 'not_found' });
  await thread.call('undoRewind');
  const { transcripts, ...live } = await thread.until(({ turns }) => turns.length === 3);
  expect([live, live.lastRewind]).toEqual([await thread.load(), undefined]);

  await thread.call('rewind', { turnId: second.id });
  await thread.call('deleteThread');
  await host.kill();
  const stored = ['', '-wal'].map((end) => fs.readFileSync(host.paths.database + end, 'latin1')).join();
  expect([stored.includes('ask-1.'), /(ask|reply)-[23]\./.test(stored)]).toEqual([true, false]);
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

test('a rewind waits for an idle thread, and takes the tasks of its turns with it', async () => {
  const held = gate();
  const { thread } = await seeded(1, {
    go: [use(subagent('child', { run_in_background: false })), say('wait ', held)],
  });
  await thread.send('##go');
  const { turns, tasks } = await thread.saying('wait');
  const turnId = turns[1].id;
  await expect(thread.call('rewind', { turnId })).rejects.toMatchObject({ code: 'session_busy' });
  await expect(thread.call('forkThread', { turnId })).rejects.toMatchObject({ code: 'session_busy' });
  expect(asks(await thread.call('forkThread'))).toEqual(['ask-1.']);
  held.open();
  await thread.idle();
  const fork = await thread.call('forkThread');
  expect([fork.tasks, fork.turns[1].usage, fork.costUsd]).toEqual([thread.view.tasks, undefined, undefined]);
  await expect(thread.call('rewind', { turnId, text: ' ' })).rejects.toMatchObject({ code: 'invalid_input' });
  await thread.call('rewind', { turnId });
  expect([thread.view.tasks, (await thread.call('listItems', { taskId: tasks[0].id })).items]).toEqual([[], []]);
});

test('the command line lists turns, previews a rewind, and needs --force to do it unasked', async () => {
  const { host, thread } = await seeded(3);
  expect((await host.cli(['turns'])).stdout).toMatch(/^2 .* completed +ask-2\.$/m);
  const about = 'take back 2 turns, from "ask-2." on';
  expect(await host.cli(['rewind', 'last', '2'])).toMatchObject({ code: 4, stderr: expect.stringContaining(about) });
  expect((await host.cli(['rewind', 'last', '--preview'])).stdout).toBe('This takes back 1 turn, from "ask-3." on.\n');
  expect((await host.cli(['rewind', 'last', '4', '-f'])).code).toBe(3);
  expect((await host.cli(['rewind', 'last', '2', '-f', '--resend', '##edited'])).code).toBe(0);
  await thread.until((view) => asks(view).includes('##edited'));
  expect(asks(thread.view)).toEqual(['ask-1.', '##edited']);
});
