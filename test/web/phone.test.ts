import fs from 'node:fs';
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { eventually, expectAccessible, gone, openInbox, openThread, PHONE, sees } from './browser.ts';

const WIDE = `${'unbroken'.repeat(30)}\n\n\`\`\`\n${'wide '.repeat(60)}\n\`\`\`\n\nThe end.`;
const isInReach = (element) => {
  const { x, top, bottom, width } = element.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(x + width / 2, y)));
};

test('on a phone everything fits, is large enough to tap, and stays above the keyboard', async () => {
  const { host, page, message, button, choose, send, status, timeline, sidebar } = await openThread(
    { run: [use(shell(`touch ${'long-'.repeat(30)}`)), say(WIDE)] },
    { device: PHONE },
  );
  const misfits = () =>
    page.evaluate(() =>
      [...document.querySelectorAll('button, input, textarea, .markdown > *')].flatMap((element) => {
        const { width, height, right } = element.getBoundingClientRect();
        // iOS zooms in on a field with smaller text.
        const isSmall = element.matches('input, textarea')
          ? Number.parseFloat(getComputedStyle(element).fontSize) < 16
          : element.matches('button') && Math.min(width, height) < 36;
        return width && (isSmall || right > innerWidth) ? element.outerHTML.slice(0, 200) : [];
      }),
    );
  await message.fill('##run');
  await button('Send').tap();
  await button('Allow once').waitFor();
  expect(await misfits()).toEqual([]);
  await expectAccessible(page);
  await button('Allow once').tap();
  await sees(timeline, 'The end.');
  expect(await misfits()).toEqual([]);

  // What Android does to the page when its keyboard rises.
  await page.setViewportSize({ width: 390, height: 420 });
  const bottomOf = (locator) => locator.evaluate((element) => element.getBoundingClientRect().bottom);
  await eventually(() => bottomOf(button('Send'))).toBeLessThan(420);
  await eventually(
    async () => (await bottomOf(timeline)) - (await bottomOf(timeline.getByText('The end.'))),
  ).toBeGreaterThan(0);

  // Playwright shrinks the screen along with the page.
  await page.evaluate(() => Object.defineProperty(screen, 'height', { value: 800, configurable: true }));
  await message.fill('One line');
  await message.press('Enter');
  expect(await message.inputValue()).toBe('One line\n');

  // iOS keeps the screen upright when it is turned. With a keyboard of its own, a tablet's Enter still sends.
  await page.setViewportSize({ width: 1180, height: 740 });
  await page.evaluate(() =>
    Object.defineProperties(screen, {
      width: { value: 820, configurable: true },
      height: { value: 1180, configurable: true },
    }),
  );
  await send('##tablet');
  await sees(timeline, 'tablet-0');
  await status('Idle');
  await message.fill('Later');

  // What iOS does for its keyboard: the page keeps its height, and less of it is visible.
  await page.setViewportSize(PHONE.viewport);
  await button('Schedule a message').tap();
  await page.getByRole('dialog').waitFor();
  const coverFrom = (height) => {
    Object.defineProperty(visualViewport, 'height', { value: height, configurable: true });
    visualViewport.dispatchEvent(new Event('resize'));
  };
  await page.evaluate(coverFrom, 420);
  await eventually(() => bottomOf(page.getByRole('dialog'))).toBeLessThan(420);
  await page.evaluate(coverFrom, PHONE.viewport.height);
  await button('Cancel').tap();

  await host.client.call('createThread', { cwd: host.cwd, title: 'Another' });
  await button('Show threads').tap();
  await expectAccessible(page);
  await sidebar.getByRole('link', { name: 'Another' }).tap();
  await gone(sidebar);
  await page.getByRole('heading', { name: 'Another' }).waitFor();

  // What is pending is told above the drawer, though that is a modal dialog.
  await button('Show threads').tap();
  await button('Actions for Another').tap();
  await page.getByRole('menu').waitFor();
  await host.kill();
  await choose('Pin thread');
  await page.locator('.toast', { hasText: 'is pending' }).getByRole('button', { name: 'Dismiss' }).tap();
  await sidebar.waitFor();
});

test("a phone's first page lists the threads, those that need the user first, and long names stay readable", async () => {
  const file = `${'long-folder/'.repeat(6)}name.txt`;
  const host = await startHost({ run: [() => use(tool('Write', { file_path: `${host.cwd}/${file}`, content: 'x' }))] });
  const { id } = await host.client.call('createThread', { cwd: host.cwd, title: 'Asks' });
  await host.client.call('sendMessage', { threadId: id, text: '##run' });
  const { page, message, button, request, timeline } = await openInbox(host, PHONE);
  const links = page.locator('main').getByRole('link');
  await sees(page, 'Needs you');
  await host.client.call('createThread', { cwd: host.cwd, title: 'Newer', agent: 'codex' });
  await eventually(() => links.allTextContents()).toEqual(['Asks', 'Newer']);

  const folder = `${host.home}/${'long-name-'.repeat(8)}`;
  fs.mkdirSync(folder);
  await host.client.call('createThread', { cwd: folder });
  await message.tap();
  const { x, width } = await button(/^long-name-/)
    .locator('strong')
    .boundingBox();
  expect([x > 0, x + width < PHONE.viewport.width]).toEqual([true, true]);

  await links.first().tap();
  const showsItsEnd = (element) => {
    const end = new Range();
    end.setStart(element.firstChild, element.textContent.length - 1);
    end.setEnd(element.firstChild, element.textContent.length);
    return end.getBoundingClientRect().right <= element.parentElement.getBoundingClientRect().right + 1;
  };
  for (const place of [request, timeline]) expect(await place.getByText(file).evaluate(showsItsEnd)).toBe(true);
});

test('a long approval, a held queue and tasks leave the composer and the answers in reach', async () => {
  const servers = [1, 2, 3, 4].map((at) => backgroundShell('sleep 600', `Server ${at}`));
  const plays = { go: [use(...servers), say('Halfway ', gate())], ask: [use(shell(`touch ${'long '.repeat(400)}`))] };
  const { host, threadId, page, message, button, timeline, queue } = await openThread(plays, { device: PHONE });
  const thread = await host.follow(threadId);
  await thread.send('##go');
  await sees(timeline, 'Halfway');
  for (const at of [1, 2, 3, 4]) await thread.send(`Waiting message ${at}`);
  await button('Stop').tap();
  await sees(queue, '4 messages paused');
  await thread.send('##ask');
  await button('Allow once').waitFor();
  // The least is what a keyboard leaves.
  for (const height of [800, 560, 420]) {
    await page.setViewportSize({ width: 390, height });
    for (const draft of ['One line', 'A line\n'.repeat(20)]) {
      await message.fill(draft);
      for (const control of [message, button('Stop'), button('Deny'), button('Allow once')])
        await eventually(() => control.evaluate(isInReach)).toBe(true);
    }
  }
});

test('however little room there is, Allow is never in view without the command', async () => {
  const description = 'A long description of what this is for. '.repeat(8);
  const plays = { ask: [use(tool('Bash', { command: 'touch the-file', description }))] };
  const { page, message, button, request } = await openThread(plays, { device: PHONE });
  await message.fill('##ask');
  await button('Send').tap();
  await button('Allow once').waitFor();
  for (const [width, height] of [
    [740, 340],
    [390, 420],
    [390, 340],
  ]) {
    await page.setViewportSize({ width, height });
    for (const part of [request.locator('pre'), button('Allow once')])
      await eventually(() => part.evaluate(isInReach)).toBe(true);
  }
});

test('the app can be installed', async () => {
  const { page, message } = await openThread({}, { device: PHONE });
  await message.waitFor();
  const { errors, data } = await (await page.context().newCDPSession(page)).send('Page.getAppManifest');
  const { display, icons } = JSON.parse(data);
  expect([errors, display]).toEqual([[], 'standalone']);
  const sizeOf = async (src) => {
    const { width, height } = await createImageBitmap(await (await fetch(src)).blob());
    return `${width}x${height}`;
  };
  expect(await Promise.all(icons.map(({ src }) => page.evaluate(sizeOf, src)))).toEqual(['192x192', '512x512']);
});
