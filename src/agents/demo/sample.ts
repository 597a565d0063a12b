// The demo's repository is a small library with one real bug.
import { execFile } from 'node:child_process';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

export const DEMO = {
  title: 'Demo: split bills lose a cent',
  messages: [
    'Split bills sometimes come out a cent short. Find out why and fix it.',
    'While the tests run: what does a three-way split of $100 give today?',
  ],
};

export const FAULT = `  const share = Math.floor(totalCents / people);
  return Array.from({ length: people }, () => share);`;

export const FIX = `  const share = Math.floor(totalCents / people);
  const leftover = totalCents - share * people;
  // The first few people pay one cent more, so that the shares add up.
  return Array.from({ length: people }, (_, at) => share + (at < leftover ? 1 : 0));`;

const FILES = {
  'README.md': '# Tab\n\nSplits a restaurant bill. This is the sample repository of the Afterturn demo.\n',
  'package.json': `{
  "name": "tab",
  "private": true,
  "type": "module",
  "scripts": { "test": "node test/run.js" }
}
`,
  'src/split.js': `/** Divides a total among people. All amounts are whole cents. */
export function split(totalCents, people) {
  if (people < 1) throw new RangeError('A bill needs at least one person');
${FAULT}
}
`,
  'src/bill.js': `import { split } from './split.js';

export const sum = (amounts) => amounts.reduce((total, cents) => total + cents, 0);

export const tip = (cents, percent) => Math.round((cents * percent) / 100);

export function settle({ dishes, tipPercent, people }) {
  const subtotal = sum(dishes);
  return split(subtotal + tip(subtotal, tipPercent), people);
}
`,
  'test/run.js': `import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { settle, sum, tip } from '../src/bill.js';
import { split } from '../src/split.js';

const tests = {
  'bill: adds up the dishes': () => assert.equal(sum([1250, 899]), 2149),
  'bill: an empty table owes nothing': () => assert.equal(sum([]), 0),
  'bill: shares include the tip': () => assert.equal(settle({ dishes: [4000], tipPercent: 20, people: 2 })[0], 2400),
  'tip: rounds to the nearest cent': () => assert.equal(tip(1999, 15), 300),
  'tip: may be zero': () => assert.equal(tip(1999, 0), 0),
  'split: one person pays it all': () => assert.deepEqual(split(4200, 1), [4200]),
  'split: an even total gives equal shares': () => assert.deepEqual(split(9000, 3), [3000, 3000, 3000]),
  'split: needs at least one person': () => assert.throws(() => split(100, 0), RangeError),
  'split: shares add up to the total': () => assert.equal(sum(split(10000, 3)), 10000),
};

// Slow on purpose, so that there is something to watch.
const pauseMs = process.argv.includes('--quick') ? 0 : 1400;

let failed = 0;
for (const [name, run] of Object.entries(tests)) {
  await sleep(pauseMs);
  try {
    run();
    console.log('✓', name);
  } catch ({ expected, actual }) {
    failed++;
    console.log('✗', name, '\\n    expected', String(expected), 'but got', String(actual));
  }
}
console.log(\`\\n\${Object.keys(tests).length - failed} passed, \${failed} failed\`);
process.exitCode = failed ? 1 : 0;
`,
};

export async function createSample(folder: string): Promise<void> {
  for (const [name, text] of Object.entries(FILES)) {
    const file = path.join(folder, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  // The user's git settings are left out, so that no hook runs and nothing asks for a signature.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const author = ['-c', 'user.name=Afterturn demo', '-c', 'user.email=demo@localhost'];
  const git = (...args: string[]) => promisify(execFile)('git', [...author, ...args], { cwd: folder, env });
  try {
    await git('init', '--initial-branch=main');
    await git('add', '.');
    await git('commit', '--message=Split a bill');
  } catch {
    // The demo also works without git.
  }
}
