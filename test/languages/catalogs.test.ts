// `npm run text` prints the same problems. docs/languages.md says how to fix them.
import { expect, test } from 'vitest';
import { TRANSLATED } from '../../src/web/language/build/catalogs.ts';
import { folderProblems } from '../../src/web/language/build/check.ts';
import { daemonProblems } from '../../src/web/language/build/daemon-check.ts';
import { webFolders } from '../../src/web/language/build/syntax.ts';

test('all of the text is in the catalogs, and each language has exactly that', () => {
  expect(webFolders()).toContain('composer');
  expect(webFolders().flatMap(folderProblems)).toEqual([]);
});

test('the daemon says each sentence that is translated for it', () => {
  expect(TRANSLATED.flatMap(daemonProblems)).toEqual([]);
});
