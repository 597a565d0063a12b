import { expect, test } from 'vitest';
import { say, tool, use } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { gone, openThread, sees, signedIn } from './browser.ts';

const SECRET = 'hunter2-made-up';

test('the meter and the list of agents say who pays', async () => {
  const { host, page, send, timeline, button, region } = await openThread();
  await send('##go');
  await sees(timeline, 'go-0');
  await button(/^Context and cost/).click();
  await sees(page.getByRole('menu'), 'Paid by: API key from ANTHROPIC_API_KEY, billed per token');
  await page.goto(`${host.url}/new`);
  await sees(region('Agents'), /· API key from ANTHROPIC_API_KEY/);
});

test('a secret is typed masked, and the browser neither saves it nor moves it to the draft', async () => {
  const options = ['skip', 'later'].map((label) => ({ label, description: label }));
  const questions = [
    { id: 'token', header: 'Token', question: 'Which token?', options, isSecret: true },
    { id: 'user', header: 'User', question: 'Which user?', options },
  ];
  const go = [use(tool('message_user.request_user_input', { questions })), say('done')];
  const host = await startHost({ go }, { setUp: (place) => codexEnvironment(place) });
  const thread = await host.thread({ agent: 'codex', mode: 'plan' });
  const { page, request, message, button } = await signedIn(host, thread.view.id);
  async function fillIn() {
    await thread.send('##go');
    await request.locator('input[type=password]').fill(SECRET);
    await request.getByLabel('Something else').last().fill('ada');
  }
  await fillIn();
  const saved = () => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  await expect.poll(saved).toContain('ada');
  expect(await saved()).not.toContain(SECRET);
  await thread.call('stop');
  await gone(request);
  await expect.poll(() => message.inputValue()).toBe('ada');

  await thread.ended(1);
  await fillIn();
  await button(/^Answer/).click();
  await sees(page, /Which token\? → ••••••/);
  await expect.poll(() => JSON.stringify(host.model.requests.at(-1).results)).toContain(SECRET);
});
