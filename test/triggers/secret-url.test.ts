import { expect, test } from 'vitest';
import { worded } from '../../src/daemon/notifications/wording.ts';

test('a notification does not pass on a secret URL that the agent repeats in its reply', () => {
  const url = 'https://desk.example/api/threads/3f2a-91bc/triggers/toolu_01/';
  const reply = { id: 1, at: 0, kind: 'replied', title: 'Deploy', text: `Post to ${url}aB3_-xyz.` } as const;
  expect(worded(reply).text).toBe(`Replied: Post to ${url}••••••.`);
});
