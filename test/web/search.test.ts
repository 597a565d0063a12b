import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { eventually, expectAccessible, gone, PHONE, sees, signedIn } from './browser.ts';

const lines = (label: string, count: number) => Array.from({ length: count }, (_, at) => `${label} ${at}`);
const commands = (count: number) => lines('echo', count).map((command) => commandItem(command, 'done'));
const inTask = ({ item, ...event }) => ({ ...event, item: { ...item, taskId: 'scout' } });

async function hostWithHistory() {
  const host = await startHost({}, { start: false });
  const ids = seed(host, ({ thread, turn }) => {
    const [long, other] = [thread('A long history'), thread('Another thread')];
    const output = lines('line', 3000).with(1500, 'Error: <b>quota_429</b> exceeded').join('\n');
    const reply = lines('A paragraph of the long reply, number', 400).with(250, 'The 连接 was lost.').join('\n\n');
    turn(long, 'ask 0', [textItem('reply 0')]);
    turn(long, 'dig', [...commands(3), commandItem('npm test', output), ...commands(250), textItem(reply)]);
    turn(long, 'send a scout', [
      { type: 'task.started', task: { id: 'scout', kind: 'subagent', title: 'Scout' } },
      ...[commandItem('grep bird', 'a grey heron'), ...commands(250), textItem('Done.')].map(inTask),
      { type: 'task.ended', id: 'scout', status: 'completed' },
      { type: 'task.started', task: { id: 'build', kind: 'shell', title: 'Build', detail: 'make' } },
      { type: 'task.ended', id: 'build', status: 'failed', output: output.replace('quota_429', 'linker_77') },
    ]);
    for (let at = 1; at <= 60; at++) turn(long, `ask ${at}`, [textItem(`reply ${at}`)]);
    turn(other, 'hello', [textItem('No reply here is about birds.')]);
    return { long, other };
  });
  await host.start();
  return { host, ...ids };
}

/** The marked words that are really on screen, and under nothing else. */
const marked = (page) =>
  page.evaluate(() =>
    [...(CSS.highlights.get('search-hit') ?? [])]
      .filter((range) => {
        const { x, y, height } = range.getBoundingClientRect();
        return document.elementFromPoint(x + 2, y + height / 2)?.contains(range.startContainer);
      })
      .map(String),
  );

async function jump(page, query: string, shown: string) {
  await page.getByRole('combobox', { name: 'Search' }).fill(query);
  await page.getByRole('option').filter({ hasText: shown }).click();
  await eventually(() => marked(page)).toContain(shown);
}

test('a hit is shown in unloaded history, inside a folded and clipped tool call, deep in a reply, in a subagent and in a task', async () => {
  const { host, other } = await hostWithHistory();
  const { page, timeline, button, region } = await signedIn(host, other);
  // What is typed at once must not wait for anything to load.
  await timeline.waitFor();
  await page.route('**/assets/Search-*', () => {});
  await button('Search').click();
  await page.keyboard.type('reply');
  expect(await page.getByRole('combobox', { name: 'Search' }).inputValue()).toBe('reply');
  await page.getByRole('option', { name: 'Show more' }).click();
  await eventually(() => page.getByRole('option').count()).toBe(41);
  await expectAccessible(page);
  await jump(page, '<B>QUOTA_429', '<b>quota_429');

  await page.keyboard.press('ControlOrMeta+f');
  await page.getByRole('combobox', { name: 'Search' }).fill('birds');
  await sees(page, 'Nothing in this thread');
  await jump(page, '连接', '连接');
  await page.keyboard.press('ControlOrMeta+f');
  await jump(page, 'heron', 'heron');
  await sees(region('Transcript'), 'a grey heron');

  await page.keyboard.press('ControlOrMeta+f');
  await jump(page, 'linker_77', 'linker_77');

  // The turns between the hit and the latest were never loaded, and can be.
  await page.keyboard.press('ControlOrMeta+f');
  await page.getByRole('combobox', { name: 'Search' }).fill('ask 8');
  await page.getByRole('option').filter({ hasText: 'ask 8' }).click();
  await button('Load later turns').waitFor();
  await button('Load later turns').click();
  await sees(timeline, 'reply 9');
  await button('Rewind to before this turn').first().click();
  await sees(page.getByRole('dialog'), 'This turn and all turns after it are taken back');
  await button('Cancel').click();
  await button('Go to the latest').click();
  await sees(timeline, 'reply 60');

  await button('Search').click();
  await page.getByRole('combobox', { name: 'Search' }).fill('another');
  await page.getByRole('option').filter({ hasText: 'Another thread' }).click();
  await sees(timeline, 'No reply here');
});

test('on a phone, a thread is searched from its menu, and a hit that was rewound says so', async () => {
  const { host, long } = await hostWithHistory();
  const { page, button, choose } = await signedIn(host, long, PHONE);
  const search = async () => {
    await button('Thread actions').click();
    await choose('Search this thread');
  };
  await search();
  await jump(page, 'quota_429', 'quota_429');
  await search();
  await page.getByRole('combobox', { name: 'Search' }).fill('ask 15');
  await page.getByRole('option').filter({ hasText: 'ask 15' }).waitFor();
  const [{ turnId }] = (await host.client.call('search', { q: 'ask 15' })).hits;
  await host.client.call('rewind', { threadId: long, turnId });
  await page.getByRole('option').filter({ hasText: 'ask 15' }).click();
  await sees(page, 'That search result is no longer in this thread.');
  await gone(page.getByRole('dialog'));
  expect(await marked(page)).toEqual([]);
});
