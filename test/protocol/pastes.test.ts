import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitPastes, withPaste } from '../../src/protocol/pastes.ts';
import { titleFrom } from '../../src/protocol/title.ts';

const pieces = ['a', '\n', '\n\n', '<pasted-text>\n', '\n</pasted-text>', '<pasted-text-2>\n', '\n</pasted-text-2>'];
const tricky = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(''));

test('pastes come out of a message as they went in, whatever tags they hold', () => {
  fc.assert(
    fc.property(tricky, fc.array(tricky), (typed, pastes) => {
      expect(splitPastes(pastes.reduce(withPaste, typed), pastes.length)).toEqual({ typed, pastes });
    }),
  );
});

test('a message that is only a paste is titled by its first line', () => {
  expect(titleFrom({ text: withPaste('', 'TypeError: no cart\n  at x'), attachments: [] })).toBe('TypeError: no cart');
});
