import { expect, test } from 'vitest';
import { fail, gate, say } from '../../src/scripted/steps.ts';
import { git, inRepository, read, write } from '../workspace/repos.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, sees } from './browser.ts';

const code = (first: string, last: string) =>
  [first, ...Array.from({ length: 10 }, (_, at) => `// line ${at}`), last, ''].join('\n');
const BEFORE = code("const greeting = 'Hi there';", 'const size = 1;');
const AFTER = code("const greeting = 'Hello there';", 'const size = 2;');
const CONFLICT = '<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n';

test('on a phone, hunks are discarded and undone, files are viewed, and conflicts show', async () => {
  const files = { 'a.ts': BEFORE, 'b.txt': 'indented\n', 'c.txt': 'base\n' };
  const { host, page, button, region } = await openThread({}, { ...inRepository(files), device: PHONE });
  write(host.cwd, { 'a.ts': AFTER, 'b.txt': '  indented\n', 'c.txt': CONFLICT });
  await button('Changes').click();
  const card = (name: string) => region('Changes').getByRole('article', { name });
  await eventually(() => card('a.ts').locator('ins mark').allTextContents()).toEqual(['Hello', '2']);
  await sees(card('c.txt'), 'Conflict');
  await eventually(() => card('c.txt').locator('[data-conflict=marker]').count()).toBe(3);
  await button('Hide whitespace').click();
  await sees(card('b.txt'), 'Only whitespace changed.');
  await expectAccessible(page);

  await button('Discard hunk at line 9').click();
  await gone(button('Discard hunk at line 9'));
  expect(read(host.cwd, 'a.ts')).toBe(code("const greeting = 'Hello there';", 'const size = 1;'));
  await page.locator('.toast').getByRole('button', { name: 'Undo' }).click();
  await button('Discard hunk at line 9').waitFor();
  expect(read(host.cwd, 'a.ts')).toBe(AFTER);

  const stored = page.waitForResponse(/viewed$/);
  await card('a.ts').getByRole('button', { name: 'Viewed' }).click();
  await gone(card('a.ts').locator('ins'));
  await stored;
  await page.reload();
  await button('Changes').click();
  await card('a.ts').getByRole('button', { name: 'Viewed', pressed: true }).waitFor();
  write(host.cwd, { 'a.ts': `${AFTER}// more\n` });
  await sees(card('a.ts'), '// more');

  await button('Commit').click();
  await page.getByLabel('Commit message').fill('Work');
  await button('Commit 3 files').click();
  await sees(page.getByRole('alert'), 'would add conflict markers to c.txt');
  await page.getByLabel('Commit the conflict markers too').check();
  await button('Commit 3 files').click();
  await sees(page, /^Committed/);
});

test('the agent drafts texts without replacing typed ones, and answers /btw during a turn', async () => {
  const [working, drafting] = [gate(), gate()];
  let reply = say('On it. ', 'Still ', working);
  const { host, page, send, button, region, message, fetchThread } = await openThread(
    { other: [() => reply], side: [say('It is **blue**.')] },
    { ...inRepository({ 'a.ts': BEFORE }), device: PHONE },
  );
  await send('Please greet');
  await sees(region('Conversation'), 'On it.');
  await message.fill('/btw什么颜色？ ##side');
  await button('Queue').click();
  await sees(region('Side question'), 'It is blue.');
  await expectAccessible(page);
  await button('Dismiss the answer').click();
  working.open();

  write(host.cwd, { 'a.ts': AFTER });
  await button('Changes').click();
  await button('Commit').click();
  const field = page.getByLabel('Commit message');
  reply = fail(400, 'Overdrawn');
  await button('Draft with the agent').click();
  await sees(page.getByRole('dialog'), 'Overdrawn');
  reply = say('feat: ', drafting, 'greet');
  await button('Draft with the agent').click();
  await drafting.reached;
  await field.fill('My own words');
  drafting.open();
  await sees(region("The agent's draft"), 'feat: greet');
  expect(await field.inputValue()).toBe('My own words');
  await button('Replace my text').click();
  await button('Commit 1 file').click();
  await sees(page, /^Committed/);
  expect(git(host.cwd, 'log', '-1', '--format=%s')).toBe('feat: greet');

  await page.reload();
  await button('Thread actions').click();
  await page.getByRole('menuitem', { name: 'Rename thread' }).click();
  reply = say('A greeting');
  await button('Draft with the agent').click();
  await eventually(() => page.getByLabel('Title').inputValue()).toBe('A greeting');
  await button('Rename').click();
  await eventually(fetchThread).toMatchObject({ title: 'A greeting', queue: [], turns: [{ status: 'completed' }] });
});
