import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { inRepository, write } from '../workspace/repos.ts';
import { eventually, expectAccessible, gone, PHONE, sees, signedIn } from './browser.ts';

test('on a phone, a thread is pointed at its moved project, and archiving and deleting list what they would cost', async () => {
  const host = await startHost({}, inRepository({ '.gitignore': '.env\n*.db\n' }));
  const thread = await host.thread({ worktree: true, title: 'Shop' });
  await thread.call('createSchedule', { text: 'Check the nightly build', cron: '0 3 1 1 *' });
  const moved = path.join(host.home, 'moved');
  fs.renameSync(host.cwd, moved);
  const { page, button, choose } = await signedIn(host, thread.id, PHONE);
  const dialog = page.getByRole('dialog');
  async function act(label: string) {
    await button('Thread actions').click();
    await choose(label);
  }

  await sees(page, 'The folder ~/project is gone.');
  await button('Choose folder').click();
  await dialog.getByRole('combobox').fill('~/moved/');
  await dialog.getByRole('option', { name: 'Use moved' }).click();
  await gone(button('Choose folder'));
  expect((await thread.load()).worktree.project).toBe(moved);

  await act('Archive thread');
  await sees(dialog, 'Check the nightly build');
  await button('Cancel').click();
  expect((await thread.load()).archived).toBe(false);

  const { cwd } = thread.view;
  write(cwd, { '.env': 'secret' });
  await act('Delete thread');
  await sees(dialog, 'Ignored file .env');
  await expectAccessible(page);
  write(cwd, { 'dev.db': 'rows' });
  await dialog.getByRole('checkbox', { name: 'Discard that work too' }).check();
  await button('Delete').click();
  await sees(dialog, 'Ignored file dev.db');
  expect(fs.existsSync(cwd)).toBe(true);
  await dialog.getByRole('checkbox', { name: 'Discard that work too' }).check();
  await button('Delete').click();
  await eventually(() => fs.existsSync(cwd)).toBe(false);
});
