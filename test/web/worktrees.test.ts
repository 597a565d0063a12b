// A worktree's life in the browser, on a phone and on another machine.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startProject } from '../merge/rig.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { NPM_PROJECT } from '../workspace/packages.ts';
import { git, read, standIn, write } from '../workspace/repos.ts';
import { expectAccessible, gone, PHONE, sees, signedIn } from './browser.ts';

test('a thread starts on a branch, gets what it lacks, is archived and comes back with a message', async () => {
  const files = { ...NPM_PROJECT, '.afterturn.json': '{"teardown": "touch ~/torn-down"}' };
  const far = await startProject(files, {}, { setUp: ({ home }) => standIn(home, 'npm', 'touch ~/installed') });
  git(far.cwd, 'branch', 'fix');
  write(far.cwd, { 'env.local': 'secret' });
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const { page, send, button, region, timeline } = await signedIn(near, undefined, PHONE);
  const item = (name: RegExp) => page.getByRole('menu').getByText(name).click();
  await page.locator('.machine-choice').click();
  await item(/^far/);
  await button('Choose a folder').click();
  await page.getByRole('combobox').fill(`${far.cwd}/`);
  await page.getByText('Use project').click();
  await page.locator('.worktree-choice').click();
  await item(/^On a branch or pull request/);
  await page.getByLabel(/^Branch, or/).fill('fix');
  await button('Done').click();
  await send('hello');

  await sees(region('Dependencies'), 'The project has no node_modules to clone.');
  await sees(region('Ignored files'), 'env.local');
  const thread = await far.follow((await far.client.call('listThreads')).threads[0].id);
  const { root, branch } = (await thread.ended(1)).worktree;
  await expectAccessible(page);
  await button('Include').click();
  await gone(region('Ignored files'));
  await button('Install').click();
  await sees(region('Setup'), 'Setup done');
  await gone(region('Dependencies'));
  expect([branch, read(root, 'env.local'), read(far.home, 'installed')]).toEqual(['fix', 'secret', '']);

  await button('Thread actions').click();
  await item(/^Archive thread/);
  await button('Approve and run').click();
  await sees(page, 'Its worktree is removed.');
  expect([fs.existsSync(root), read(far.home, 'torn-down')]).toEqual([false, '']);
  await page.goto(`${near.url}/threads/${thread.id}`);
  await sees(page, 'This thread is archived.');
  await send('again');
  await thread.ended(2);
  await sees(timeline, 'again');
  expect([read(root, 'a.txt'), read(root, 'env.local')]).toEqual(['a\n', 'secret']);
  write(far.cwd, { 'later.local': '' });
  await button('Thread actions').click();
  await item(/^Worktree setup/);
  await sees(page.getByRole('dialog'), 'later.local');
  await expectAccessible(page);

  await page.goto(`${near.url}/new`);
  await page.locator('.worktree-choice').click();
  await item(/^Clean up worktrees/);
  await sees(region('far'), /kB · project · fix/);
  await expectAccessible(page);
});

test('a check that fails for want of dependencies leaves the offer to install them in view', async () => {
  const host = await startProject(NPM_PROJECT);
  const thread = await host.thread({ worktree: true });
  await host.cli(['send', thread.id, '-f', '--check', 'test -d node_modules', 'hello']);
  const { region, timeline } = await signedIn(host, thread.id);
  await sees(timeline, 'Continued by itself');
  await sees(region('Dependencies'), 'Dependencies are not installed.');
});

test("a long branch name gives way to the title, and a check's command is shown as code in the inbox", async () => {
  const host = await startProject();
  const title = 'Add a reverse option that lists files backwards';
  const thread = await host.thread({ worktree: true, title });
  await host.cli(['send', thread.id, '-f', '--check', 'false', 'hello']);
  const { page, button, status } = await signedIn(host, thread.id);
  await status('Check failed');
  const heading = page.getByRole('heading', { name: title });
  expect(await heading.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
  await button('Inbox').click();
  await page.getByRole('listitem').getByText('false still fails.').waitFor();
});
