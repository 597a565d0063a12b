import { expect, test } from 'vitest';
import { backgroundShell, say, use } from '../../src/scripted/steps.ts';
import { APP, installVite, QUIET_NPM, serversOf } from '../dev-servers/rig.ts';
import { codexEnvironment } from '../support/codex.ts';
import { inRepository } from '../workspace/repos.ts';
import { expectAccessible, gone, openThread, PHONE, sees, signedIn } from './browser.ts';

test('a dev server is run, watched and stopped, and one that the agent started is offered up for a switch', async () => {
  const plays = { serve: [use(backgroundShell('npm run dev', 'The app')), say('It is up.')] };
  const setUp = (place) => ({ ...codexEnvironment(place), ...QUIET_NPM, SHELL: '/bin/bash' });
  const app = await openThread(plays, inRepository(APP, { setUp }));
  const { host, threadId, page, button, region, sidebar, status, send, choose, fetchThread } = app;
  const dialog = page.getByRole('dialog');
  installVite(host.cwd);
  await button('Run').click();
  await sees(dialog, 'Script "dev": vite');
  await button('Approve and run').click();
  await region('Servers').getByRole('link').waitFor();
  const { port } = (await fetchThread()).devServer;
  await sees(sidebar, `:${port}`);
  await status('Serving');
  await button("Show the dev server's output").click();
  await sees(region('Terminal'), `ready ${port}`);
  await button('New terminal').click();
  await page.keyboard.type('echo "one $((1 + 1))"\n');
  await sees(region('Terminal'), 'one 2');
  // Nothing is served at this address, so the pane opens without a request to another origin.
  const unserved = `localhost:${port + 1}`;
  await page.keyboard.type(`echo http://${unserved}/car$(echo t)\n`);
  const link = region('Terminal').getByText(`http://${unserved}/cart`).first();
  // The terminal finds a link only under the pointer, and the text itself takes no clicks.
  await link.hover({ force: true });
  await region('Terminal').locator('.xterm-cursor-pointer').waitFor();
  await link.click({ force: true });
  await expect.poll(() => page.getByLabel('Address').inputValue()).toBe(`${unserved}/cart`);
  await button('Preview').click();
  await button('Dev server').click();
  await sees(region('Terminal'), `ready ${port}`);
  await gone(region('Terminal').getByText('one 2'));

  await send('##serve');
  await sees(region('Servers'), 'The app');
  await status('Serving');
  await expectAccessible(page);
  await page.getByRole('button', { name: /^Agent/ }).click();
  await choose('Codex');
  await sees(dialog, 'Dev server The app');
  await button('Stop and continue').click();
  await expect.poll(fetchThread).toMatchObject({ agent: 'codex', ports: [{ port, source: 'run' }] });

  const phone = await signedIn(host, threadId, PHONE);
  await phone.button('Run another command').click();
  await phone.page.getByRole('textbox', { name: 'Command' }).fill('echo "broken $((1 + 1))"; exit 3');
  await phone.page.getByRole('dialog').getByRole('button', { name: 'Run' }).click();
  await sees(phone.region('Servers'), 'Exited with code 3');
  await sees(phone.region('Servers'), 'broken 2');
  await phone.button('Run another command').click();
  await phone.page.getByRole('textbox', { name: 'Command' }).fill('npm run dev');
  await phone.page.keyboard.press('Enter');
  await sees(phone.region('Servers'), `localhost:${port}`);
  await sees(region('Terminal'), `ready ${port}`);
  await phone.button('Thread actions').click();
  await phone.choose('Stop everything');
  await sees(phone.page.getByRole('dialog'), `npm run dev -- --port ${port}`);
  await phone.button('Stop everything').click();
  await gone(region('Servers'));
  await expect.poll(() => serversOf(host)).toEqual([]);
});
