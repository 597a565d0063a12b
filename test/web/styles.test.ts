import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

const WEB = path.resolve(import.meta.dirname, '../../src/web');

// Styles load with their chunks, so such a clash shows only on pages that were reached in a certain order.
test('no class is defined by two style sheets', () => {
  const sheets = fs.readdirSync(WEB, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.css'));
  const classes = sheets.flatMap((name) => [
    ...new Set(fs.readFileSync(path.join(WEB, name), 'utf8').match(/(?<=^(\.[\w-]+)*)\.[\w-]+(?= \{$|,$)/gm)),
  ]);
  expect(classes.filter((name, at) => classes.indexOf(name) !== at)).toEqual([]);
});
