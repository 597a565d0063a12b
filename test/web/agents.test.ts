import fs from 'node:fs';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { piEnvironment } from '../support/pi.ts';
import { openThread, sees } from './browser.ts';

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
