import { expect, test } from 'vitest';
import { applyFrame } from '../../src/client/thread-view.ts';

const put = (id, seq) => ({ type: 'put', kind: 'item', record: { id, seq, turnId: 't', kind: 'text', text: id } });

test('a page whose only item is taken back shows no earlier one out of its place, and still shows new ones', () => {
  const turns = [{ id: 't', seq: 1, items: [put('last', 9).record], hasEarlierItems: true }];
  const changes = [{ type: 'remove', kind: 'item', id: 'last' }, put('oldest', 2), put('new', 12)];
  const view = applyFrame({ turns, cursor: 10, transcripts: {} }, { type: 'changes', cursor: 13, changes });
  expect(view.turns[0].items.map(({ id }) => id)).toEqual(['new']);
});
