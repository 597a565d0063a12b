// A thread's tools in the page.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { addSkill, approve, RIGS, shop } from '../thread-tools/rigs.ts';
import { expectAccessible, openThread, PHONE, sees } from './browser.ts';

test.for([
  ['desk', undefined],
  ['phone', PHONE],
])('on a %s, servers are reconnected and signed in to, and the agent is restarted', async ([size, device]) => {
  const tickets = { url: await mcpThatNeedsSignIn() };
  const { host, page, button, choose, send, timeline, fetchThread } = await openThread(
    { go: [say('Working', gate())] },
    {
      device,
      setUp(place) {
        addSkill(place.home, 'claude', 'rose');
        RIGS.claude.configure(place, { shop: shop(place.home), late: shop(path.join(place.home, 'up')), tickets });
      },
    },
  );
  await send('##go');
  await sees(timeline, 'Working');
  await button('Thread actions').click();
  await choose('Tools and skills…');
  const dialog = page.getByRole('dialog', { name: 'Tools and skills' });
  const server = (name: string) => dialog.getByRole('listitem', { name });
  await sees(server('shop'), '1 tool');
  await sees(server('late'), 'Connection closed');
  await sees(dialog, 'Plants a rose');
  await server('tickets').getByRole('button', { name: 'Sign in' }).click();
  const redirectUrl = await approve(await dialog.getByRole('link', { name: /^Sign in at/ }).getAttribute('href'));
  await expectAccessible(page);

  // Only a browser on the agent's machine can follow the redirect.
  if (size === 'desk') await fetch(redirectUrl);
  else {
    await dialog.getByRole('textbox').fill(redirectUrl);
    await button('Finish signing in').click();
  }
  await sees(server('tickets'), 'Connected');
  fs.writeFileSync(path.join(host.home, 'up'), '');
  await server('late').getByRole('button', { name: 'Reconnect' }).click();
  await sees(server('late'), 'Connected');

  addSkill(host.home, 'claude', 'lily');
  await button('Restart the agent').click();
  await sees(page.getByRole('dialog', { name: 'Restart the agent?' }), 'The running turn');
  expect((await fetchThread()).status).toBe('running');
  await button('Stop and restart').click();
  await sees(dialog, 'The agent was restarted.');
  await sees(dialog, 'Plants a lily');
  expect((await fetchThread()).turns.at(-1).status).toBe('cancelled');
});
