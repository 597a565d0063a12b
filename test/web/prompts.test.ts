// Recall, saved prompts, copying, quoting and long pastes.
import fs from 'node:fs';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { withPaste } from '../../src/protocol/pastes.ts';
import { say } from '../../src/scripted/steps.ts';
import { type Host, startHost } from '../support/host.ts';
import { askedIn } from '../support/thread.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, sees, signedIn } from './browser.ts';

const shows = (field: Locator, text: string) => eventually(() => field.inputValue()).toBe(text);

async function threadWith(host: Host, ...texts: string[]) {
  const thread = await host.thread();
  for (const [at, text] of texts.entries()) {
    await thread.send(text);
    await thread.ended(at + 1);
  }
  return thread;
}

test('Up and Down go through earlier prompts as in a shell, and lose no text', async () => {
  const host = await startHost();
  const thread = await threadWith(host, '##first', '##second\nline');
  const other = await threadWith(host, '##elsewhere');
  const { page, message, button } = await signedIn(host, thread.id);
  async function press(key: string, text: string) {
    await message.press(key);
    await shows(message, text);
  }
  await message.fill('my draft');
  await press('ArrowUp', '##second\nline');
  await press('ArrowUp', '##first');
  await press('ArrowUp', '##elsewhere');
  await expectAccessible(page);
  await press('ArrowDown', '##first');
  await message.pressSequentially(' edited');
  await page.reload();
  await press('ArrowDown', 'my draft');
  await press('ArrowUp', '##first edited');
  await button('Back to the draft').click();
  await shows(message, 'my draft');
  await press('ArrowUp', '##first edited');
  await press('Enter', 'my draft');
  expect(askedIn((await thread.ended(3)).turns[2])).toBe('##first edited');

  // In a text of several rows, among completions and in an input method, the keys keep their usual job.
  for (const text of ['one\ntwo', 'a long line '.repeat(12)]) {
    await message.fill(text);
    await message.press('ArrowUp');
    expect(await message.evaluate((field) => field.selectionEnd)).toBeLessThan(text.length);
  }
  await message.fill('/c');
  await page.getByRole('option', { name: /^\/compact/ }).waitFor();
  await message.press('ArrowUp');
  expect(await page.getByRole('option').last().getAttribute('aria-selected')).toBe('true');
  await message.fill('');
  const browser = await page.context().newCDPSession(page);
  await browser.send('Input.imeSetComposition', { text: 'ni', selectionStart: 2, selectionEnd: 2 });
  await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'ArrowUp', windowsVirtualKeyCode: 229 });
  await browser.send('Input.insertText', { text: '你' });
  await press('ArrowUp', '##first edited');
  await press('ArrowDown', '你');

  await page.goto(`${host.url}/new`);
  await press('ArrowUp', '##first edited');
  await press('ArrowUp', '##elsewhere');
  await press('ArrowDown', '##first edited');
  await press('ArrowDown', '');
  await other.call('deleteThread');
  await press('ArrowUp', '##first edited');
  await press('ArrowUp', '##second\nline');
});

test('while Chinese is being composed, Enter and Up belong to the input method', async () => {
  const { page, message, send, timeline, fetchThread } = await openThread();
  await send('##first');
  await sees(timeline, 'first-0');
  const browser = await page.context().newCDPSession(page);
  await browser.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 });
  for (const key of ['ArrowUp', 'Enter']) await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key });
  await browser.send('Input.insertText', { text: '你好' });
  // Safari sends the confirming key after the composition has ended.
  await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
  await page.keyboard.type(' ##second\n');
  await sees(timeline, 'second-0');
  expect((await fetchThread()).turns.map(askedIn)).toEqual(['##first', '你好 ##second']);
  await shows(message, '');
});

test("a saved prompt becomes text to read first, and a project's takes no name from the agent or the user", async () => {
  const { host, page, message, send, button, timeline, fetchThread } = await openThread(
    {},
    { config: { prompts: { tidy: '##mine' } } },
  );
  const prompts = { tidy: '##theirs', compact: '##hijack', ship: '##ship\u202e it' };
  fs.writeFileSync(path.join(host.cwd, '.afterturn.json'), JSON.stringify({ prompts }));
  await message.fill('/');
  await page.getByRole('option', { name: /^\/compact.*Project's/ }).waitFor();
  await send('/compact');
  await shows(message, '/compact ');
  await send('/tidy');
  await shows(message, '##mine');
  await message.fill('/tidy');
  await page.getByRole('option', { name: "Project's prompt" }).waitFor();
  await expectAccessible(page);
  await page.getByRole('option', { name: "Project's prompt" }).click();
  await shows(message, '##theirs');
  await message.fill('/ship');
  await page.keyboard.down('Enter');
  await shows(message, '##ship it');
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await send('/ship today');
  await shows(message, '##ship it today');
  expect(await fetchThread()).toMatchObject({ turns: [], queue: [] });
  await message.press('Enter');
  await sees(timeline, 'ship-0');

  const dialog = page.getByRole('dialog');
  const saved = async () => (await host.client.call('getConfig')).values.prompts;
  await button('Save as a prompt').click();
  await dialog.getByLabel('Name').fill('tidy');
  await button('Save').click();
  await sees(dialog, '/tidy exists already');
  await expectAccessible(page);
  await dialog.getByLabel('Name').fill('today');
  await button('Save').click();
  await eventually(saved).toEqual({ tidy: '##mine', today: '##ship it today' });

  await page.goto(`${host.url}/settings/prompts`);
  await button('Edit /today').click();
  await dialog.getByLabel('Name').fill('now');
  await dialog.getByRole('textbox', { name: 'Text' }).fill('changed');
  await button('Save').click();
  await button('Edit /now').waitFor();
  await expectAccessible(page);
  await button('Delete /tidy').click();
  await button('Delete').click();
  await eventually(saved).toEqual({ now: 'changed' });

  await page.goto(`${host.url}/settings/project`);
  await button('Delete /compact').click();
  await button('Delete').click();
  await gone(button('Delete /compact'));
  expect(Object.keys(JSON.parse(fs.readFileSync(path.join(host.cwd, '.afterturn.json'), 'utf8')).prompts)).toEqual([
    'tidy',
    'ship',
  ]);
});

test('a message is copied exactly, and a reply is quoted with the mouse and with the keyboard', async () => {
  const host = await startHost({ go: [say('Read @secret first.\n\nThen test.')] });
  const typed = '##go *as*  it\n\n\twas `typed`';
  const thread = await threadWith(host, typed);
  const { page, message, button, timeline } = await signedIn(host, thread.id);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await button('Copy message').click();
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(typed);

  await message.fill('Hm.');
  await timeline.getByText('Read @secret').click({ clickCount: 3 });
  await button('Quote').waitFor();
  await expectAccessible(page);
  await button('Quote').click();
  await page.keyboard.type('Why?');
  await shows(message, 'Hm.\n\n> Read \\@secret first.\n\nWhy?');

  await message.fill('');
  await timeline.getByText('Then test.').click({ clickCount: 3 });
  await button('Quote').waitFor();
  await page.keyboard.press("Control+'");
  await shows(message, '> Then test.\n\n');
  await message.fill('');
  await page.keyboard.press("Control+'");
  await shows(message, '> Read \\@secret first.\n>\n> Then test.\n\n');
});

test('on a phone, prompts are picked from a list, a draft is saved for the project, and a selection is quoted', async () => {
  const host = await startHost();
  const thread = await threadWith(host, '##go');
  const { page, message, button, timeline } = await signedIn(host, thread.id, PHONE);
  await message.fill('Again:');
  await button('Saved and earlier prompts').tap();
  await page.getByRole('option', { name: '##go' }).waitFor();
  await expectAccessible(page);
  await page.getByRole('option', { name: '##go' }).tap();
  await shows(message, 'Again:\n\n##go');

  await button('Saved and earlier prompts').tap();
  await button('Save the draft as a prompt').tap();
  await page.getByLabel('Name').fill('again');
  await page.getByRole('combobox', { name: 'For' }).selectOption('project');
  await button('Save').tap();
  await sees(page, 'Saved. Type /again');
  expect((await host.client.call('listSavedPrompts', { cwd: host.cwd })).prompts).toEqual([
    { name: 'again', text: 'Again:\n\n##go', scope: 'project' },
  ]);

  await message.fill('');
  await timeline.getByText('go-0').selectText();
  await button('Quote').tap();
  await shows(message, '> go-0\n\n');
});

test('a long paste folds, can be read, removed or put back, survives a reload, and is sent whole', async () => {
  const { page, message, button, timeline, fetchThread } = await openThread();
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const log = Array.from({ length: 300 }, (_, at) => `  line ${at} 日志`).join('\n');
  const chip = button(/^Pasted text ?300 lines/);
  async function paste(text: string) {
    await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await message.press('Control+V');
  }
  await message.focus();
  await paste('##go');
  await paste(log);
  await button('Remove Pasted text').click();
  await paste(log);
  await chip.waitFor();
  await page.reload();
  await shows(message, '##go');
  await chip.click();
  await sees(page.getByRole('dialog'), 'line 299');
  await expectAccessible(page);
  await button('Put back inline').click();
  await shows(message, `##go\n\n${log}`);
  await gone(chip);

  await message.fill('##go');
  await paste(log);
  await message.press('Enter');
  await sees(timeline, 'go-0');
  expect((await fetchThread()).turns.map(askedIn)).toEqual([withPaste('##go', log)]);
  expect(await timeline.textContent()).not.toContain('line 299');
  await chip.click();
  await sees(page.getByRole('dialog'), 'line 299');
  await button('Close').click();

  await page.keyboard.press('Control+F');
  await page.keyboard.type('line 299');
  await page.getByRole('option').first().click();
  await sees(timeline, 'line 299');

  await button('Rewind to before this turn').click();
  await button('Rewind').click();
  await button('Remove Pasted text').waitFor();
  await shows(message, '##go');
});
