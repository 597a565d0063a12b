import { expect, test } from 'vitest';
import { patternOf, whenOf, withRepeat } from '../../src/web/schedules/when.ts';
import { eventually, gone, openThread, sees } from './browser.ts';

test.each([
  ['30 7 * * *', 'daily', '07:30'],
  ['05 07 * * 1-5', 'weekdays', '07:05'],
  ['0 18 * * 7', 'weekly', '18:00'],
  ['@daily', 'daily', '00:00'],
  ['15 * * * *', 'hourly', '12:15'],
  ['30 7 1 * *', 'cron', '07:30'],
  ['*/5 7 * * *', 'cron', '07:00'],
])('the pattern %j opens as %s, and keeps its time as a daily one', (cron, repeat, time) => {
  const when = whenOf(new Date(2030, 0, 1, 12).getTime(), cron);
  const [hour, minute] = time.split(':').map(Number);
  expect(when.repeat).toBe(repeat);
  expect(patternOf(withRepeat(when, 'daily'))).toBe(`${minute} ${hour} * * *`);
  expect(withRepeat(when, 'once').moment).toBe(`2030-01-01T${time}`);
});

test('a schedule reopens as it was made, keeps what is typed in it, and is not removed by one click', async () => {
  const { host, threadId, page, message, button, region } = await openThread();
  const listed = async () => (await host.client.call('listSchedules', { threadId })).schedules;
  await host.client.call('createSchedule', { threadId, text: 'Triage', cron: '30 7 * * *', timeZone: 'Asia/Tokyo' });
  const dialog = page.getByRole('dialog');
  await button('Edit schedule').click();
  expect(await dialog.getByLabel('Repeat').inputValue()).toBe('daily');
  await dialog.getByLabel('Repeat').selectOption('Monday to Friday');
  await dialog.getByLabel('Text').fill('Triage the new issues');
  await page.reload();
  await button('Edit schedule').click();
  await button('Save').click();
  await eventually(listed).toMatchObject([
    { text: 'Triage the new issues', cron: '30 7 * * 1-5', timeZone: 'Asia/Tokyo' },
  ]);

  await button('Pause schedule').click();
  await sees(region('Schedules'), 'Paused');
  await button('Remove schedule').click();
  await dialog.waitFor();
  expect(await listed()).toHaveLength(1);
  await button('Remove').click();
  await gone(region('Schedules'));

  // The toast about that removal lies where the thread's menu opens.
  await page.locator('.toast').waitFor();
  await button('Thread actions').click();
  const isOnTop = (item) => {
    const { right, y, height } = item.getBoundingClientRect();
    return item.contains(document.elementFromPoint(right - 20, y + height / 2));
  };
  await eventually(() => page.getByRole('menuitem').first().evaluate(isOnTop)).toBe(true);
  await page.keyboard.press('Escape');

  await button('Schedule a message').click();
  await dialog.getByLabel('Text').fill('Renew the certificate');
  await dialog.getByLabel('Time').fill('2090-03-01T10:00');
  await page.keyboard.press('Escape');
  expect(await message.inputValue()).toBe('Renew the certificate');
  await button('Schedule a message').click();
  await button('Schedule').click();
  await sees(region('Schedules'), 'Mar 1, 2090');
  await eventually(() => message.inputValue()).toBe('');
});
