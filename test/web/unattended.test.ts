import { expect, test } from 'vitest';
import { expectAccessible, gone, openThread, PHONE, sees } from './browser.ts';

test('on a phone, a limit is set, the thread pauses at it, and goes on with one tap', async () => {
  const { host, threadId, page, button, choose, region, status, timeline } = await openThread({}, { device: PHONE });
  await button('Thread actions').click();
  await choose('Limits…');
  await page.getByLabel('Automatic turns since you last wrote').fill('1');
  await expectAccessible(page);
  await button('Save').click();
  await gone(page.getByRole('dialog'));
  await host.client.call('createTrigger', { threadId, until: 'true', text: '##first' });
  await sees(region('Automatic turns'), '1 of 1');
  await host.client.call('createTrigger', { threadId, until: 'true', text: '##second' });
  await status('Paused');
  await page.reload();
  await sees(region('Automatic turns'), '1 automatic turn has run since you last wrote');
  await expectAccessible(page);
  expect(host.model.count('second')).toBe(0);
  await button('Go on').click();
  await sees(timeline, 'second-0');
  await status('Idle');
});
