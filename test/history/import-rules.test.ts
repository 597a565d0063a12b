// Imported events go through the same rules and the same fold of changes as live ones.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { newThread } from '../../src/thread/state.ts';
import { family } from '../delegation/family.ts';

const steps = (...events) => events.map((event) => ({ type: 'event', at: 5, event }));
const text = (id: string) => ({ type: 'item.added', item: { id, kind: 'text', status: 'running', text: id } });
const append = (id: string, more: string) => ({ type: 'item.appended', id, text: more });

test('appends and removals are stored, within a batch and across two, and nothing is broadcast or left running', async () => {
  const { engine, reader, feed } = (await family()).daemon;
  const id = randomUUID();
  const frames = [];
  feed.followThread(id, (frame) => frames.push(frame.type));
  const texts = () => reader.thread(id).turns[0].items.map((item) => `${item.text} (${item.status})`);

  const open = engine.import(
    id,
    steps(
      { type: 'turn.started', id: 't1', messageIds: ['m1'] },
      ...['one', 'dropped now', 'dropped later'].map(text),
      append('one', ' two'),
      { type: 'item.dropped', id: 'dropped now' },
    ),
    { fresh: newThread({ id, agent: 'claude', cwd: '/work', settings: {} }, 1) },
  );
  expect(texts()).toEqual(['one two (cancelled)', 'dropped later (cancelled)']);
  expect(reader.thread(id)).toMatchObject({ status: 'idle', lastTurnStatus: 'interrupted' });

  engine.import(id, [
    { type: 'reopen', open },
    ...steps(
      append('one', ' three'),
      { type: 'item.updated', id: 'one', patch: { status: 'completed' } },
      { type: 'item.dropped', id: 'dropped later' },
      { type: 'turn.ended', id: 't1', status: 'completed' },
    ),
  ]);
  expect(texts()).toEqual(['one two three (completed)']);
  expect(reader.thread(id)).toMatchObject({ unread: false, turns: [{ status: 'completed', imported: true }] });
  expect(frames).toEqual(['reset', 'reset']);
});
