import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withTurnPage } from '../../src/client/turn-pages.ts';

test('after any jumps and pages, unloaded turns lie only where a gap is shown, and every gap can be closed', () => {
  const all = Array.from({ length: 30 }, (_, at) => ({ id: `t${at}`, seq: 3 * at + 1 }));
  const frame = (turns, from) => ({ ...from, page: { turns, hasEarlierTurns: turns[0] !== all[0] } });
  const after = (seq) => frame(all.filter((turn) => turn.seq > seq).slice(0, 4), { after: seq });
  const before = (seq) => frame(all.filter((turn) => turn.seq < seq).slice(-4), { before: seq });
  const property = fc.property(fc.array(fc.tuple(fc.constantFrom('jump', 'later', 'earlier'), fc.nat(29))), (steps) => {
    let view = { turns: all.slice(-4), hasEarlierTurns: true, gaps: undefined };
    for (const [how, at] of steps) {
      const { seq } = view.turns[at % view.turns.length];
      if (how === 'earlier' && seq === all[0].seq) continue;
      view = withTurnPage(view, how === 'jump' ? after(all[at].seq - 1) : how === 'later' ? after(seq) : before(seq));
      const afterHoles = view.turns.filter((turn, place) => place > 0 && turn.seq - view.turns[place - 1].seq > 3);
      expect(view.gaps ?? []).toEqual(expect.arrayContaining(afterHoles.map(({ id }) => id)));
      expect(view.hasEarlierTurns).toBe(view.turns[0] !== all[0]);
    }
    for (let asks = 0; view.gaps && asks < 30; asks++)
      view = withTurnPage(view, after(view.turns[view.turns.findIndex(({ id }) => id === view.gaps[0]) - 1].seq));
    expect([view.gaps, view.turns]).toEqual([undefined, all.slice(-view.turns.length)]);
  });
  fc.assert(property, { seed: 8 });
});
