// The first page, with threads in every state.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { commandTo } from '../remote/rig.ts';
import { MIGRATE, startBusyDay } from '../support/busy-day.ts';
import { startHost } from '../support/host.ts';
import { eventually, expectAccessible, gone, openInbox, PHONE, sees } from './browser.ts';

test('thirty threads are grouped, and are dealt with from their rows, by keyboard and several at once', async () => {
  const { host, idOf } = await startBusyDay();
  const { page, row, region, button, request, sidebar } = await openInbox(host);
  const [dialog, selection] = [page.getByRole('dialog'), region('Selection')];
  const titlesIn = (group: string) => region(group).getByRole('link').allInnerTexts();
  const isIn = (group: string, title: string) => region(group).getByRole('link', { name: title }).waitFor();
  const focus = (title: string) => row(title).getByRole('link').first().focus();
  const press = (key: string) => page.keyboard.press(key);
  const select = async (...titles: string[]) => {
    for (const title of titles) await row(title).getByRole('checkbox').check();
  };

  await isIn('Needs you', 'Round prices to cents');
  const groups = ['Needs you', 'Ready to review', 'Working', 'Waiting on something', 'Done'];
  expect(await Promise.all(groups.map(async (group) => (await titlesIn(group)).length))).toEqual([9, 4, 2, 4, 11]);
  expect(await row('Add coupon codes').innerText()).toMatch(/\+128 −0\s+Unmerged/);
  expect(await row('Cache the product list').innerText()).toMatch(/\+96 −7\s+#409 failed\s+\$1\.63/);
  await sees(row('Fix the flaky checkout test'), 'tail -f README.md');
  await sees(row('Index the orders table'), MIGRATE);
  expect(await sidebar.getByRole('link').count()).toBe(0);
  await expectAccessible(page);

  const { stdout } = await host.cli(['ls']);
  expect(stdout.match(/^[A-Z].*/gm)).toEqual(groups);
  expect(stdout).toMatch(/Choose a queue library .*\n +question: Which one do you want\?/);
  expect(stdout).toMatch(/\+96 -7 · #409 failed/);
  expect(stdout.split('\n').filter((line) => line.length > 80 && !line.includes('A title'))).toEqual([]);

  await press('j');
  await press('ArrowDown');
  await press('k');
  expect(await page.locator(':focus').innerText()).toBe((await titlesIn('Needs you'))[0]);

  await focus('Choose a queue library');
  await press('r');
  await sees(row('Choose a queue library'), 'pg-boss, which uses our Postgres');
  await expectAccessible(page);
  await page.locator('textarea:focus').pressSequentially('the second ##ok\n');
  await isIn('Done', 'Choose a queue library');
  expect(await page.locator(':focus').innerText()).toBe('Choose a queue library');

  await focus('Take card payments');
  await press('r');
  await request.locator('input:focus').press('2');
  await press('Control+Shift+Enter');
  await sees(row('Take card payments'), 'I will use that.');

  await focus('Move the blog to Markdown');
  await press('d');
  await isIn('Done', 'Move the blog to Markdown');
  await button('Undo').click();
  await isIn('Needs you', 'Move the blog to Markdown');

  await select('Index the orders table', 'Clean the build folder', 'Audit the licences');
  await selection.getByRole('button', { name: 'Allow… (2)' }).click();
  await sees(dialog, MIGRATE);
  const clean = await host.follow(idOf('Clean the build folder'));
  await clean.call('answerRequest', { requestId: (await clean.request()).id, decision: 'deny' });
  await button('Allow each once').click();
  await sees(dialog.getByRole('listitem').filter({ hasText: 'Clean the build' }), 'already answered');
  await sees(dialog.getByRole('listitem').filter({ hasText: 'Index the orders' }), 'Allowed');
  await expectAccessible(page);
  await press('Escape');
  await sees(row('Index the orders table'), 'The migration is in place.');
  expect(fs.existsSync(path.join(host.cwd, 'cleaned.txt'))).toBe(false);

  await select('Add coupon codes', 'Show delivery dates');
  await press('m');
  await button('Merge 2 threads').click();
  for (const title of ['Add coupon codes', 'Show delivery dates']) await isIn('Done', title);
  expect(fs.readdirSync(host.cwd)).toEqual(expect.arrayContaining(['coupons.ts', 'delivery.ts']));

  await select('Add coupon codes', 'Round prices to cents', 'Speed up the build');
  await press('e');
  await sees(dialog, 'npm run build');
  expect(await dialog.innerText()).not.toContain('these messages');
  await button('Stop and archive').click();
  await sees(dialog.getByRole('listitem').filter({ hasText: 'Round prices' }), 'Its worktree stays.');
  await press('Escape');
  await gone(row('Speed up the build'));

  await sidebar.getByRole('button', { name: /^website/ }).click();
  await eventually(() => titlesIn('Needs you')).toEqual(['Move the blog to Markdown']);
  await row('Move the blog to Markdown').click();
  await page.waitForURL(`**/threads/${idOf('Move the blog to Markdown')}`);
});

test("on a phone, another machine's commands are allowed as shown, and its absence is said", async () => {
  const long = `touch long.txt # ${'a remark '.repeat(80)}the end`;
  const far = await startHost({
    run: [use(shell('touch short.txt')), use(shell(long)), say('May I **push**?')],
    other: [use(shell('touch other.txt'))],
  });
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const thread = await far.thread({ title: 'Asks' });
  await thread.send('##run');
  const { page, row, button, request } = await openInbox(near, PHONE);
  await sees(row('Asks').locator('code'), 'touch short.txt');
  await expectAccessible(page);

  // A row that moves ignores the press that was already on its way.
  await row('Asks').locator('[data-settles]:not([aria-disabled])').waitFor();
  await button('Allow once').evaluate((allow) => {
    const press = new MouseEvent('click', { detail: 1, bubbles: true, cancelable: true });
    const observer = new MutationObserver(() => {
      observer.disconnect();
      allow.dataset.ignored = String(!allow.dispatchEvent(press));
    });
    observer.observe(allow.closest('[data-settles]'), { attributes: true });
  });
  const above = await far.thread({ title: 'Above' });
  await above.send('##other');
  await page.locator('[data-ignored="true"]').waitFor();
  expect((await thread.load()).approval.command).toBe('touch short.txt');
  await above.call('deleteThread');
  await gone(row('Above'));

  await button('Allow once').tap();
  await button('Answer…').tap();
  await sees(request, 'a remark the end');
  await button('Allow once').tap();
  await sees(row('Asks'), 'May I push?');
  expect(fs.readdirSync(far.cwd)).toEqual(expect.arrayContaining(['short.txt', 'long.txt']));
  expect(await page.locator('.home').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);

  await far.kill();
  await sees(page, 'far is unreachable');
  await sees(row('Asks'), 'Unreachable');
});
