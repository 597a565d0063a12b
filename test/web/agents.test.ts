import fs from 'node:fs';
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { claudeAcp } from '../acp/rigs.ts';
import { startHost } from '../support/host.ts';
import { piEnvironment } from '../support/pi.ts';
import { eventually, openThread, sees, signedIn } from './browser.ts';

function withPi(place) {
  const config = { agents: { pi: { env: piEnvironment(place) } } };
  fs.writeFileSync(`${place.home}/data/config.jsonc`, JSON.stringify(config));
}

test('a thread switches from Claude to Pi in the composer, and Pi is told what was said', async () => {
  const { host, send, button, choose, timeline, status } = await openThread(
    { go: [say('The word is heron.')] },
    { setUp: withPi },
  );
  await send('##go');
  await sees(timeline, 'The word is heron.');
  await status('Idle');
  await button('Model: Opus').waitFor();
  await button('Agent: Claude').click();
  await choose('Pi');
  await sees(timeline, 'Switched from Claude to Pi.');
  await send('##next');
  await sees(timeline, 'next-0');
  expect((await host.model.requested('next')).text).toContain('Agent: The word is heron.');
});

test('with an ACP agent, a message moves below the continuation that overtook it, and steering is called an interrupt', async () => {
  const rig = claudeAcp(1);
  const held = gate();
  const plays = { ...rig.continuation('proceed', after(held, say('woke up'))), long: [say('Working on it', gate())] };
  const host = await startHost(plays, rig);
  const thread = await host.thread({ agent: rig.agent });
  const { send, message, button, timeline } = await signedIn(host, thread.id);
  await send('##go');
  await thread.ended(1);
  fs.writeFileSync(`${host.cwd}/proceed`, '');
  await held.reached;
  await send('##next');
  await thread.until(({ queue, turns }) => queue[0]?.state === 'sent' || turns.length > 1);
  held.open();
  const order = async () => (await timeline.ariaSnapshot()).match(/woke up|##next|next-0|strong: Continued/g);
  await eventually(order).toEqual(['strong: Continued', 'woke up', '##next', 'next-0']);

  await send('##long');
  await sees(timeline, 'Working on it');
  await message.fill('##instead');
  await button('Interrupt').click();
  await sees(timeline, 'instead-0');
  expect((await thread.ended(5)).turns[3].status).toBe('cancelled');
});

test('a denial shows as one, and a switch offers what is installed, asks for a mode and stands below a failure', async () => {
  const refused = { error: { status: 400, message: 'Not today.' } };
  const { page, send, button, choose, timeline, request, status } = await openThread(
    { go: [use(shell('touch made.txt')), refused] },
    { setUp: withPi },
  );
  await send('##go');
  await request.getByRole('textbox').fill('Not that file.');
  await button('Deny').click();
  await sees(timeline, 'You denied');
  await sees(timeline, 'You said: Not that file.');
  await sees(timeline, 'The turn failed');
  await status('Failed');
  await button(/^Permissions/).click();
  await choose('Plan');
  await button('Permissions: Plan').waitFor();

  await button('Agent: Claude').click();
  await eventually(() => page.getByRole('menuitemradio').allTextContents()).toEqual(['Claude', 'Pi']);
  await choose('Pi');
  await page.getByRole('dialog').getByRole('button', { name: 'Ask', exact: true }).waitFor();
  await page.getByRole('dialog').getByRole('button', { name: 'Ask', exact: true }).click();
  await button('Permissions: Ask').waitFor();
  await eventually(() => timeline.textContent()).toMatch(/The turn failed.*Switched from Claude to Pi/s);
  await button(/^Context and cost/).click();
  await sees(page.getByRole('menu'), /^Claude: \$/);
});

test('a new thread shows the values that it will use, and a long list of models has a filter', async () => {
  const host = await startHost(
    {},
    {
      setUp(place) {
        withPi(place);
        const file = `${place.home}/.pi/agent/models.json`;
        const config = JSON.parse(fs.readFileSync(file, 'utf8'));
        config.providers.scripted.models.push(...Array.from({ length: 30 }, (_, at) => ({ id: `extra-${at}` })));
        fs.writeFileSync(file, JSON.stringify(config));
      },
    },
  );
  const { page, button, choose } = await signedIn(host);
  await button('Model: Opus').waitFor();
  await button('Permissions: Ask first').click();
  await choose('Accept edits');
  await button('Agent: Claude').click();
  await choose('Pi');
  await button('Model: m1').click();
  await button('Permissions: Accept edits').waitFor();
  await eventually(() => page.evaluate(() => document.activeElement.ariaLabel)).toBe('Filter');
  await page.keyboard.type('ra-27');
  await eventually(() => page.getByRole('menuitemradio').count()).toBe(1);
  await page.keyboard.press('Enter');
  await button('Model: extra-27').waitFor();
});
