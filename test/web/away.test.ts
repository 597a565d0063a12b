import { expect, test } from 'vitest';
import { shell, use } from '../../src/scripted/steps.ts';
import { limitReached } from '../away/limited.ts';
import { answer } from '../support/agent-checks.ts';
import { codexEnvironment } from '../support/codex.ts';
import { eventually, expectAccessible, gone, openThread, sees } from './browser.ts';

test('a page tells of other threads, of its own only while hidden or left alone, and its worker shows a push', async () => {
  const { host, page, threadId, send, button, timeline } = await openThread({
    ask: [use(shell('touch made')), use(shell('touch more'))],
  });
  const latest = async () => (await host.client.call('listNotifications', {})).notifications[0];
  await send('##seen');
  await eventually(latest).toMatchObject({ withheld: 'watched' });

  await page.clock.install();
  await page.mouse.move(700, 300);
  await page.clock.fastForward('03:01');
  await host.client.call('sendMessage', { threadId, text: '##left' });
  await eventually(latest).toMatchObject({ text: 'Done: left-0' });
  expect((await latest()).withheld).toBeUndefined();

  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await send('##hidden');
  await sees(page, 'Done: hidden-0');

  const other = await host.thread({ title: '<b>Other</b>' });
  await other.send('##other');
  await sees(page, '<b>Other</b> · Done: other-0');
  await button('Open').last().click();
  await sees(timeline, 'other-0');

  const context = page.context();
  await context.grantPermissions(['notifications']);
  const devTools = await context.newCDPSession(page);
  const registered = new Promise((resolve) =>
    devTools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => first && resolve(first)),
  );
  await devTools.send('ServiceWorker.enable');
  await button('Notifications').click();
  await sees(page, 'Not sent: you were watching');
  await button('Turn on').click();
  await button('Turn off').waitFor();
  await expectAccessible(page);
  const { registrationId } = await registered;
  const shown = () =>
    navigator.locks.request('notices', async () => {
      const notices = await (await navigator.serviceWorker.ready).getNotifications();
      return notices.map(({ title, body, data }) => [title, body, data]);
    });
  // Each push lists the notices while the one before it is being shown.
  const pushes = Array.from({ length: 20 }, (_, at) => ['Pushed', 'Done.', { threadId: `thread-${at}` }]);
  for (const [title, text, { threadId }] of pushes) {
    const data = JSON.stringify({ title, text, at: 1, threadId });
    await devTools.send('ServiceWorker.deliverPushMessage', { origin: host.url, registrationId, data });
  }
  await eventually(() => page.evaluate(shown)).toHaveLength(pushes.length);
  expect(await page.evaluate(shown)).toEqual(expect.arrayContaining(pushes));

  // With the page's clock stopped, nothing goes by itself.
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
  const asking = await host.thread({ mode: 'default' });
  await asking.send('##ask');
  const toast = page.getByText('##ask · Needs you: Run a command: touch made');
  await toast.waitFor();
  await page.evaluate(() => Object.assign(document, { hasFocus: () => false }));
  await answer(asking, { decision: 'allow' });
  await gone(toast);
  const bodies = async () => (await page.evaluate(shown)).map(([, body]) => body);
  await eventually(bodies).toContain('Needs you: Run a command: touch more');
  await answer(asking, { decision: 'allow' });
  await eventually(bodies).not.toContain('Needs you: Run a command: touch more');
});

test('a draft is scheduled, a usage limit offers its two ways on, and usage shows what is unknown', async () => {
  const plays = { big: [limitReached(4_000_000_000)] };
  const options = { setUp: (place) => codexEnvironment(place), config: { defaultAgent: 'codex' } };
  const { host, page, message, send, button, region, choose, timeline } = await openThread(plays, options);
  const schedules = region('Schedules');
  await message.fill('Check the nightly build');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('1') });
  await sees(page, 'plan.txt');
  await button('Schedule a message').click();
  await page.getByLabel('Repeat').selectOption('Every week');
  await page.getByLabel('Time').fill('07:05');
  await sees(page, 'At 07:05 AM, only on Monday');
  await page.getByLabel('Repeat').selectOption('Cron pattern');
  await page.getByLabel('Pattern', { exact: true }).fill('0 9 30 2 *');
  await button('Schedule').click();
  await sees(page.getByRole('alert'), 'never comes');
  await page.getByLabel('Pattern', { exact: true }).fill('30 8 29 2 *');
  await expectAccessible(page);
  await button('Schedule').click();
  await sees(schedules, /Check the nightly build +plan.txt · At 08:30 AM/);
  expect(await message.inputValue()).toBe('');
  await gone(button('Remove plan.txt'));
  await button('Pause schedule').click();
  await sees(schedules, 'Paused');

  await send('##small');
  await sees(timeline, 'small-0');
  await send('##big');
  await button('Continue after the limit resets').click();
  await sees(schedules, 'Continue after the usage limit');
  await expectAccessible(page);
  plays.big = [];
  await button(/Switch agent/).click();
  await choose('Claude');
  await gone(schedules.getByText('Continue after the usage limit'));
  await button('Remove schedule').click();
  await button('Remove').click();
  await gone(schedules);
  await eventually(async () => (await host.client.call('getUsage', {})).agents.length).toBe(2);

  await button('Usage').click();
  const row = (name: RegExp) => page.getByRole('row', { name }).first().waitFor();
  await Promise.all([row(/^Codex \S+ unknown$/), row(/^Claude \S+ <?\$[\d.]+$/), row(/^Codex, 5 hours.*100%/)]);
  await button('Cost').click();
  await expectAccessible(page);
});
