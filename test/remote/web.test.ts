import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { appIn, eventually, expectAccessible, gone, newPage, PHONE, sees, signedIn } from '../web/browser.ts';
import { twoMachines } from './rig.ts';

test('a machine is added, given a thread and seen through a cut link, all in the browser', async () => {
  const midway = gate();
  const { near, far, sshd } = await twoMachines({
    go: [say('First half. ', midway, 'Second half.')],
    later: [say('Got it.')],
  });
  fs.writeFileSync(path.join(far.cwd, 'only-there.txt'), '');
  fs.mkdirSync(path.join(far.cwd, '.claude'));
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  fs.writeFileSync(path.join(far.cwd, '.claude/settings.json'), JSON.stringify({ hooks }));
  const { page, button, choose, sidebar, timeline, message, send, status } = await signedIn(near);

  await button('Import, machines and devices').click();
  await choose('Machines');
  const dialog = page.getByRole('dialog', { name: 'Machines' });
  await dialog.getByLabel('Name').fill('work');
  await dialog.getByLabel('SSH destination').fill('stranger');
  await button('Add').click();
  await sees(dialog.getByRole('alert'), 'Host key verification failed');
  await dialog.getByLabel('SSH destination').fill('box');
  await button('Add').click();
  await sees(dialog, /^Connected$/);
  await expectAccessible(page);
  await button('Close').click();

  await button('Machine: This machine').click();
  await choose('work');
  await button('Choose a folder').click();
  await page.getByPlaceholder('Find a project, or type a path').fill('~/project/');
  await page.getByText('Use project').click();
  await message.fill('@only');
  await sees(page, 'only-there.txt');
  await send('##go');
  await sees(page.getByRole('dialog'), 'on work');
  await button('Trust folder').click();
  await sees(timeline, 'First half.');
  await sees(sidebar, /^work$/);

  sshd.cut();
  await status('Unreachable');
  await sees(page, 'work is unreachable');
  midway.open();
  await send('##later');
  await expectAccessible(page);
  sshd.restore();
  await sees(timeline, 'Got it.');
  expect(await timeline.getByText('First half. Second half.').count()).toBe(1);
  await gone(page.getByText('work is unreachable'));

  await button('New thread').click();
  await page.setViewportSize({ width: 360, height: 740 });
  const folder = page.locator('.folder-choice strong', { hasText: 'project' });
  await eventually(() => folder.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth)).toBe(true);

  await button('Show threads').click();
  await button('Import, machines and devices').click();
  await choose('Machines');
  await button('Remove work').click();
  await button('Cancel').click();
  await button('Remove work').click();
  await button('Remove').click();
  await gone(button('Remove work'));
});

test('a phone is paired from the desk, and signed out when it is revoked there', async () => {
  const host = await startHost();
  const { page, button, choose } = await signedIn(host);
  await button('Import, machines and devices').click();
  await choose('Devices');
  const answer = page.waitForResponse('**/api/pairing-links');
  await button('Pair a device').click();
  const code = page.getByRole('img', { name: /QR code/ });
  await code.waitFor();
  await expectAccessible(page);

  const userAgent = 'Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile Safari/604.1';
  const phone = appIn(await newPage(host, { ...PHONE, userAgent }));
  await phone.page.goto((await (await answer).json()).url);
  await phone.message.waitFor();
  await gone(code);
  await phone.button('Show threads').click();
  await phone.page.getByRole('button', { name: 'Import', exact: true }).click();
  await phone.page.getByRole('menuitem').first().waitFor();
  expect(await phone.page.getByRole('menuitem').allInnerTexts()).toEqual([expect.stringContaining('Import')]);
  const own = page.getByRole('dialog').getByRole('listitem').filter({ hasText: 'This browser' });
  expect(await own.allInnerTexts()).toEqual([expect.stringContaining('Chrome')]);
  await button('Revoke Safari on iPhone').click();
  await button('Revoke').click();
  await sees(phone.page, 'no longer valid');
  await gone(button('Revoke Safari on iPhone'));
});
