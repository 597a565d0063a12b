import fs from 'node:fs';
import { expect, test } from 'vitest';
import { after, gate, say } from '../../src/scripted/steps.ts';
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
