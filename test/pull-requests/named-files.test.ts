import { expect, test } from 'vitest';
import { namedIn } from '../../src/daemon/pull-requests/named-files.ts';

const FILES = ['index.ts', 'api/index.ts', 'web/index.ts', 'web/page.ts', '.env', '.env.example', 'a b (1).txt'];

test.each([
  ['I changed `api/index.ts`.', ['api/index.ts']],
  ['sed -i s/a/b/ /home/me/app/web/index.ts ./index.ts', ['index.ts', 'web/index.ts']],
  ['cd web && touch page.ts ../.env', ['web/page.ts', '.env']],
  ['Added a key to .env.example.', ['.env.example']],
  ['cat docs/page.ts /tmp/index.ts page.tsx', []],
  ['rm "a b (1).txt"', ['a b (1).txt']],
])("a person's file is not taken for the agent's because of a similar name: %s", (text, named) => {
  expect(FILES.filter(namedIn(text, FILES, '/home/me/app'))).toEqual(named);
});
