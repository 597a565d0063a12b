import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { askedIn } from '../support/thread.ts';
import { commitAll, git, inRepository, PULL_REQUEST, read, runs, withRemote, write } from '../workspace/repos.ts';
import {
  elementsIn,
  eventually,
  expectAccessible,
  gone,
  openThread,
  PHONE,
  PICTURE,
  sees,
  signedIn,
} from './browser.ts';

const GREET = "export function greet(name: string) {\n  return 'Hi ' + name;\n}\n";
const ODD = '<img src=x> é.txt';

test("a turn's changes are reviewed, commented on, committed and opened as a pull request", async () => {
  const edit = `sed -i s/Hi/Hello/ src/lib/greet.ts; mv old.md new.md; cp ~/icon.png .; printf 'a\\0' > data.bin; echo x > '${ODD}'`;
  const { host, page, send, button, region, fetchThread } = await openThread(
    { edit: runs(edit), fix: [say('Fixed.')] },
    inRepository({ 'src/lib/greet.ts': GREET, 'old.md': 'Some words.\n' }, { setUp: withRemote }),
  );
  write(host.home, { 'icon.png': PICTURE, 'gh-view': JSON.stringify(PULL_REQUEST) });
  git(host.cwd, 'switch', '-qc', 'greet');
  await send('##edit');
  await button(/^5 files changed/).click();
  const pane = region('Changes');
  const card = (name: string) => pane.getByRole('article', { name });
  await sees(card(ODD), 'x');
  await sees(card('data.bin'), 'Binary file, 2 bytes');
  await eventually(() =>
    card('icon.png')
      .getByRole('img')
      .evaluate((image) => image.naturalWidth),
  ).toBe(192);
  await sees(card('new.md'), 'old.md →');
  await pane.getByRole('navigation').getByRole('button', { name: 'greet.ts' }).click();
  const [removed, added] = [card('greet.ts').locator('del'), card('greet.ts').locator('ins')];
  expect([await removed.textContent(), await added.textContent()]).toEqual([
    "  return 'Hi ' + name;",
    "  return 'Hello ' + name;",
  ]);
  await button('Full width').click();
  await button('Split view').click();
  await eventually(async () => (await removed.boundingBox()).y - (await added.boundingBox()).y).toBe(0);

  await card('greet.ts').getByRole('button', { name: 'Comment on line 2' }).click();
  await page.keyboard.type('Use a template. ##fix');
  await card('greet.ts').getByRole('button', { name: 'Comment on removed line 2' }).click();
  await page.keyboard.type('Was this tested?');
  await expectAccessible(page);
  await page.reload();
  await button('Changes').click();
  await button('Send 2 comments').click();
  await button('Send to the agent').click();
  await sees(region('Conversation'), 'Fixed.');
  const asked = askedIn((await fetchThread()).turns[1]);
  expect(asked).toContain("src/lib/greet.ts:2\n> return 'Hello ' + name;\n\nUse a template.");
  expect(asked).toContain("src/lib/greet.ts:2 (removed line)\n> return 'Hi ' + name;\n\nWas this tested?");

  await button('Commit').click();
  await page.getByLabel('Commit message').fill('Say hello');
  await page.mouse.click(5, 5);
  await page.getByRole('checkbox', { name: 'data.bin' }).uncheck();
  await button('Commit 4 files').waitFor();
  await page.getByLabel('Commit message').press('ControlOrMeta+Enter');
  await gone(card('greet.ts'));
  await card('data.bin').waitFor();
  expect(git(host.cwd, 'status', '--short')).toBe('?? data.bin');
  await button(/^Show:/).click();
  await page.getByRole('menu').getByText('Whole branch').click();
  await sees(pane, '5 files since origin/main');

  write(host.home, { 'gh-fails': 'HTTP 401: Bad credentials' });
  await button('Pull request').click();
  await button('Push and open').click();
  await sees(page.getByRole('alert'), 'HTTP 401: Bad credentials');
  fs.rmSync(path.join(host.home, 'gh-fails'));
  await button('Push and open').click();
  await button('Pull request #7: failed').click();
  await sees(region('Pull request'), 'deploy');
  expect(git(host.home, '-C', 'remote.git', 'log', '-1', '--format=%s', 'greet')).toBe('Say hello');
});

test('Changes follows the folder, keeps comments whose file changed, and commits only what it listed', async () => {
  const { host, page, button, region } = await openThread(
    {},
    { ...inRepository({}, { setUp: withRemote }), device: PHONE },
  );
  git(host.cwd, 'switch', '-qc', 'fix-the-total');
  const pane = region('Changes');
  const card = (name: string) => pane.getByRole('article', { name });
  await button('Changes').waitFor();
  await page.context().setOffline(true);
  await button('Changes').click();
  await sees(pane, 'could not be shown');
  await page.context().setOffline(false);
  await sees(pane, 'No changes.');

  write(host.cwd, { 'a.txt': 'first\n' });
  await card('a.txt').getByRole('button', { name: 'Comment on line 1' }).click();
  await page.keyboard.type('Say ');
  write(host.cwd, { 'a.txt': 'second\n' });
  await sees(card('a.txt'), 'second');
  await page.keyboard.type('more.');
  const kept = region('Comments on other versions');
  await sees(kept, 'a.txt:1 first');
  expect(await kept.getByRole('textbox').inputValue()).toBe('Say more.');
  await button('Send 1 comment').waitFor();
  expect(await pane.getByText('fix-the-total').evaluate((name) => name.scrollWidth - name.clientWidth)).toBe(0);
  await expectAccessible(page);

  const hook =
    '#!/bin/sh\nuntil [ -e ~/go ]; do sleep 0.05; done; test -e ~/pass || { echo "lint: 2 problems"; exit 1; }';
  write(host.cwd, { '.git/hooks/pre-commit': hook }, 0o755);
  await host.client.call('setTrust', { cwd: host.cwd });
  await button('Commit').click();
  await page.getByLabel('Commit message').fill('Add a');
  await button('Commit 1 file').click();
  await button('Working…').waitFor();
  await page.keyboard.press('Escape');
  write(host.home, { go: '' });
  await sees(page, 'The commit failed: lint: 2 problems');
  await page.reload();
  await button('Changes').click();
  await button('Commit').click();
  await sees(page.getByRole('alert'), 'lint: 2 problems');
  expect(await page.getByLabel('Commit message').inputValue()).toBe('Add a');

  write(host.home, { pass: '' });
  await button('Commit 1 file').waitFor();
  write(host.cwd, { 'a.txt': 'third\n' });
  await button('Commit 1 file').click();
  await sees(page.getByRole('alert'), 'Changed since the list was made: a.txt');
  await button('Commit 1 file').click({ trial: true });
  write(host.cwd, { 'late.txt': '' });
  await button('Commit 1 file').click();
  await gone(card('a.txt'));
  expect([git(host.cwd, 'show', 'HEAD:a.txt'), git(host.cwd, 'status', '--short')]).toEqual(['third', '?? late.txt']);

  await button('Push 1 to origin').click();
  await sees(page.getByRole('dialog'), 'Add a');
  fs.rmSync(path.join(host.cwd, '.git/hooks/pre-commit'));
  commitAll(host.cwd);
  await button('Push to origin').click();
  await sees(page.getByRole('alert'), 'Nothing was pushed');
  await sees(page.getByRole('dialog'), '2 commits');
  await button('Cancel').click();
  await sees(pane, 'No changes.');

  await button('Pull request').click();
  await page.getByLabel('Description').fill('Why.');
  await button('Cancel').click();
  await button('Pull request').click();
  expect(await page.getByLabel('Description').inputValue()).toBe('Why.');
});

test('a diff of 1,000 files fetches only those on the screen, on a phone too', async () => {
  const { host, page, button, region } = await openThread({}, { ...inRepository(), device: PHONE });
  const numbers = Array.from({ length: 1000 }, (_, at) => 1000 + at);
  write(host.cwd, Object.fromEntries(numbers.map((number) => [`many/${number}.txt`, `file ${number}\n`.repeat(8)])));
  let patches = 0;
  page.on('request', (request) => request.url().includes('/patch?') && patches++);
  await button('Changes').click();
  await sees(region('Changes'), '1,000 files');
  await sees(region('Changed files'), 'file 1000');
  await button('File tree').click();
  await page.getByRole('navigation', { name: 'Files' }).evaluate((tree) => tree.scrollTo(0, tree.scrollHeight));
  await button('1999.txt').click();
  await sees(region('Changed files'), 'file 1999');
  expect(patches).toBeLessThan(40);
});

test('a file of 100,000 lines is drawn only near the screen, and a line of a megabyte is clipped', async () => {
  const { host, page, button, region } = await openThread({}, inRepository());
  const lines = Array.from({ length: 100_000 }, (_, at) => `let n${at + 1} = 1;\n`);
  write(host.cwd, { 'a.js': `${'f(1);'.repeat(200_000)}last();\n`, 'b.ts': lines.join('') });
  await button('Changes').click();
  const files = region('Changed files');
  const wide = files.getByRole('article', { name: 'a.js' });
  await sees(wide, 'last();');
  expect((await wide.textContent()).length).toBeLessThan(40_000);
  await wide.getByRole('button', { name: 'a.js' }).click();

  await button('Show 99,550 more lines').click();
  const scrollTo = (share: number) => files.evaluate((box, to) => box.scrollTo(0, to * box.scrollHeight), share);
  const scrolledTo = (share: number, shown) => eventually(() => scrollTo(share).then(() => shown.count())).toBe(1);
  const lastLine = files.locator('[aria-label="Comment on line 100000"]');
  await scrolledTo(1, lastLine);
  await files.locator('ins', { hasText: 'n100000' }).locator('span[style*=keyword]').first().waitFor();
  await eventually(() => elementsIn(files)).toBeLessThan(4000);

  await lastLine.click();
  await page.keyboard.type('Enough.');
  await scrolledTo(0, files.locator('[aria-label="Comment on line 1"]'));
  await gone(lastLine);
  await scrolledTo(1, lastLine);
  const comment = await files.locator('textarea').evaluate((box) => [box.value, box === document.activeElement]);
  expect(comment).toEqual(['Enough.', false]);
});

test('a file that went to two agents still reaches one when the message to the other is discarded', async () => {
  const host = await startHost({}, inRepository());
  await host.thread({ title: 'Earlier' });
  const { page, send, button, choose } = await signedIn(host);
  await button(/^Where to work/).click();
  await choose('Worktree options…');
  await page.getByRole('checkbox', { name: 'A second Claude' }).check();
  await button('Done').click();
  await page.locator('input[type=file]').setInputFiles({ name: 'shot.png', mimeType: 'image/png', buffer: PICTURE });
  await button('Remove shot.png').waitFor();
  await page.route('**/api/threads', (route) => route.abort());
  await send('##look');
  await button('Discard').first().click();
  await page.unrouteAll({ behavior: 'wait' });
  expect(JSON.stringify((await host.model.requested('look')).body)).toContain('"media_type":"image/png"');
});

test('one prompt goes to two agents in worktrees, after an approved setup command, and their diffs stand side by side', async () => {
  const setup = 'echo installing; until [ -e ~/go ]; do sleep 0.05; done';
  const host = await startHost(
    {
      work: runs('git branch --show-current > mine.txt'),
      long: [say(`${`${'word '.repeat(200)}\n\n`.repeat(300)}The end.`)],
    },
    inRepository({ '.afterturn.json': JSON.stringify({ setup }) }),
  );
  await host.thread({ title: 'Earlier' });
  const { page, send, button, choose, region, sidebar, timeline, status } = await signedIn(host);
  await button(/^Where to work/).click();
  await choose('Worktree options…');
  await page.getByRole('checkbox', { name: 'A second Claude' }).check();
  await button('Done').click();
  await send('##work');
  await sees(page.getByRole('dialog'), setup);
  await button('Approve and run').click();
  const columns = page.getByRole('region', { name: /^Claude on afterturn\/work-/ });
  await columns.nth(1).getByRole('button', { name: 'Open' }).click();
  await sees(region('Setup').locator('pre'), 'installing');
  write(host.home, { go: '' });
  // The second turn fills a page by itself, and must not be taken for the first.
  await send('##long');
  await sees(timeline, 'The end.');
  await status('Idle');
  await page.reload();
  await sees(timeline, 'The end.');
  expect(await region('Setup').count()).toBe(0);
  await button('Compare agents').click();
  const { threads } = await host.client.call('listThreads');
  const made = threads.filter(({ worktree }) => worktree).sort((a, b) => a.createdAt - b.createdAt);
  expect(made).toHaveLength(2);
  for (const [at, { worktree }] of made.entries()) await sees(columns.nth(at).getByRole('article'), worktree.branch);
  expect([await sidebar.getByRole('button', { name: /^New thread in/ }).count(), read(host.cwd, 'mine.txt')]).toEqual([
    1,
    undefined,
  ]);
  await expectAccessible(page);

  for (const discards of [false, true]) {
    await columns.first().getByRole('button', { name: 'Thread actions' }).click();
    await choose('Delete thread');
    await page.getByRole('checkbox', { name: 'Discard that work too' }).setChecked(discards);
    await button('Delete').click();
    await eventually(() => columns.count()).toBe(discards ? 0 : 1);
    if (discards) break;
    await sees(page, 'It has uncommitted changes.');
    await page.locator('.toast', { hasText: 'uncommitted changes' }).getByRole('button', { name: 'Dismiss' }).click();
  }
  await eventually(() => made.map(({ cwd }) => fs.existsSync(cwd))).toEqual([true, false]);
});
