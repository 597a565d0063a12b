// Two threads side by side, resizing, going back to a thread, and the line above the composer.
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { withBash } from '../terminal/viewer.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, sees, sidesOf, signedIn } from './browser.ts';
import { whileHeld } from './held.ts';

const paragraphs = (label, count) => Array.from({ length: count }, (_, at) => `${label} ${at}.\n\n`);
const pathOf = (page) => new URL(page.url()).pathname;
const named = async (host, title) => (await host.client.call('createThread', { cwd: host.cwd, title })).id;

test('two threads stand side by side, and each action goes to the right one', async () => {
  const host = await startHost({ ask: [use(shell('touch made'))] });
  const [one, two, three] = [await named(host, 'One'), await named(host, 'Two'), await named(host, 'Three')];
  const { page, button, choose, sidebar, message } = await signedIn(host, one);
  const [left, right] = sidesOf(page);
  await message.waitFor();
  await sidebar.getByRole('link', { name: /^Two/ }).click({ button: 'right' });
  await choose('Open side by side');
  await right.message.waitFor();
  expect(pathOf(page)).toBe(`/threads/${one}/beside/${two}`);

  await left.send('##ask');
  await left.request.waitFor();
  await right.send('##ask');
  await right.request.waitFor();
  await expectAccessible(page);
  await page.keyboard.press('Control+Shift+Enter');
  await sees(right.timeline, 'ask-1');
  expect((await host.client.call('getThread', { threadId: one })).status).toBe('waiting');
  await left.button('Deny').click();
  await gone(left.request);
  await page.keyboard.type('on the left');
  await page.keyboard.press('Control+\\');
  await page.keyboard.type('on the right');
  await page.keyboard.press('Control+Shift+E');
  await right.region('Turns and tasks').waitFor();
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+;');
  await right.region('Terminal').waitFor();
  expect(await left.region('Terminal').count()).toBe(0);
  await left.timeline.evaluate((box) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(['text'], 'dropped.txt'));
    box.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  });
  await left.button('Remove dropped.txt').waitFor();

  await page.reload();
  expect([await left.message.inputValue(), await right.message.inputValue()]).toEqual(['on the left', 'on the right']);
  expect(await right.button('Remove dropped.txt').count()).toBe(0);
  await right.message.click();
  await sidebar.getByRole('link', { name: /^Three/ }).click();
  await eventually(() => pathOf(page)).toBe(`/threads/${one}/beside/${three}`);
  await page.goBack();
  await sees(right.timeline, 'ask-1');

  // A narrow screen shows one thread, and the other one is not seen.
  await left.message.click();
  await page.setViewportSize({ width: 800, height: 860 });
  await eventually(() => message.count()).toBe(1);
  await host.client.call('sendMessage', { threadId: two, text: '##later' });
  await sidebar.getByRole('link', { name: /^Two Unread/ }).waitFor();
  await page.setViewportSize({ width: 1360, height: 860 });
  await gone(sidebar.getByRole('link', { name: /^Two Unread/ }));

  await left.button('Close this side').click();
  await eventually(() => pathOf(page)).toBe(`/threads/${two}`);
  await button('Go to…').click();
  await page.getByRole('option', { name: /^Open side by side with/ }).click();
  await page
    .getByRole('dialog', { name: 'Open side by side' })
    .getByRole('option', { name: /^Three/ })
    .click();
  await right.button('Thread actions').click();
  await choose('Archive thread');
  await eventually(() => pathOf(page)).toBe(`/threads/${two}`);
});

test('threads of two machines stand side by side, each with its own machine', async () => {
  const [near, far] = [await startHost(), await startHost({}, { config: { prompts: { own: '##yonder' } } })];
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const [here, there] = [await named(near, 'Here'), await named(far, 'There')];
  await eventually(async () => (await near.client.call('listThreads')).threads).toHaveLength(2);
  const { page, message } = await signedIn(near, here);
  await message.waitFor();
  await page.goto(`${near.url}/threads/${here}/beside/${there}`);
  const [left, right] = sidesOf(page);
  // A folder is written from `~` only with the home folder of its own machine.
  for (const side of [left, right]) await sees(side.page, 'starts in ~');
  // After a reload the left side is active, and the right one must still get its own machine's prompts.
  await right.message.fill('/own');
  await page.reload();
  await sees(right.page, 'starts in ~');
  await right.button('Send').click();
  await eventually(() => right.message.inputValue()).toBe('##yonder');
  await right.message.press('Enter');
  await left.send('##nearby');
  await sees(right.timeline, 'yonder-0');
  await sees(left.timeline, 'nearby-0');
  expect([near.model.count('yonder'), far.model.count('nearby')]).toEqual([0, 0]);
});

test('each side keeps its own answer to a question, and the keys typed ahead for its terminal', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which?', header: 'Colour', options, multiSelect: false }];
  const host = await startHost({ ask: [use(tool('AskUserQuestion', { questions }))] }, withBash);
  const [one, two] = [await named(host, 'One'), await named(host, 'Two')];
  const { page } = await signedIn(host, one, { viewport: { width: 1360, height: 1100 }, serviceWorkers: 'block' });
  await page.goto(`${host.url}/threads/${one}/beside/${two}`);
  const [left, right] = sidesOf(page);
  for (const side of [left, right]) await side.send('##ask');
  await left.request.getByRole('radio', { name: 'Red' }).click();
  await right.request.getByRole('radio', { name: 'Blue' }).click();
  expect(await page.locator('label:has(:checked)').allInnerTexts()).toEqual([
    expect.stringContaining('Red'),
    expect.stringContaining('Blue'),
  ]);

  await whileHeld(page, new RegExp(`${two}/terminal$`), async () => {
    await whileHeld(page, new RegExp(`${one}/terminal$`), async () => {
      for (const side of [left, right]) {
        await side.message.click();
        await page.keyboard.press('Control+;');
      }
      await page.keyboard.type('echo ahead$((1+1))\n');
    });
    await left.button('End the shell and its programs').waitFor();
  });
  await sees(right.region('Terminal'), 'ahead2');
  expect(await left.region('Terminal').innerText()).not.toContain('ahead');
});

test("the composer shows its mode's whole name at every width of a side", async () => {
  const host = await startHost({ work: [say('Working', gate())] });
  const [one, two] = [(await host.thread({ mode: 'acceptEdits' })).id, await named(host, 'Two')];
  const { page } = await signedIn(host, one);
  await page.goto(`${host.url}/threads/${one}/beside/${two}`);
  const [left] = sidesOf(page);
  await left.send('##work');
  await sees(left.timeline, 'Working');
  await left.page.locator('.setting-effort').waitFor();
  const hiddenPx = (box) => box.scrollWidth - box.clientWidth;
  for (const text of ['', 'More']) {
    await left.message.fill(text);
    for (let width = 1100; width <= 1900; width += 40) {
      await page.setViewportSize({ width, height: 860 });
      for (const part of ['.composer-settings', '.setting-mode .truncate'])
        expect(await left.page.locator(part).evaluate(hiddenPx), `${part} at ${width} with "${text}"`).toBe(0);
    }
  }
});

test('panes are resized by pointer and by keyboard, within limits, and remember it', async () => {
  const { host, threadId, page, button, region, sidebar } = await openThread();
  const handle = (name) => page.getByRole('separator', { name: `Resize the ${name}` });
  const size = async (pane, side = 'width') => Math.round((await pane.boundingBox())[side]);
  async function drag(name, right, down) {
    const { x, y, width, height } = await handle(name).boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 3 });
    await page.mouse.up();
  }
  const [pane, terminal] = [region('Turns and tasks'), region('Terminal')];
  await button('Terminal').click();
  await button('Turns and tasks').click();
  const sizes = async () => [await size(sidebar), await size(pane), await size(terminal, 'height')];
  const before = await sizes();
  await drag('sidebar', 60, 0);
  await drag('terminal', 0, -100);
  await handle('side pane').press('ArrowLeft');
  const after = [before[0] + 60, before[1] + 24, before[2] + 100];
  await eventually(sizes).toEqual(after);
  await expectAccessible(page);
  await page.reload();
  await button('Turns and tasks').click();
  await eventually(sizes).toEqual(after);

  await handle('side pane').press('End');
  expect(await size(page.locator('.page'))).toBe(340);
  await handle('side pane').press('Enter');
  await handle('sidebar').dblclick();
  await eventually(sizes).toEqual([before[0], before[1], after[2]]);

  await page.goto(`${host.url}/threads/${threadId}/beside/${await named(host, 'Two')}`);
  const [left] = sidesOf(page);
  const half = await size(left.page);
  await drag('two threads', -100, 0);
  await page.reload();
  await eventually(() => size(left.page)).toBe(half - 100);
});

test('a thread that was open before comes back in the next frame, where it was left, and is then resynced', async () => {
  const { host, threadId, page, send, timeline, sidebar, status } = await openThread({
    long: [say(paragraphs('Line', 400))],
  });
  await named(host, 'Other');
  await send('##long');
  await sees(timeline, 'Line 399.');
  await status('Idle');
  await timeline.evaluate((box) => box.scrollTo(0, box.scrollHeight / 2));
  const reading = timeline.getByText('Line 200.');
  await reading.scrollIntoViewIfNeeded();
  await page.getByRole('button', { name: 'Go to the latest' }).waitFor();
  const topOf = () => reading.evaluate((line) => Math.round(line.getBoundingClientRect().top));
  const top = await topOf();
  await sidebar.getByRole('link', { name: /^Other/ }).click();
  await sees(page, 'Nothing here yet');
  await host.client.call('sendMessage', { threadId, text: '##more' });
  await sidebar.getByRole('link', { name: /Unread/ }).waitFor();

  const painted = await page.evaluate(async (path) => {
    document.querySelector<HTMLElement>(`nav a[href="${path}"]`).click();
    await new Promise(requestAnimationFrame);
    return document.querySelector('main').textContent;
  }, `/threads/${threadId}`);
  expect(painted).toContain('Line 200.');
  await gone(sidebar.getByRole('link', { name: /Unread/ }));
  expect(await topOf()).toBe(top);
  await page.getByRole('button', { name: 'Go to the latest' }).click();
  await sees(timeline, 'more-0');
});

test('on a phone, the details are one line, and only what needs the user has a row', async () => {
  const held = gate();
  const { host, threadId, page, send, button, region, tasks, status } = await openThread(
    { start: [use(backgroundShell('until [ -e go ]; do sleep 0.1; done', 'Build')), say('Started.', held)] },
    {
      device: PHONE,
      config: { agents: { claude: { args: ['--allowedTools', 'Bash'] } }, unattended: { maxTurns: 1 } },
    },
  );
  await send('##start');
  await button('Hide details').tap();
  held.open();
  await status('Background');
  await host.client.call('createSchedule', { threadId, text: 'Later', at: Date.now() + 3_600_000 });
  await host.client.call('createTrigger', { threadId, until: 'true', text: '##first' });
  const line = button(/^Details:.*1 of 1 turns.*1 task running.*1 scheduled/);
  await page.reload();
  await line.waitFor();
  expect((await page.locator('.dock-notes').boundingBox()).height).toBeLessThan(50);
  await expectAccessible(page);

  await host.client.call('createTrigger', { threadId, until: 'true', text: '##second' });
  await button('Go on').waitFor();
  expect([await tasks.count(), await region('Schedules').count()]).toEqual([0, 0]);
  await button(/^Details:/).tap();
  await sees(tasks, '1 task running');
  await sees(region('Schedules'), 'Later');
});
