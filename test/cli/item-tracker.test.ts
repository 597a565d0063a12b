import { expect, test } from 'vitest';
import { ItemTracker } from '../../src/cli/live/item-tracker.ts';

test('a plan that streams is printed once, when it is whole', () => {
  const told = [];
  const tracker = new ItemTracker((event) => told.push(event.item.text));
  const show = (status: string, text: string) =>
    tracker.sync({ items: [{ id: 'plan', seq: 1, kind: 'plan', status, text }], hasEarlierItems: false });
  show('running', 'One.');
  show('running', 'One. Two.');
  show('completed', 'One. Two.');
  expect(told).toEqual(['One. Two.']);
});
