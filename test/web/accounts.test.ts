// Agents and accounts on the settings page.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { limitReached } from '../away/limited.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { appIn, eventually, expectAccessible, gone, newPage, PHONE, sees, signedIn } from './browser.ts';

test.for([
  ['desk', undefined],
  ['phone', PHONE],
])('on a %s, plan usage shows, and an account is added, offered its sign-in and removed', async ([, device]) => {
  const host = await startHost({ full: [limitReached(4_000_000_000)] }, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex' });
  await thread.send('##full');
  await thread.ended(1);
  const { page, region, button, choose, message } = await signedIn(host, undefined, device);
  await message.waitFor();
  await page.goto(`${host.url}/settings/agents`);
  await sees(region('Codex'), '5 hours: 100% used');
  await sees(region('Claude'), 'Ready');

  await button('Add an account').click();
  await page.getByRole('dialog').getByLabel('Agent').selectOption('Codex');
  await page.getByLabel('Name of the account').fill('Work');
  await button('Save').click();
  const terminal = page.getByRole('dialog', { name: 'Sign in to Codex (Work)' });
  await eventually(async () => (await terminal.locator('.xterm-rows').innerText()).replace(/\s/g, '')).toMatch(
    /\.codex-work.*codexlogin$/,
  );
  await expectAccessible(page);
  await page.keyboard.type(' status\n');
  await sees(terminal, 'Not logged in');
  await button('Done').click();
  await region('Codex (Work)').getByRole('button', { name: 'Sign in' }).waitFor();
  await button(/others not installed/).waitFor();
  await expectAccessible(page);
  await button(/others not installed/).click();
  await region('Qwen Code').getByRole('button', { name: 'Install' }).waitFor();

  await button('More for Codex (Work)').click();
  await choose('Remove…');
  await sees(page.getByRole('dialog'), /\.codex-work stays/);
  await button('Remove').click();
  await gone(region('Codex (Work)'));
  expect(fs.existsSync(path.join(host.home, '.codex-work'))).toBe(true);
});

test("a project's defaults replace the browser's last pick, and a paired device cannot set a mode", async () => {
  const host = await startHost({ go: [say('Done.')] });
  await host.client.call('createThread', { cwd: host.cwd });
  const { page, button, choose, send, timeline } = await signedIn(host);
  await button(/^Model:/).click();
  await choose('Sonnet');
  await page.goto(`${host.url}/settings/agents`);
  await page.getByLabel('Project', { exact: true }).selectOption('~/project');
  const saved = async () => (await host.client.call('getConfig')).values.projects?.[host.cwd]?.agents.claude;
  await page.getByLabel('Model').selectOption('haiku');
  await page.getByLabel('Permissions').selectOption('plan');
  await eventually(saved).toEqual({ model: 'haiku', mode: 'plan' });

  await page.goto(`${host.url}/new`);
  await button(/^Permissions: Plan/).waitFor();
  await button(/^Model: Haiku/).waitFor();
  await send('##go');
  await sees(timeline, 'Done.');
  expect((await host.client.call('listThreads')).threads[0].settings).toEqual({ model: 'haiku', mode: 'plan' });

  const phone = appIn(await newPage(host, PHONE));
  await phone.page.goto((await host.client.call('createPairingLink', {})).url);
  await phone.message.waitFor();
  await phone.page.goto(`${host.url}/settings/agents`);
  await sees(phone.region('Claude'), 'Ready');
  const controls = [
    phone.page.getByLabel('Model'),
    phone.page.getByLabel('Permissions'),
    phone.button('Add an account'),
  ];
  expect(await Promise.all(controls.map((control) => control.isEnabled()))).toEqual([true, false, false]);
  expect(await phone.button('More for Claude').count()).toBe(0);
});
