import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { seed } from '../support/seed.ts';
import { eventually, expectAccessible, gone, openThread, sees, signedIn } from './browser.ts';

function addHook(folder: string) {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  fs.mkdirSync(path.join(folder, '.claude'));
  fs.writeFileSync(path.join(folder, '.claude/settings.json'), JSON.stringify({ hooks }));
}

test('a first run shows which agents are ready, asks for a folder and its trust, and loses no text', async () => {
  const host = await startHost(
    {},
    { config: { agents: { absent: { adapter: 'claude', command: '/no/such/claude' } } } },
  );
  addHook(host.cwd);
  const { page, send, button, region, timeline, sidebar } = await signedIn(host);
  const agent = (name) =>
    region('Agents')
      .getByRole('group')
      .filter({ has: page.getByText(name, { exact: true }) });
  await sees(agent('Claude'), 'Ready');
  await button(/^\d+ others? not installed$/).click();
  await agent('Claude (absent)').getByText('Not installed').click();
  await sees(agent('Claude (absent)'), '/no/such/claude');
  expect(await region('Agents').innerText()).not.toMatch(/demo/i);
  await expectAccessible(page);

  await send('Say hello ##hello');
  await page.getByRole('option', { name: 'project' }).click();
  await page.getByRole('option', { name: 'Use project' }).waitFor();
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await sees(page.getByRole('dialog', { name: 'Trust project?' }), '.claude/settings.json');
  await expectAccessible(page);
  // With no other key between, a second Enter this soon could count as a double press.
  await page.keyboard.press('Shift');
  await page.keyboard.press('Enter');
  await sees(page, 'Not sent');
  expect((await host.client.call('getTrust', { cwd: host.cwd })).trusted).toBe(false);

  await button('Try again').click();
  await button('Trust folder').click();
  await sees(timeline, 'hello-0');
  await sidebar.getByRole('link', { name: /Say hello/ }).waitFor();
});

test('a folder that has gained a hook asks for trust without interrupting the typing', async () => {
  const { host, page, message, button, timeline } = await openThread();
  addHook(host.cwd);
  await message.pressSequentially('##he');
  await sees(page, 'This folder needs your trust');
  await page.keyboard.type('llo\n');
  await sees(page.getByRole('dialog'), '"command": "true"');
  const settings = path.join(host.cwd, '.claude/settings.json');
  await button('Trust folder').click();
  await sees(timeline, 'hello-0');
  fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replace('true', 'echo second'));
  await message.fill('##again');
  await message.press('Enter');
  await sees(page.getByRole('dialog').getByRole('deletion'), '"command": "true"');
  // The answer is for what was shown, so a change meanwhile is asked about by itself.
  fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replace('second', 'third'));
  await button('Trust folder').click();
  await sees(page.getByRole('dialog').getByRole('insertion'), 'echo third');
  await button('Trust folder').click();
  await sees(timeline, 'again-0');
});

test('the demo runs in one click, and is labelled as scripted', async () => {
  const { page, button, timeline, sidebar } = await signedIn(await startHost());
  await button('Run the demo').click();
  await sees(sidebar, /Scripted/);
  await button('Allow once').click();
  await sees(timeline, "the receipt shows each guest's own");
  await expectAccessible(page);
});

test('threads that need the user come first, are unread until opened, and keep their own drafts', async () => {
  const host = await startHost({ run: [use(shell('touch made.txt'))] });
  const asking = await host.client.call('createThread', { cwd: host.cwd, title: 'Asking' });
  await host.client.call('sendMessage', { threadId: asking.id, text: '##run' });
  await host.model.requested('run');
  const quiet = await host.client.call('createThread', { cwd: host.cwd, title: 'Quiet' });
  const { page, message, sidebar, button } = await signedIn(host, quiet.id);
  await sidebar.getByRole('link', { name: /^Asking Unread Needs you/ }).waitFor();
  expect(await sidebar.getByRole('heading').allInnerTexts()).toEqual(['Needs you', 'project']);
  await eventually(() => page.title()).toBe('(1) Quiet · Afterturn');

  await message.fill('for the quiet one');
  await page.keyboard.press('Alt+Shift+ArrowDown');
  await button('Allow once').waitFor();
  await sidebar.getByRole('link', { name: /^Asking Needs you/ }).waitFor();
  expect(await message.inputValue()).toBe('');
  await page.keyboard.press('Alt+ArrowDown');
  await eventually(() => message.inputValue()).toBe('for the quiet one');
  await button('New thread').click();
  await sees(page, 'What shall we work on?');
  await page.keyboard.press('Alt+ArrowUp');
  await eventually(() => message.inputValue()).toBe('for the quiet one');
});

test('a thread is renamed, pinned, archived, restored and deleted', async () => {
  const { host, page, sidebar, button, choose, threadId } = await openThread();
  const act = async (name) => {
    await button('Thread actions').click();
    await choose(name);
  };
  await act('Rename thread');
  await page.getByRole('textbox', { name: 'Title' }).waitFor();
  await page.keyboard.type('<b>New</b> name\n');
  const link = sidebar.getByRole('link', { name: '<b>New</b> name' });
  await link.click({ button: 'right' });
  await choose('Pin thread');
  await sees(sidebar, 'Pinned');
  await act('Archive thread');
  await gone(link);
  await button('Archived').click();
  await page.getByRole('option', { name: 'name' }).click();
  await button('Restore').click();
  await link.waitFor();
  await act('Delete thread');
  await button('Delete').click();
  await gone(link);
  // A link that was cut short gets no socket.
  for (const id of [threadId, threadId.slice(0, 20)]) {
    await page.goto(`${host.url}/threads/${id}`);
    await sees(page, 'There is no such thread');
  }
});

test('a menu is worked by keyboard, and gives the focus back', async () => {
  const { page, button, sidebar } = await openThread();
  await button('Thread actions').press('Enter');
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  await eventually(() => page.getByRole('menu').evaluate((menu) => menu.contains(document.activeElement))).toBe(true);
  await page.keyboard.type('pin');
  await eventually(focused).toBe('Pin thread');
  await page.keyboard.press('Enter');
  await sees(sidebar, 'Pinned');
  await eventually(focused).toBe('Thread actions');

  await button('Thread actions').click();
  await page.getByRole('menu').waitFor();
  const { x, y } = await button('Thread actions').boundingBox();
  await page.mouse.click(x + 5, y + 5);
  await gone(page.getByRole('menu'));
});

test('the palette runs commands, and finds a thread far beyond the first page', async () => {
  const host = await startHost({}, { start: false });
  const oldest = seed(host, ({ thread }) => {
    const first = thread('The needle');
    for (let count = 0; count < 700; count++) thread(`Hay ${count}`);
    return first;
  });
  await host.start();
  const { page, sidebar, button } = await signedIn(host);
  await button(/^Show \d+ more$/).click();
  expect(await sidebar.getByRole('link').count()).toBeLessThan(40);
  await page.keyboard.press('ControlOrMeta+k');
  await expectAccessible(page);
  await page.keyboard.type('dark\n');
  await eventually(() => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe('dark');
  await page.keyboard.press('ControlOrMeta+k');
  await page.keyboard.type('needle');
  await page.getByRole('option', { name: 'The needle' }).waitFor();
  await page.keyboard.press('Enter');
  await page.waitForURL(`**/threads/${oldest}`);
});
