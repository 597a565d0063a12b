import { expect, test } from 'vitest';
import { withBash } from '../terminal/viewer.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, sees } from './browser.ts';
import { whileHeld } from './held.ts';

async function run(page, command: string) {
  await page.getByRole('button', { name: 'End the shell and its programs' }).waitFor();
  await page.keyboard.type(`${command}\n`);
}

test('the terminal loads on demand, and keeps its screen through a flood, a reload and a daemon restart', async () => {
  const { host, threadId, page, message, button, region } = await openThread({}, withBash);
  const terminal = region('Terminal');
  const isLoaded = () =>
    page.evaluate(() => performance.getEntriesByType('resource').some(({ name }) => /TerminalPanel/.test(name)));
  await message.click();
  expect(await isLoaded()).toBe(false);
  await page.keyboard.press('ControlOrMeta+;');
  await run(page, 'yes | head -c 3000000; ls --color -a; echo "<b>over$((1+1))"');
  await sees(terminal, '<b>over2');
  expect(await isLoaded()).toBe(true);
  await expectAccessible(page);
  await run(page, `echo ${host.url}/icon.sv$(echo g)`);
  const address = terminal.getByText(`${host.url}/icon.svg`).first();
  // The terminal finds a link only under the pointer, and the text itself takes no clicks.
  await address.hover({ force: true });
  await terminal.locator('.xterm-cursor-pointer').waitFor();
  const [opened] = await Promise.all([page.context().waitForEvent('page'), address.click({ force: true })]);
  await opened.waitForURL(`${host.url}/icon.svg`);
  await opened.close();
  await page.keyboard.press('ControlOrMeta+;');
  await gone(terminal);
  await eventually(() => message.evaluate((field) => field === document.activeElement)).toBe(true);

  await button('Terminal').click();
  await sees(terminal, '<b>over2');
  await page.reload();
  await sees(terminal, '<b>over2');
  await host.kill();
  await sees(terminal, 'Reconnecting');
  await host.start();
  await terminal.locator('.xterm').click();
  await run(page, 'exit 4');
  await sees(terminal, 'The shell ended with code 4.');
  await page.reload();
  await sees(terminal, 'No shell is running.');
  await button('Start a shell').click();
  await button('End the shell and its programs').click();
  await gone(terminal);
  expect(await host.client.call('getTerminal', { threadId })).toEqual({ open: false, names: [] });
});

test('keys typed while the terminal opens reach its shell, and none reaches the page', async () => {
  const { page, message, region, fetchThread } = await openThread({}, withBash);
  await message.fill('A draft');
  await whileHeld(page, /TerminalPanel/, async () => {
    await page.keyboard.press('ControlOrMeta+;');
    await page.keyboard.type('echo early$((1+1))x');
    for (const key of ['Backspace', 'Enter']) await page.keyboard.press(key);
  });
  await page.keyboard.type('echo late$((1+2))\n');
  await sees(region('Terminal'), /early2\s*$/);
  await sees(region('Terminal'), 'late3');
  expect([await message.inputValue(), (await fetchThread()).turns]).toEqual(['A draft', []]);
});

test('on a phone it fills the page, scrolls by touch, and has the keys that the keyboard lacks', async () => {
  const { page, button, choose, region } = await openThread({}, { ...withBash, device: PHONE });
  const terminal = region('Terminal');
  await page.emulateMedia({ colorScheme: 'dark' });
  await button('Thread actions').tap();
  await choose('Show the terminal');
  await run(page, 'seq -f row%g. 100; (echo began$((1+1)); exec sleep 600)');
  await sees(terminal, 'began2');
  await button('Ctrl').tap();
  await page.keyboard.type('c');
  await sees(terminal, '^C');
  await run(page, 'echo count$((++n))');
  await sees(terminal, 'count1');
  await button('Up').tap();
  await page.keyboard.press('Enter');
  await sees(terminal, 'count2');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

  const touch = await page.context().newCDPSession(page);
  for (const [at, y] of [150, 250, 350, 450, 550].entries())
    await touch.send('Input.dispatchTouchEvent', {
      type: at ? 'touchMove' : 'touchStart',
      touchPoints: [{ x: 200, y }],
    });
  await sees(terminal, 'row60.');
});
