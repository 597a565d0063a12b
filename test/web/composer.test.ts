import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { eventually, expectAccessible, openThread, PICTURE, sees, signedIn } from './browser.ts';

test('the Enter that confirms an input-method candidate does not send, and the next one does', async () => {
  const { page, message, timeline, fetchThread } = await openThread();
  await message.focus();
  const browser = await page.context().newCDPSession(page);
  await browser.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await browser.send('Input.insertText', { text: '日本' });
  // Safari's order: the composition has ended before the key comes.
  await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  expect(await message.inputValue()).toBe('日本');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.type('two');
  await page.keyboard.press('Enter');
  await sees(timeline, 'other-0');
  expect((await fetchThread()).turns.map(({ items }) => items[0].text)).toEqual(['日本\ntwo']);
});

test('typing warms the agent, and completes files and slash commands', async () => {
  const { host, page, message } = await openThread();
  await message.pressSequentially('see @READ');
  await page.getByRole('option', { name: 'README.md' }).waitFor();
  await eventually(async () => (await host.client.call('status')).liveAgents).toBe(1);
  await expectAccessible(page);
  await message.press('Enter');
  expect(await message.inputValue()).toBe('see @README.md ');

  await message.fill('/compa');
  await page.getByRole('option', { name: /^\/compact/ }).waitFor();
  await message.press('Tab');
  expect(await message.inputValue()).toBe('/compact ');
  expect(host.model.requests).toEqual([]);
});

test("typing a new thread's first message starts the agent that then answers it", async () => {
  const { host, page, message, timeline } = await openThread();
  // The one that only lists the models runs with hooks off.
  const agents = () => host.processes().filter(({ command }) => /claude --output(?!.*disableAllHooks)/.test(command));
  await message.waitFor();
  await page.goto(`${host.url}/new`);
  await page.locator('.folder-choice').getByText('project', { exact: true }).waitFor();
  await message.fill('##go');
  await eventually(agents).toHaveLength(1);
  const [warmed] = agents();
  expect((await host.client.call('listThreads', {})).threads).toHaveLength(1);
  await message.press('Enter');
  await sees(timeline, 'go-0');
  expect(agents()).toEqual([warmed]);
});

test("the first page shows the config's model and mode, and either can be put back to the agent's own", async () => {
  const host = await startHost({}, { config: { agents: { claude: { model: 'sonnet', mode: 'acceptEdits' } } } });
  await host.thread();
  const { page, send, button, choose, timeline } = await signedIn(host);
  await button(/^Model: sonnet/i).waitFor();
  await button(/^Permissions: Accept edits/i).click();
  await choose("Agent's default");
  await page.locator('.folder-choice').getByText('project', { exact: true }).waitFor();
  await send('##go');
  await sees(timeline, 'go-0');
  expect((await host.client.call('listThreads', {})).threads[0].settings).toEqual({ model: 'sonnet' });
});

test('a browser that is new to a thread names its model and mode as the agent does', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##go');
  await thread.ended(1);
  const { button } = await signedIn(host, thread.id);
  await button('Model: Opus').waitFor();
  await button('Permissions: Ask first').waitFor();
});

test('a pasted picture and a dropped file survive a reload and reach the agent; an SVG is only ever saved', async () => {
  const { host, page, message, send, timeline, button } = await openThread();
  await message.evaluate(
    (field, bytes) => {
      const carrying = (file) => {
        const data = new DataTransfer();
        data.items.add(file);
        return data;
      };
      const clipboardData = carrying(new File([new Uint8Array(bytes)], 'shot.png', { type: 'image/png' }));
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      const dataTransfer = carrying(new File(['<svg onload="alert(1)"/>'], 'logo.svg', { type: 'image/svg+xml' }));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    },
    [...PICTURE],
  );
  await button('Remove shot.png').waitFor();
  await button('Remove logo.svg').waitFor();
  await page.reload();
  await send('##look');
  expect(JSON.stringify((await host.model.requested('look')).body)).toContain('"media_type":"image/png"');
  await eventually(() => timeline.locator('.thumbnail img').evaluate((image) => image.naturalWidth)).toBe(192);
  const [download] = await Promise.all([page.waitForEvent('download'), button('logo.svg').click()]);
  expect(download.suggestedFilename()).toBe('logo.svg');
});

test('the chosen model and effort are used, and the meter shows context and cost', async () => {
  const { host, page, send, button, choose, fetchThread } = await openThread();
  const { models } = await host.client.call('getCatalog', { agent: 'claude' });
  const model = models.findLast(({ efforts }) => efforts.includes('low'));
  await button(/^Model/).click();
  await page.getByRole('menuitemradio', { name: `${model.label} ${model.description}` }).click();
  await button(/^Effort/).click();
  await expectAccessible(page);
  await choose('Low');
  await eventually(async () => (await fetchThread()).settings).toEqual({ model: model.id, effort: 'low' });
  await send('##hello');
  expect(JSON.stringify((await host.model.requested('hello')).body)).toContain('"effort":"low"');
  await button(/^Context and cost.*%.*\$/).click();
  await sees(page, /^Context: .* of .* tokens$/);
});
