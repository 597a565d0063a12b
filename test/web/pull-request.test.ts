import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startRed } from '../pull-requests/rig.ts';
import { git, runs } from '../workspace/repos.ts';
import { eventually, expectAccessible, PHONE, sees, signedIn } from './browser.ts';

test('on a phone, a pull request is read, sent to the agent, kept green and merged', async () => {
  const plays = { other: [say('Looked.')], fix: runs('echo 4 > sum.txt') };
  const { host, project, thread, pull, cwd } = await startRed('github', plays);
  const { page, button, region } = await signedIn(host, thread.id, PHONE);
  await button('Pull request #7: failed').click();
  const panel = region('Pull request');
  const hostile = `<img src=x onerror=alert(1)> ![](https://example.test/a.png) ${'long'.repeat(40)}`;
  project.post(pull, 'stranger', hostile, { thread: 'sum' });
  await sees(panel, hostile);
  await sees(panel, 'sum.txt:1');
  expect(await panel.locator('img').count()).toBe(0);
  expect(await panel.evaluate((box) => [box, ...box.children].every((each) => each.scrollWidth <= 390))).toBe(true);
  await expectAccessible(page);

  await button('Send to agent: the log of unit').click();
  expect((await host.model.requested('other')).text).toContain('expected 4, got 3');
  await button('Send again: the log of unit').waitFor();
  await button('Keep it green…').click();
  await expectAccessible(page);
  await button('Turn on').click();
  await sees(panel, 'No write access');
  project.post(pull, 'writer', 'Make it 4. ##fix');
  await sees(panel, 'It is green');

  await button('Merge #7…').click();
  await sees(page.getByRole('dialog'), 'Its checks have passed.');
  await button('Merge').click();
  await sees(panel, 'Merged');
  expect(pull.merged.sha).toBe(git(cwd, 'rev-parse', 'HEAD'));
  await page.goBack();
  await button('Archive').click();
  await sees(page, 'Its worktree is removed.');
});

test('the sidebar shows how a pull request stands, and an issue goes into the composer', async () => {
  const { host, project, pull } = await startRed('gitlab');
  project.issues.set(3, { title: 'The sum is wrong', body: 'It says 2.', posts: [] });
  const { page, button, sidebar, message } = await signedIn(host);
  await sees(sidebar, '#7 failed');
  pull.state = 'closed';
  await sees(sidebar, '#7 closed');
  await button('From an issue').click();
  await page.getByLabel('Number or link').fill('4');
  await button('Add to the message').click();
  await sees(page.getByRole('dialog'), 'has no issue 4');
  await page.getByLabel('Number or link').fill('3');
  await button('Add to the message').click();
  await eventually(() => message.inputValue()).toMatch(/<quoted[^>]*>\nThe sum is wrong\n\nIt says 2.\n<\/quoted>$/);
});
