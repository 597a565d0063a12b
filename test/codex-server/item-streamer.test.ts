import { expect, test } from 'vitest';
import { ItemStreamer } from '../../src/codex-server/translate/item-streamer.ts';

/** What a client hears of a reply that streams "Hello wrold" and ends as `final`. */
function heard(final: string) {
  const frames = [];
  const notify = (method, { item, delta }) => frames.push(`${method.split('/').at(-1)} ${delta ?? item.text}`.trim());
  const streamer = new ItemStreamer({ threadId: 'thread' }, { notify }, 1);
  const item = { id: 'reply', seq: 1, kind: 'text', startedAt: 0 };
  streamer.sync('turn', [{ ...item, status: 'running', text: 'Hello wrold' }], [], () => {});
  streamer.sync('turn', [{ ...item, status: 'completed', text: final }], [], () => {});
  return frames.slice(2);
}

test.each([
  ['goes on', 'Hello wrold!', ['delta !', 'completed Hello wrold!']],
  ['has lost its end', 'Hello', ['completed Hello wrold']],
  ['is shorter and different', 'Hi', ['completed Hello wrold', 'started', 'delta Hi', 'completed Hi']],
  [
    'is longer and different',
    'Hello world!',
    ['completed Hello wrold', 'started', 'delta Hello world!', 'completed Hello world!'],
  ],
])('a reply ends with the text that it streamed, when the final text %s', (_, final, expected) => {
  expect(heard(final)).toEqual(expected);
});
