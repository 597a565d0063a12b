import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { appIn, eventually, expectAccessible, gone, newPage, openThread, sees } from './browser.ts';

test('a link signs in once, and leaves no credential in the address or a cookie', async () => {
  const host = await startHost();
  const { url } = await host.client.call('createSignInLink', {});
  const first = appIn(await newPage(host));
  await first.page.goto(url);
  await first.message.waitFor();
  expect(first.page.url()).toBe(`${host.url}/`);
  expect(await first.page.context().cookies()).toEqual([]);

  const second = appIn(await newPage(host));
  await second.page.goto(url);
  await sees(second.page, 'That link has expired or was already used.');
  await sees(second.page, 'afterturn open');
  await expectAccessible(second.page);
  await second.page.getByLabel('Or paste a link').fill((await host.client.call('createSignInLink', {})).url);
  await second.button('Sign in').click();
  await second.message.waitFor();

  await first.page.evaluate(() => localStorage.setItem('afterturn.token', '"revoked"'));
  await first.page.reload();
  await sees(first.page, 'no longer valid');
});

test('opened from a repository, the app starts there; a link without a good code chooses no folder', async () => {
  const host = await startHost();
  fs.writeFileSync(path.join(host.cwd, '.git/HEAD'), 'ref: refs/heads/main\n');
  const { page, button } = appIn(await newPage(host));
  await page.goto((await host.cli([])).stdout.trim());
  await button('project ~/project').waitFor();
  expect(page.url()).toBe(`${host.url}/`);

  await page.goto('about:blank');
  await page.goto(`${host.url}/#code=wrong&folder=${host.home}`);
  await button('project ~/project').waitFor();
});

test('a reload and a lost network in the middle of a reply lose and repeat nothing, the draft included', async () => {
  const held = gate();
  const { page, send, message, timeline, status } = await openThread({ talk: [say('one ', 'two ', held, 'three')] });
  await send('##talk');
  await sees(timeline, 'one two');
  await message.fill('half a thought');
  await page.reload();
  await sees(timeline, 'one two');
  await status('Running');
  expect(await message.inputValue()).toBe('half a thought');
  await page.context().setOffline(true);
  await sees(page, 'Reconnecting');
  held.open();
  await page.context().setOffline(false);
  await status('Idle');
  await eventually(() => timeline.locator('.markdown').allInnerTexts()).toEqual(['one two three']);
});

test('messages written while the daemon is down show as pending, outlast a reload, and are delivered once and in order', async () => {
  const { host, page, send, queue, timeline, fetchThread } = await openThread();
  await sees(page, 'Nothing here yet');
  await eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
  const sockets = [];
  page.on('websocket', (socket) => sockets.push(socket));
  await host.kill();
  await sees(page, 'Reconnecting');
  // One each for the list and the thread, or Firefox would hold the next back.
  for (let tries = 0; tries < 6; tries++) await page.waitForRequest('**/api/status');
  expect(sockets.length).toBeLessThanOrEqual(2);
  await send('##first');
  await send('##second');
  await eventually(() => queue.getByText('Pending', { exact: true }).count()).toBe(2);
  await expectAccessible(page);
  await page.reload();
  await sees(page, 'Afterturn does not answer');
  await host.start();
  await sees(timeline, 'second-0');
  await gone(queue);
  expect((await fetchThread()).turns.map(({ items }) => items[0].text)).toEqual(['##first', '##second']);
  expect([host.model.count('first'), host.model.count('second')]).toEqual([1, 1]);
});

test('a page offers to reload when its daemon comes back with another app', async () => {
  const { host, page, message, button } = await openThread({}, { device: { serviceWorkers: 'block' } });
  await message.fill('half a thought');
  const html = await (await fetch(host.url)).text();
  await page.route(`${host.url}/`, (route) => route.fulfill({ body: html.replaceAll('/index-', '/index-next') }));
  await host.kill();
  await sees(page, 'Reconnecting');
  await host.start();
  await sees(page, 'Afterturn was updated.');
  await Promise.all([page.waitForEvent('load'), button('Reload').click()]);
  expect(await message.inputValue()).toBe('half a thought');

  await page.unrouteAll();
  await sees(page, 'Nothing here yet');
  await host.kill();
  await sees(page, 'Reconnecting');
  const looked = page.waitForEvent('requestfinished', (request) => request.url() === `${host.url}/`);
  await Promise.all([looked, host.start()]);
  await gone(page.getByText('Reconnecting'));
  expect(await button('Reload').count()).toBe(0);
});

test('a message whose acknowledgement is lost is delivered once, also across a reload', async () => {
  const { host, page, send, timeline, queue, fetchThread } = await openThread();
  await page.route('**/messages', async (route) => {
    await route.fetch();
    await route.abort();
  });
  await send('##once');
  await sees(timeline, 'once-0');
  expect(await page.getByRole('main').getByText('##once').and(page.locator(':not(h1)')).count()).toBe(1);
  await page.unrouteAll({ behavior: 'wait' });
  await page.reload();
  await eventually(() => page.evaluate(() => Object.keys(localStorage).join())).not.toContain('pending');
  await gone(queue);
  expect((await fetchThread()).turns).toHaveLength(1);
  expect(host.model.count('once')).toBe(1);
});

test('two tabs agree, and one answer closes a request in both', async () => {
  const first = await openThread({ run: [use(shell('touch made.txt')), say('Made it.')] });
  await first.message.waitFor();
  const second = appIn(await first.page.context().newPage());
  await second.page.goto(first.page.url());
  await first.send('##run');
  await first.button('Allow once').waitFor();
  await second.button('Allow once').click();
  for (const tab of [first, second]) {
    await sees(tab.timeline, 'Made it.');
    await tab.status('Idle');
    await gone(tab.request);
  }
  await eventually(
    async () => new Set(await Promise.all([first, second].map((tab) => tab.timeline.innerText()))).size,
  ).toBe(1);
});

test('it works when the browser reports itself offline', async () => {
  const { page, send, message, timeline } = await openThread();
  await message.waitFor();
  await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { value: false }));
  await page.reload();
  await message.waitFor();
  await page.evaluate(() => dispatchEvent(new Event('offline')));
  await send('##hello');
  await sees(timeline, 'hello-0');
});
