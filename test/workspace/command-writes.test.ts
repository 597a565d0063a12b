import { expect, test } from 'vitest';
import { writtenBy } from '../../src/daemon/workspace/command-writes.ts';

const filesOf = (command: string) => writtenBy(command).flatMap((word) => word.match(/\w+\.txt/g) ?? []);

test.each([
  ['echo 4 > a.txt', ['a.txt']],
  ["cd src && sed -i 's/x; y/z/' a.txt && cat b.txt >> c.txt 2>&1", ['a.txt', 'c.txt']],
  ["cat > a.txt <<'END'\nsleep 5; rm b.txt\nEND\ngit commit -am Fix", ['a.txt']],
  ["python3 - <<END\nopen('a.txt', 'w')\nEND", ['a.txt']],
  ['/bin/bash -lc "cp a.txt b.txt"', ['b.txt']],
  ['npx prettier --write a.txt', ['a.txt']],
  ['sleep 5; echo 4 > a.txt; echo 5 >> b.txt', ['a.txt']],
  ["cat a.txt; sed -n 1p b.txt; echo '> c.txt'; git add d.txt", []],
  ['npm test a.txt', []],
  ['echo 4 > a.txt && npm test', []],
  ['npx eslint --fix a.txt && npm test', []],
  ['echo "$(npm test)" >> a.txt', []],
  ['echo $(npm test) >> a.txt', []],
  ['npm start & echo 4 > a.txt', []],
])('a command counts as the only writer of a file only if it leaves no time for an edit: %s', (command, files) => {
  expect(filesOf(command)).toEqual(files);
});
