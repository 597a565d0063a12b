// A whole day's work on a branch without leaving the app, with the features that it passes through used together.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startProject, worktreeWith } from '../merge/rig.ts';
import { git, read, runs, write } from '../workspace/repos.ts';
import { eventually, gone, PHONE, sees, signedIn } from './browser.ts';

const code = (first: string, last: string) =>
  [first, ...Array.from({ length: 10 }, (_, at) => `// line ${at}`), last, ''].join('\n');
const BEFORE = code('const size = 1;', 'const debug = false;');
const WANTED = code('const size = 2; // Measured.', 'const debug = false;');

test('from a clicked path, through an edit, a discarded hunk and a commit, to a merged, archived thread', async () => {
  const [edit] = runs("sed -i.local 's/= 1/= 2/; s/false/true/' src/app.ts && rm src/app.ts.local");
  const host = await startProject(
    { 'src/app.ts': BEFORE, '.afterturn.json': '{"check": "! grep true src/app.ts"}' },
    { grow: [edit, say('The size is set in `src/app.ts:1`.')] },
  );
  const thread = await worktreeWith(host, 'grow');
  const { page, send, timeline, region, button } = await signedIn(host, thread.id);
  await send('##grow');
  await timeline.getByRole('link', { name: 'src/app.ts:1' }).click();
  await eventually(() => region('Files').locator('.cm-activeLine').textContent()).toBe('const size = 2;');
  await page.keyboard.press('End');
  await page.keyboard.type(' // Measured.');
  await button('Save').click();
  await button('Saved').waitFor();

  await button('Changes').click();
  await sees(region('Changes'), '// Measured.');
  await button('Discard hunk at line 9').click();
  await gone(button('Discard hunk at line 9'));
  await button('Commit').click();
  await page.getByLabel('Commit message').fill('Double the size');
  await button('Commit 1 file').click();
  await sees(page, /^Committed/);

  write(host.cwd, { 'theirs.txt': 'theirs\n' });
  git(host.cwd, 'add', '.');
  git(host.cwd, 'commit', '-qm', 'Meanwhile');
  write(host.cwd, { 'a.txt': 'unfinished\n' });
  await sees(region('Branch'), '1 behind');
  await button('Merge…').click();
  await page.getByRole('dialog').getByLabel('Squash').check();
  await page.getByRole('dialog').getByRole('button', { name: 'Merge', exact: true }).click();
  await button('Approve and run').click();
  await sees(region('Branch'), /^Merged into main/);
  expect(git(host.cwd, 'log', '-2', '--format=%s')).toBe('Double the size\nMeanwhile');
  expect([read(host.cwd, 'src/app.ts'), read(host.cwd, 'a.txt')]).toEqual([WANTED, 'unfinished\n']);

  await button('Archive').click();
  await sees(page, 'Its worktree is removed.');
  expect(fs.existsSync(thread.root)).toBe(false);
  await page.goto(`${host.url}/threads/${thread.id}`);
  await sees(timeline, 'The size is set in');
  await button('Changes').click();
  await sees(region('Changes'), '// Measured.');
  expect(await region('Changes').getByRole('article').count()).toBe(1);
  expect(await button(/^(Discard|Undo|Open the file)/).count()).toBe(0);
});

test("on a phone, a saved file is merged with a drafted message, and the check's output stays behind", async () => {
  const host = await startProject(
    { '.afterturn.json': '{"check": "touch report.txt"}' },
    { other: [say('Say it twice')] },
  );
  const thread = await worktreeWith(host, 'twice');
  const { page, region, button } = await signedIn(host, thread.id, PHONE);
  await thread.until(({ branchStatus }) => branchStatus?.state === 'unchanged');
  await page.goto(`${host.url}/threads/${thread.id}?file=a.txt&line=1`);
  await region('Files').locator('.cm-line').first().click();
  await page.keyboard.type('a');
  await button('Save').click();
  await thread.until(({ branchStatus }) => branchStatus?.uncommitted === 1);
  await region('Files')
    .getByRole('button', { name: /^Close/ })
    .click();
  await button('Merge…').click();
  await button('Draft with the agent').click();
  await eventually(() => page.getByLabel('Commit message').inputValue()).toBe('Say it twice');
  await page.getByRole('dialog').getByRole('button', { name: 'Merge', exact: true }).click();
  await button('Approve and run').click();
  await sees(region('Branch'), 'The last merge into main succeeded.');
  await sees(region('Branch'), 'appeared while the check ran: report.txt');
  expect([git(host.cwd, 'log', '-1', '--format=%s'), read(host.cwd, 'a.txt')]).toEqual(['Say it twice', 'aa\n']);
});
