// The inbox changes while the user acts in it, and each click and key must still mean what it did.
import { expect, test } from 'vitest';
import { gate, reply, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { eventually, gone, openInbox, sees } from './browser.ts';
import { whileHeld } from './held.ts';

const UNCACHED = { serviceWorkers: 'block' } as const;

async function started(host, title: string, play: string, isReady: (view) => unknown) {
  const thread = await host.thread({ title });
  await thread.send(`##${play}`);
  await thread.until(isReady);
  return thread;
}
const asks = ({ requests }) => requests.length;

test('what is typed for one thread never runs as shortcuts, whatever happens to its row', async () => {
  const held = gate();
  const host = await startHost({ work: [reply(say('Working', held), use(shell('touch made')))] });
  const other = await host.thread({ title: 'Other' });
  const thread = await started(host, 'Works', 'work', ({ turns }) => turns[0]?.items[1]);
  const { page, row, request } = await openInbox(host, UNCACHED);
  const field = row('Works').getByRole('textbox', { name: 'Reply' });

  // The field's code is still loading.
  await row('Works').getByRole('link').focus();
  await whileHeld(page, /Details-.*\.js/, () => page.keyboard.type('rjxr'));
  await page.locator('textarea:focus').pressSequentially('Please ');
  expect(await page.getByRole('checkbox', { checked: true }).count()).toBe(0);

  // A request comes and goes, and a new thread appears.
  held.open();
  await request.waitFor();
  await page.keyboard.type('do ');
  await thread.call('stop');
  await gone(request);
  await host.thread({ title: 'New' });
  await row('New').waitFor();
  await page.keyboard.type('check');
  expect(await field.inputValue()).toBe('Please do check');

  // The row goes in the middle of a word.
  let isGone = false;
  const going = thread.call('updateThread', { archived: true }).then(async () => {
    await gone(row('Works'));
    isGone = true;
  });
  while (!isGone) await page.keyboard.type('e');
  await going;
  await page.keyboard.type('exe\n');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('x');
  await sees(page, '1 selected');
  expect((await other.load()).archived).toBe(false);
  expect((await host.client.call('listThreads')).threads).toHaveLength(2);
});

test('a row that the composer pushes away takes no click at once', async () => {
  const host = await startHost({ ask: [use(shell('touch made'))] });
  const thread = await started(host, 'Asks', 'ask', asks);
  const { page, row, message, button } = await openInbox(host);
  await row('Asks').locator('[data-settles]:not([aria-disabled])').waitFor();
  await button('Allow once').evaluate((allow) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      const press = new MouseEvent('click', { detail: 1, bubbles: true, cancelable: true });
      allow.dataset.ignored = String(!allow.dispatchEvent(press));
    });
    observer.observe(allow.closest('[data-settles]'), { attributes: true });
  });
  await message.fill('\n\n\n');
  await page.locator('[data-ignored="true"]').waitFor();
  expect((await thread.load()).status).toBe('waiting');
});

test('a late "Mark as done" leaves a newer question, and one slow answer holds up no other', async () => {
  const host = await startHost({
    first: [say('Shall I start?')],
    second: [say('Shall I push?')],
    ask: [use(shell('touch made')), say('Made.')],
  });
  const thread = await started(host, 'Question', 'first', ({ question }) => question);
  const quick = await started(host, 'Quick', 'ask', asks);
  const slow = await started(host, 'Slow', 'ask', asks);
  const { page, row, button, region } = await openInbox(host, UNCACHED);
  await whileHeld(page, new RegExp(`/threads/${thread.id}$`), async () => {
    await row('Question').getByRole('link').press('d');
    await thread.send('##second');
    await sees(row('Question'), 'Shall I push?');
  });
  await sees(page, 'Something new has happened');
  await sees(region('Needs you'), 'Shall I push?');

  for (const title of ['Slow', 'Quick']) await row(title).getByRole('checkbox').check();
  await page.keyboard.press('a');
  await whileHeld(page, new RegExp(`${slow.id}/requests/`), async () => {
    await button('Allow each once').click();
    await quick.until(({ lastReply }) => lastReply === 'Made.');
  });
  await sees(page, '2 commands allowed.');
});

test('a thread that is slow to start does not take the typing that has gone on to a row', async () => {
  const host = await startHost();
  const old = await host.thread({ title: 'Old' });
  const { page, row, send } = await openInbox(host, UNCACHED);
  await row('Old').waitFor();
  await whileHeld(page, /\/api\/threads$/, async () => {
    await send('##fresh');
    await row('Old').getByRole('link').press('r');
    await page.locator('.inbox textarea:focus').pressSequentially('##o');
  });
  await sees(page.locator('.inbox'), 'fresh-0');
  await page.keyboard.type('ld\n');
  await eventually(async () => (await old.load()).lastReply).toContain('old-0');
});
