import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { seed, textItem } from '../support/seed.ts';
import { write } from '../workspace/repos.ts';
import { eventually, gone, openThread, signedIn } from './browser.ts';
import { whileHeld } from './held.ts';

test('"Use this folder" takes the highlighted folder, also before the list has caught up with the typing', async () => {
  const host = await startHost();
  for (const name of ['shop/a', 'shop/b', 'zoo']) fs.mkdirSync(`${host.home}/${name}`, { recursive: true });
  const { page, button } = await signedIn(host);
  const field = page.getByRole('combobox', { name: 'Choose a folder' });
  const chosen = page.locator('.folder-choice strong');
  await chosen.click();
  await field.fill('sho');
  await page.getByRole('option', { name: 'shop', selected: true }).waitFor();
  await button('Use this folder').click();
  await eventually(() => chosen.innerText()).toBe('shop');

  await chosen.click();
  await page.getByRole('option', { name: 'shop' }).waitFor();
  await whileHeld(page, /api\/folders/, async () => {
    await field.fill('zo');
    await button('Use this folder').click();
  });
  await eventually(() => chosen.innerText()).toBe('zoo');

  await chosen.click();
  await field.fill('~/shop/');
  await page.getByRole('option', { name: 'b', exact: true }).hover();
  await button('Use this folder').click();
  await eventually(() => chosen.innerText()).toBe('shop');
});

test('Enter right after typing opens what was typed: a new search, and an archived thread in the palette', async () => {
  const host = await startHost({}, { start: false });
  const ids = seed(host, ({ thread, turn }) =>
    ['heron', 'otter', 'dodo'].map((animal) => {
      const id = thread(`About the ${animal}`);
      turn(id, 'Go', [textItem(`I saw a grey-${animal}.`)]);
      return id;
    }),
  );
  await host.start();
  await host.client.call('updateThread', { threadId: ids[2], archived: true });
  const { page, button } = await signedIn(host);
  const opened = (animal: string) => page.getByRole('heading', { name: `About the ${animal}` }).waitFor();
  const enter = async (text: string) => {
    await page.getByRole('combobox').fill(text);
    await page.keyboard.press('Enter');
  };
  await button('Search').click();
  await enter('grey-heron');
  await opened('heron');
  await button('Search').click();
  await page.getByRole('option').waitFor();
  await whileHeld(page, /api\/search/, () => enter('grey-otter'));
  await opened('otter');

  await page.keyboard.press('ControlOrMeta+k');
  await whileHeld(page, /archived=/, () => enter('dodo'));
  await opened('dodo');
});

test('Enter completes the file that was typed, and sends when there is none', async () => {
  const { host, page, message, timeline } = await openThread();
  write(host.cwd, { 'alpha.txt': '', 'apple.txt': '' });
  await message.fill('Read @alp');
  await page.getByRole('option', { name: 'alpha.txt', selected: true }).waitFor();
  const enter = (text: string) =>
    whileHeld(page, /api\/files/, async () => {
      await message.fill(text);
      await message.press('Enter');
    });
  await enter('Read @apple');
  await eventually(() => message.inputValue()).toBe('Read @apple.txt ');
  await gone(page.getByRole('option'));
  await enter('Ask @zzz');
  await timeline.getByText('Ask @zzz').waitFor();
  expect(await message.inputValue()).toBe('');
});
