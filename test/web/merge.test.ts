// From a finished turn to a merged, archived thread, in the browser.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { startProject, worktreeWith } from '../merge/rig.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { git, read, runs } from '../workspace/repos.ts';
import { expectAccessible, gone, PHONE, sees, signedIn } from './browser.ts';

test("on a phone, another machine's threads are merged, and their agents fix a conflict and a failed check", async () => {
  const fix = ({ text }) => use(shell(text.includes('no bad files') ? 'rm bad.txt' : 'echo both > a.txt'));
  const far = await startProject(
    { '.afterturn.json': '{"check": "echo no bad files; test ! -e bad.txt"}' },
    { edit: runs('echo one > a.txt'), other: [fix, say('Fixed.')] },
  );
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const one = await worktreeWith(far, 'one');
  const two = await worktreeWith(far, 'two', { 'a.txt': 'two\n', 'bad.txt': 'bad' });
  await expect.poll(async () => (await near.client.call('listThreads')).threads).toHaveLength(2);
  const { page, send, button, region, status } = await signedIn(near, one.id, PHONE);
  const [note, dialog] = [region('Branch'), page.getByRole('dialog')];
  await send('##edit');
  await sees(note, '1 uncommitted');
  await sees(note, 'Would conflict with two in a.txt');

  await button('Hide details').click();
  await button('Merge…').click();
  await dialog.getByRole('checkbox', { name: /^two/ }).check();
  await sees(dialog, 'First commits a.txt, bad.txt');
  await sees(dialog, "outside the agent's sandbox");
  await dialog.getByLabel('Squash').check();
  await expectAccessible(page);
  await button('Merge 2 threads').click();
  await button('Approve and run').click();
  await button('Archive').waitFor();
  await button(/^Details:.*Merged/).click();
  await sees(note, /^Merged into main/);
  await button('Archive').click();
  await one.until(({ archived }) => archived);

  await page.goto(`${near.url}/threads/${two.id}`);
  await sees(note.getByRole('alert'), 'It conflicts with main in a.txt.');
  await status('Conflicts');
  await button('Dismiss').click();
  await button('Merge…').click();
  await dialog.getByRole('checkbox', { name: /^Wake the agent/, checked: true }).waitFor();
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await button('Have the agent resolve it').click();
  await sees(page, 'The branch conflicts with main');
  await sees(note, '2 ahead');
  await button('Merge…').click();
  await dialog.getByRole('button', { name: 'Merge', exact: true }).click();
  await note.getByText(/^Output of/).click();
  await note.getByText('no bad files', { exact: true }).waitFor();
  await expectAccessible(page);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  await button('Have the agent fix and merge').click();
  await sees(note, /^Merged into main/);
  expect([read(far.cwd, 'a.txt'), read(far.cwd, 'bad.txt'), git(far.cwd, 'rev-list', '--count', 'main')]).toEqual([
    'both\n',
    undefined,
    '3',
  ]);
  expect(await near.cli(['merge', two.id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Nothing to merge'),
  });
});

test('Compare keeps one of the threads, and archives the others', async () => {
  const host = await startProject();
  const group = randomUUID();
  const loser = await worktreeWith(host, 'first', { 'a.txt': 'first\n' }, { group });
  const winner = await worktreeWith(host, 'second', { 'a.txt': 'second\n' }, { group });
  const { page, button, region, sidebar } = await signedIn(host, winner.id);
  await button('Compare agents').click();
  await region('Claude on second').getByRole('button', { name: 'Keep this one' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Merge', exact: true }).click();
  await sees(region('Claude on first'), 'Conflicts with main');
  await sees(sidebar, /Merged/);
  await button('Archive the others').click();
  await gone(region('Claude on first'));
  expect([read(host.cwd, 'a.txt'), read(loser.root, 'a.txt')]).toEqual(['second\n', 'first\n']);
});
