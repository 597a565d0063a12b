import { expect, test } from 'vitest';
import { grantOf } from '../../src/daemon/trust/review.ts';

const kept = (text: string) => grantOf({ name: '.env', path: '/shop/.env', what: 'Variables', text }).text;

test.each([
  ['SECRET_KEY_BASE=0123456789abcdef', 'SECRET_KEY_BASE=(hidden)'],
  ['DB_PASS="c0rrect!horse#" # local', 'DB_PASS="(hidden)" # local'],
  ['  "Authorization": "Bearer abcdefgh.123",', '  "Authorization": "Bearer (hidden)",'],
  ['DATABASE_URL=postgres://shop:hunter2@db/shop', 'DATABASE_URL=postgres://shop:(hidden)@db/shop'],
])('a grant does not keep the secret in %s', (line, expected) => {
  expect(kept(line)).toBe(expected);
});

test.each([
  'TOKEN_COMMAND=fetch-token',
  '"apiKeyHelper": "print-key.sh"',
  'KEY=$(curl example.test)',
  'KEY=abcdefgh;reboot',
])('what could run is shown whole: %s', (line) => {
  expect(kept(line)).toBe(line);
});
