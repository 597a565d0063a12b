import fs from 'node:fs';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { inRepository, write } from '../workspace/repos.ts';
import { expectAccessible, gone, openThread, PHONE, sees } from './browser.ts';

const CHECK = 'while [ -e ../hold ]; do sleep 0.1; done; test -e fixed || { echo "2 tests failed"; exit 1; }';

test("the project's check is chosen in the composer, shows its rounds, gives up, and passes after Keep going", async () => {
  const files = { '.afterturn.json': JSON.stringify({ check: 'sh check.sh' }), 'check.sh': CHECK };
  const { host, page, message, button, region, status, timeline } = await openThread({}, inRepository(files));
  write(host.home, { hold: '' });
  await message.fill('Fix the tests');
  await button('Work until a check passes').click();
  await sees(page, "outside the agent's sandbox");
  await button("Use the project's check").click();
  await page.reload();
  expect(await page.getByLabel('Until this passes').inputValue()).toBe('sh check.sh');
  await expectAccessible(page);
  await message.press('Enter');
  await gone(page.getByLabel('Until this passes'));
  await status('Checking');
  await sees(region('Check'), 'Round 1 of 10');

  fs.rmSync(`${host.home}/hold`);
  await status('Check failed');
  await sees(timeline, 'failed in round 1 of 10');
  await sees(region('Check'), 'nothing changed in round 2');
  await button('Output').click();
  await sees(page, '2 tests failed');
  write(host.cwd, { fixed: '' });
  await button('Keep going').click();
  await sees(region('Check'), 'Passed');
  await status('Idle');
});

test('on a phone, a trigger is added, and its secret URL wakes the agent', async () => {
  const { page, message, button, choose, status, timeline, tasks } = await openThread(
    { deployed: [say('Testing the deploy.')] },
    { device: PHONE },
  );
  await button('Thread actions').click();
  await choose('Add a trigger');
  await sees(page, "outside the agent's sandbox");
  await page.getByLabel('Wake the agent when').selectOption('url');
  await page.getByLabel('Then tell it').fill('##deployed');
  await expectAccessible(page);
  await button('Add trigger').click();
  const url = await page.getByRole('dialog').locator('code').innerText();
  await button('Done').click();
  await status('Watching');
  await message.fill('Meanwhile');
  await button('Work until a check passes').click();
  await page.getByLabel('Until this passes').waitFor();
  await tasks.getByRole('button', { name: '1 task running' }).click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  await tasks.getByRole('button', { name: 'When its URL is posted to', exact: true }).click();
  await sees(page, url);
  await page.goBack();

  await fetch(url, { method: 'POST' });
  await sees(timeline, 'Its URL was posted to');
  await sees(timeline, 'Testing the deploy.');
  await status('Idle');
});
