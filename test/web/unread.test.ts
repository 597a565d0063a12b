import { expect, test } from 'vitest';
import { gate, reply, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { eventually, expectAccessible, gone, openThread, PHONE, sees, signedIn } from './browser.ts';

const MARKER = 'Unread from here';
const isOnScreen = (timeline) =>
  timeline.getByText(MARKER).evaluate((marker) => {
    const [own, box] = [marker, marker.closest('section')].map((element) => element.getBoundingClientRect());
    return own.top >= box.top && own.bottom <= box.bottom;
  });
const around = async (timeline) => (await timeline.innerText()).split(MARKER);

test('the marker begins where the user left, also within a turn, on every device, and stays while they read', async () => {
  const held = gate();
  const { host, threadId, fetchThread, page, send, timeline, button, choose, sidebar, status } = await openThread(
    { work: [reply(say('Before leaving.'), use(shell('true'))), say(held, 'After leaving.')] },
    { config: { agents: { claude: { args: ['--allowedTools', 'Bash'] } } } },
  );
  await send('##work');
  await sees(timeline, 'Before leaving.');
  await host.model.requested('work', 2);
  await sees(timeline, 'true');
  await button('Usage').click();
  await eventually(async () => {
    const { seenSeq, turns } = await fetchThread();
    return seenSeq > turns[0].items[1].seq;
  }).toBe(true);
  held.open();
  await sidebar.getByRole('link', { name: /Unread/ }).waitFor();

  const phone = await signedIn(host, threadId, PHONE);
  await sees(phone.timeline, MARKER);
  await gone(sidebar.getByRole('link', { name: /Unread/ }));
  await phone.send('##more', 'Control+Enter');
  await sees(phone.timeline, 'more-0');
  await phone.status('Idle');
  expect(await around(phone.timeline)).toEqual([
    expect.stringContaining('Before leaving.'),
    expect.stringContaining('After leaving.'),
  ]);
  expect(await phone.button('Go to the first unread').count()).toBe(0);
  await expectAccessible(phone.page);
  await eventually(async () => (await fetchThread()).unread).toBe(false);
  await phone.page.close();

  await page.goBack();
  await sees(timeline, 'more-0');
  await status('Idle');
  expect(await around(timeline)).toHaveLength(1);
  await button('Thread actions').click();
  await choose('Mark as unread');
  await page.getByRole('main').getByRole('link', { name: '##work' }).click();
  await eventually(() => around(timeline)).toEqual([
    expect.stringContaining('After leaving.'),
    expect.stringContaining('##more'),
  ]);
});

test('a jump reaches an unread part that begins before the loaded turns, deep in a long turn', async () => {
  const host = await startHost({}, { start: false });
  const threadId = seed(host, (seeder) => {
    const id = seeder.thread();
    const steps = Array.from({ length: 300 }, (_, at) => commandItem(`step ${at}`, ''));
    seeder.turn(id, 'Long', [textItem('Last seen.'), textItem('First unread.'), ...steps]);
    for (let number = 1; number <= 40; number++) seeder.turn(id, `Ask ${number}`, [textItem(`Answer ${number}.`)]);
    return id;
  });
  await host.start();
  const { turns } = await host.client.call('listTurns', { threadId, after: 0, turns: 1, items: 1000 });
  await host.client.call('updateThread', { threadId, seenSeq: turns[0].items[1].seq });

  const { page, timeline, button } = await signedIn(host, threadId);
  await sees(timeline, 'Answer 40.');
  await button('Go to the first unread').waitFor();
  await expectAccessible(page);
  await button('Go to the first unread').click();
  await gone(button('Go to the first unread'));
  await eventually(() => isOnScreen(timeline)).toBe(true);
  expect(await around(timeline)).toEqual([
    expect.stringContaining('Last seen.'),
    expect.stringContaining('First unread.'),
  ]);
});
