import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EventCheck } from '../../src/agents/event-check.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { firstChars, lastChars, wellFormed } from '../../src/protocol/text.ts';

const repaired = (event, check = new EventCheck()) => check.repair(event);
const reply = (id, text = 'Hi') => ({ type: 'item.added', item: { id, kind: 'text', status: 'running', text } });
const TOKENS = { inputTokens: 1, outputTokens: 2, cacheReadTokens: 0, cacheWriteTokens: 0 };

test('each reply with no id gets its own, and its deltas follow it', () => {
  const check = new EventCheck();
  const ids = [null, undefined, ''].map((id) => {
    const { item } = repaired(reply(id), check);
    expect(repaired({ type: 'item.appended', id, text: '!' }, check).id).toBe(item.id);
    return item.id;
  });
  expect(new Set(ids).size).toBe(3);
});

test.each(['a\0b', 'half \ud83c', 'x'.repeat(100_000), '..', 7, { a: 1 }])(
  'an id that cannot be stored is replaced, and the adapter gets its own back (%#)',
  (id) => {
    const check = new EventCheck();
    const { request } = repaired({ type: 'request.opened', request: { id, kind: 'approval', title: 'Go?' } }, check);
    expect(request.id).toMatch(/^\w{20}$/);
    expect(repaired({ type: 'request.withdrawn', id }, check).id).toBe(request.id);
    expect(check.originalId(request.id)).toEqual(id);
  },
);

test('a delta of a sound item passes as it is', () => {
  const check = new EventCheck();
  const delta = { type: 'item.appended', id: 'one', text: 'a' };
  repaired(delta, check);
  expect(repaired(delta, check)).toBe(delta);
  expect(repaired({ ...delta, text: null }, check).text).toBe('');
});

test('a tool keeps what can be saved', () => {
  const tool = { id: 'a', kind: 'tool', title: 't'.repeat(1e6), input: { a: 1 }, output: null, exitCode: '1' };
  const { item } = repaired({ type: 'item.added', item: { ...tool, diffs: [null, { path: 'a.txt', added: -1 }] } });
  expect(item).toEqual({
    id: 'a',
    kind: 'tool',
    status: 'completed',
    category: 'other',
    name: '',
    title: `${'t'.repeat(LIMITS.labelChars - 1)}…`,
    input: '{"a":1}',
    diffs: [{ path: 'a.txt', change: 'edit', patch: '', added: 0, removed: 0 }],
  });
});

test('an approval shows a command of any type and length', () => {
  const command = ['rm', 'x'.repeat(50_000)];
  const { request } = repaired({ type: 'request.opened', request: { id: 'a', kind: 'approval', command } });
  expect(JSON.parse(request.command)).toEqual(command);
});

test.each(['1000', Number.NaN, -1, Number.POSITIVE_INFINITY, null])('a token count of %s is unknown', (inputTokens) => {
  const usage = { ...TOKENS, inputTokens };
  const end = { type: 'turn.ended', id: 'a', status: 'completed' };
  expect(repaired({ ...end, usage })).toEqual(end);
  expect(repaired({ type: 'used', call: 'a', usage })).toBeUndefined();
  expect(repaired({ type: 'context', context: { usedTokens: inputTokens } })).toBeUndefined();
});

test('output that is past repair is reported as skipped', () => {
  expect(repaired({ type: 'item.added', item: { id: 'a', kind: 'hologram' } })).toEqual({ type: 'skipped' });
});

test('a second check changes nothing', () => {
  const once = repaired({ type: 'task.ended', id: '\0', output: 'x'.repeat(3 * LIMITS.outputChars) });
  expect(repaired(once)).toEqual(once);
});

test('text is cut between characters, and reaches an agent well formed', () => {
  const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units) });
  fc.assert(
    fc.property(textOf('a', '🎉'), fc.nat(12), (text, max) => {
      const [start, end] = [firstChars(text, max), lastChars(text, max)];
      expect(text.startsWith(start) && text.endsWith(end)).toBe(true);
      for (const part of [start, end]) {
        expect(part.isWellFormed()).toBe(true);
        expect(Math.min(max, text.length) - part.length).toBeOneOf([0, 1]);
      }
    }),
  );
  fc.assert(
    fc.property(textOf('\\', 'ud83c', '\ud83c', '\udf89', '"'), (text) => {
      expect(wellFormed({ text })).toEqual({ text: text.toWellFormed() });
    }),
  );
});
