import { expect, test, vi } from 'vitest';
import { ask } from '../../src/cli/live/ask.ts';
import { Dialog } from '../../src/cli/terminal/dialog.ts';

test('a secret question in the live view draws dots for what is typed', async () => {
  let press = (_key: object) => {};
  const keyboard = {
    listen(listener) {
      press = listener;
      return () => {};
    },
  };
  const dialog = new Dialog({ columns: 80, rows: 24, draw() {}, refresh() {} }, keyboard);
  const questions = [{ id: 'token', text: 'Which token?', options: [], multiple: false, secret: true }];
  const answer = ask(dialog, { kind: 'question', questions }, new AbortController().signal);
  await vi.waitUntil(() => dialog.rows().length);
  for (const sequence of 'zq9') press({ sequence });
  expect(dialog.rows().join()).toContain('•••▏');
  expect(dialog.rows().join()).not.toMatch(/[zq]/);
  press({ name: 'return' });
  expect(await answer).toEqual({ answers: { token: ['zq9'] } });
});
