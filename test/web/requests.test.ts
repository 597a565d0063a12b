import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { shell, tool, use } from '../../src/scripted/steps.ts';
import { withShop } from '../support/shop.ts';
import { eventually, expectAccessible, gone, openThread, sees } from './browser.ts';

const toldTo = async (host, play) => JSON.stringify((await host.model.requested(play, 2)).results);

test('an edit is shown as a diff before it is allowed, and inline afterwards', async () => {
  let file = '';
  const { host, page, send, request, timeline, button } = await openThread({
    edit: [
      () => use(tool('Read', { file_path: file })),
      () => use(tool('Edit', { file_path: file, old_string: 'Sample', new_string: 'Example' })),
    ],
  });
  file = path.join(host.cwd, 'README.md');
  await send('##edit');
  await eventually(() => request.locator('del, ins').allInnerTexts()).toEqual(['# Sample', '# Example']);
  await expectAccessible(page);
  await button('Allow once').click();
  await eventually(() => timeline.locator('del, ins').allInnerTexts()).toEqual(['# Sample', '# Example']);
  expect(fs.readFileSync(file, 'utf8')).toBe('# Example\n');
});

test('typing never answers a request; a denial carries its reason; hidden characters are spelled out', async () => {
  const { host, page, send, message, request, fetchThread } = await openThread({
    run: [use(shell('touch a\u202etxt.sh'))],
  });
  await send('##run');
  await sees(request, 'touch a\\u202etxt.sh');
  await page.keyboard.type('yes 1 a');
  expect(await message.inputValue()).toBe('yes 1 a');
  expect((await fetchThread()).requests).toHaveLength(1);
  await request.getByRole('textbox', { name: 'Deny with a reason' }).fill('Use another name');
  await page.keyboard.press('Enter');
  await gone(request);
  expect(await toldTo(host, 'run')).toContain('Use another name');
  expect(await message.inputValue()).toBe('yes 1 a');
  expect(fs.readdirSync(host.cwd).sort()).toEqual(['.git', 'README.md']);
});

test('questions are answered by keyboard alone, and a form comes filled in with its defaults', async () => {
  const options = (...labels) => labels.map((label) => ({ label, description: `About ${label}` }));
  const questions = [
    { question: 'Which store?', header: 'Store', multiSelect: false, options: options('SQLite', 'Postgres') },
    { question: 'Which checks?', header: 'Checks', multiSelect: true, options: options('Lint', 'Types', 'Tests') },
  ];
  const plays = { ask: [use(tool('AskUserQuestion', { questions }))], form: [use(tool('mcp__shop__order'))] };
  const { host, page, send, message, request, button } = await openThread(plays, { setUp: withShop });
  await send('##ask');
  await sees(request, 'has 2 questions');
  await expectAccessible(page);
  for (const key of ['ControlOrMeta+j', '2', 'Tab', 'Tab', '1', '3', 'Enter']) await page.keyboard.press(key);
  const told = await toldTo(host, 'ask');
  expect(told).toMatch(/Postgres.*Lint.*Tests/);
  expect(told).not.toMatch(/SQLite|Types/);
  expect(await message.inputValue()).toBe('');

  await send('##form');
  await sees(request, 'shop: How do you take it?');
  await sees(request, 'cups (a whole number, at least 1)');
  expect(await request.getByRole('textbox').inputValue()).toBe('3');
  await button('Answer').click();
  expect((await host.model.requested('form', 2)).results[0].text).toContain('{"cups":3,"milk":false}');
});

test('what is typed in a request survives a reload and another thread, and goes to the draft if the request closes', async () => {
  const options = ['Yes', 'No'].map((label) => ({ label, description: '' }));
  const questions = ['First', 'Second', 'Third'].map((header) => ({
    question: `${header}?`,
    header,
    multiSelect: false,
    options,
  }));
  const plays = { ask: [use(tool('AskUserQuestion', { questions }))], run: [use(shell('touch a'))] };
  const device = { viewport: { width: 1366, height: 650 } };
  const { host, page, send, message, request, sidebar, timeline, button, status } = await openThread(plays, { device });
  await host.client.call('createThread', { cwd: host.cwd, title: 'Another' });
  const field = (name: string) => request.getByRole('group', { name }).getByRole('textbox');
  await send('##ask');
  await sees(request, 'has 3 questions');
  for (const key of ['ControlOrMeta+j', '2', 'Enter', 'Enter', 'Tab']) await page.keyboard.press(key);
  await page.keyboard.type('My own words');
  await page.reload();
  await sidebar.getByRole('link', { name: 'Another' }).click();
  await gone(request);
  await page.goBack();
  expect(await field('Third?').inputValue()).toBe('My own words');

  expect((await timeline.boundingBox()).height).toBeGreaterThan(120);
  await button('Fold the request').click();
  expect((await timeline.boundingBox()).height).toBeGreaterThan(380);
  await page.keyboard.press('ControlOrMeta+Shift+X');
  await field('Third?').press('Enter');
  for (const key of ['1', 'Enter', 'Enter']) await page.keyboard.press(key);
  expect(await toldTo(host, 'ask')).toMatch(/First.*No.*Second.*Yes.*Third.*My own words/);
  await status('Idle');
  expect(await message.inputValue()).toBe('');

  await send('##run');
  const reason = request.getByRole('textbox', { name: 'Deny with a reason' });
  await reason.fill('Not that name');
  await page.reload();
  expect(await reason.inputValue()).toBe('Not that name');
  await button('Stop').click();
  await eventually(() => message.inputValue()).toBe('Not that name');
});

test('a plan is approved, and the thread goes on in the mode that was shown', async () => {
  const { page, send, request, timeline, button, choose, fetchThread } = await openThread({
    plan: [
      ({ text }) =>
        use(tool('Write', { file_path: text.match(/\/\S+\/plans\/\S+\.md/)[0], content: '## Steps\n\n1. Measure' })),
      use(tool('ExitPlanMode')),
    ],
  });
  await button(/^Permissions/).click();
  await choose(/^Plan/);
  await button('Permissions: Plan').waitFor();
  await send('##plan');
  await request.getByRole('heading', { name: 'Steps' }).waitFor();
  await expectAccessible(page);
  const { modes } = (await fetchThread()).requests[0];
  await button(/^Permissions after approval/).click();
  await choose(new RegExp(`^${modes[1].label}`));
  await button('Approve plan').click();
  await sees(timeline, 'plan-2');
  await button(`Permissions: ${modes[1].label}`).waitFor();
});
