// The demo's repository is a small web app with one real bug, whose obvious fix breaks something else.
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
  check: 'node test/run.js --quick',
  run: 'node server.js',
};

export const FAULT = `  const share = Math.floor(totalCents / people);
  return Array.from({ length: people }, () => share);`;

export const FIX = `  const share = Math.floor(totalCents / people);
  const leftover = totalCents - share * people;
  // The first few people pay one cent more, so that the shares add up.
  return Array.from({ length: people }, (_, at) => share + (at < leftover ? 1 : 0));`;

export const EQUAL_RECEIPT = '  return shares.map((_, at) => ({ guest: at + 1, cents: shares[0] }));';
export const TRUE_RECEIPT = '  return shares.map((cents, at) => ({ guest: at + 1, cents }));';

const FILES = {
  '.afterturn.json': `${JSON.stringify({ run: DEMO.run, check: DEMO.check }, null, 2)}\n`,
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
  'src/receipt.js': `/** Lists what each guest pays. */
export function receipt(shares) {
${EQUAL_RECEIPT}
}
`,
  'server.js': `import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';

// A new process draws each page, so that a reload shows the code as it is now.
createServer((_request, response) => {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.end(execFileSync(process.execPath, ['src/page.js']));
}).listen(process.env.PORT ?? 3000, '127.0.0.1');
`,
  'src/page.js': `import { sum } from './bill.js';
import { receipt } from './receipt.js';
import { split } from './split.js';

const lines = receipt(split(10000, 3));
const row = (name, cents) => \`<tr><td>\${name}<td align="right">$\${(cents / 100).toFixed(2)}\`;

console.log(\`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Tab</title>
<body style="font: 18px/2 system-ui; max-width: 18em; margin: 3em auto">
<h2>$100.00 for three</h2>
<table width="100%">
\${lines.map(({ guest, cents }) => row(\`Guest \${guest}\`, cents)).join('')}
<tfoot style="font-weight: bold">\${row('Collected', sum(lines.map(({ cents }) => cents)))}
</table>\`);
`,
  'test/run.js': `import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { settle, sum, tip } from '../src/bill.js';
import { receipt } from '../src/receipt.js';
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
  'receipt: charges what the shares add up to': () =>
    assert.equal(sum(receipt(split(10000, 3)).map(({ cents }) => cents)), sum(split(10000, 3))),
};

// Slow on purpose, so that there is something to watch.
const pauseMs = process.argv.includes('--quick') ? 0 : 1200;
const only = process.argv.slice(2).find((word) => !word.startsWith('--')) ?? '';
const chosen = Object.entries(tests).filter(([name]) => name.startsWith(only));

let failed = 0;
for (const [name, run] of chosen) {
  await sleep(pauseMs);
  try {
    run();
    console.log('✓', name);
  } catch ({ expected, actual }) {
    failed++;
    console.log('✗', name, '\\n    expected', String(expected), 'but got', String(actual));
  }
}
console.log(\`\\n\${chosen.length - failed} passed, \${failed} failed\`);
process.exitCode = failed ? 1 : 0;
`,
};

/** Writes the sample, and returns whether git could make it a repository. */
export async function createSample(folder: string): Promise<boolean> {
  for (const [name, text] of Object.entries(FILES)) {
    const file = path.join(folder, name);
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, text);
  }
  // The user's git settings are left out, so that no hook runs and nothing asks for a signature.
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args: string[]) => promisify(execFile)('git', args, { cwd: folder, env });
  try {
    await git('init', '--initial-branch=main');
    // These are stored, so that the demo's merge works for someone who has not set up git.
    await git('config', 'user.name', 'Afterturn demo');
    await git('config', 'user.email', 'demo@localhost');
    await git('config', 'commit.gpgSign', 'false');
    await git('add', '.');
    await git('commit', '--message=Split a bill');
    return true;
  } catch {
    return false;
  }
}
