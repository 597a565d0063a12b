import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { eventually, expectAccessible, newPage, openThread, sees } from './browser.ts';

const CHINESE = { viewport: { width: 1360, height: 860 }, locale: 'zh-CN', timezoneId: 'Asia/Shanghai' };
const languageOf = (page: Page) => page.locator('html').getAttribute('lang');
const catalogsOf = (page: Page) =>
  page.evaluate(() => performance.getEntriesByType('resource').filter(({ name }) => /zh.CN/.test(name)).length);

test('a Chinese browser gets Chinese text, dates and errors, also in the parts that load later', async () => {
  const { host, threadId, page, button, region, status } = await openThread({}, { device: CHINESE });
  await status('空闲');
  expect(await languageOf(page)).toBe('zh-CN');

  const message = page.getByRole('textbox', { name: '消息', exact: true });
  await message.fill('ni');
  // The Enter that confirms an input method's choice, as Chrome and then as Safari reports it.
  await message.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await message.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  expect(await message.inputValue()).toBe('ni');
  await message.fill('##first');
  await message.press('Enter');
  await sees(page, 'first-0');
  expect((await host.client.call('getThread', { threadId })).turns).toHaveLength(1);

  const before = await catalogsOf(page);
  await host.client.call('createSchedule', { threadId, text: 'Renew', at: Date.UTC(2090, 2, 1, 7) });
  await host.client.call('createSchedule', { threadId, text: 'Triage', cron: '30 7 * * 1', timeZone: 'Asia/Shanghai' });
  await sees(region('定时任务'), '2 条定时消息');
  await sees(region('定时任务'), '2090年3月1日 15:00');
  await sees(region('定时任务'), '星期一');
  expect(await catalogsOf(page)).toBeGreaterThan(before);
  await expectAccessible(page);

  await button('定时发送消息').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('内容').fill('Too late');
  await dialog.getByLabel('时间').fill('2020-01-01T10:00');
  await button('定时发送').click();
  await sees(dialog, '请指定一个将来的时间。');
  await expectAccessible(page);

  await eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
  await host.kill();
  await page.reload();
  await sees(page, '此页面会不断重试');
  expect(await languageOf(page)).toBe('zh-CN');
});

test('an English browser fetches no Chinese until the user chooses it, and the choice can be taken back', async () => {
  const { host, page, status } = await openThread();
  await status('Idle');
  expect([await languageOf(page), await catalogsOf(page)]).toEqual(['en', 0]);

  await page.goto(`${host.url}/settings`);
  await page.getByRole('combobox', { name: 'Language' }).selectOption('简体中文（模型翻译）');
  await page.getByRole('combobox', { name: '语言' }).waitFor();
  expect(await languageOf(page)).toBe('zh-CN');
  await expectAccessible(page);
  await page.getByRole('combobox', { name: '语言' }).selectOption('跟随浏览器');
  await page.getByRole('combobox', { name: 'Language' }).waitFor();
  expect([await languageOf(page), await catalogsOf(page)]).toEqual(['en', 0]);
});

test('a page whose text cannot be fetched works in English', async () => {
  const host = await startHost();
  const page = await newPage(host, { ...CHINESE, serviceWorkers: 'block' });
  await page.goto(host.url);
  await sees(page, '登录 Afterturn');
  await page.route('**/*zh-CN*', (route) => route.abort());
  await page.reload();
  await sees(page, 'Sign in to Afterturn');
  expect(await languageOf(page)).toBe('en');
});
