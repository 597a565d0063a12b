import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say, shell, use } from '../../src/scripted/steps.ts';
import { runOwn } from '../history/rigs.ts';
import { startHost } from '../support/host.ts';
import { writeClaudeSession } from '../support/long-session.ts';
import { initRepository } from '../workspace/repos.ts';
import { eventually, expectAccessible, gone, openThread, sees, signedIn } from './browser.ts';

test('a message is edited with its files taken back, a busy thread is rewound, and a turn is forked', async () => {
  const host = await startHost({
    write: [use(shell('touch made.txt kept.txt; echo changed > a.txt')), say('wrote')],
    slow: [say('thinking ', gate())],
  });
  initRepository(host.cwd, { 'a.txt': 'one\n' });
  const thread = await host.thread();
  await thread.send('##one');
  await thread.send('##write');
  await thread.call('answerRequest', { requestId: (await thread.request()).id, decision: 'allow' });
  await thread.ended(2);
  const { page, button, timeline, message, send } = await signedIn(host, thread.id);
  const dialog = page.getByRole('dialog');
  await sees(timeline, 'wrote');

  await button('Edit and resend').last().click();
  const edited = dialog.getByRole('textbox');
  expect(await edited.inputValue()).toBe('##write');
  await sees(dialog, 'made.txt');
  await dialog.getByRole('checkbox', { name: /files/ }).check();
  await dialog.getByRole('checkbox', { name: /kept.txt/ }).uncheck();
  await edited.fill('##edited');
  await expectAccessible(page);
  const rewinds = [];
  page.on(
    'request',
    (request) => request.method() === 'POST' && request.url().endsWith('/rewind') && rewinds.push(request),
  );
  await edited.press('ControlOrMeta+Enter');
  await sees(timeline, 'edited-0');
  expect(rewinds.length).toBe(1);
  await gone(timeline.getByText('wrote'));
  const made = () => fs.existsSync(path.join(host.cwd, 'made.txt'));
  expect([made(), fs.existsSync(path.join(host.cwd, 'kept.txt'))]).toEqual([false, true]);

  await thread.idle();
  await page.reload();
  await button('Undo the rewind').click();
  await sees(dialog, 'This brings back 1 turn and 2 files. It takes back the 1 turn made since.');
  await expectAccessible(page);
  await button('Undo').click();
  await sees(timeline, 'wrote');
  expect(made()).toBe(true);
  await button('Undo the undo').click();
  await button('Undo').click();
  await sees(timeline, 'edited-0');

  await send('##slow');
  await sees(timeline, 'thinking');
  await button('Rewind to before this turn').last().click();
  await button('Stop and rewind').click();
  await gone(timeline.getByText('edited-0'));
  await eventually(() => message.inputValue()).toBe('##edited');

  await button('Fork from here').click();
  await sees(page.getByRole('heading', { level: 1 }), '##one (fork)');
  await sees(timeline, 'one-0');
});

test('a rewound message comes back to the composer with its attachment, ahead of a draft', async () => {
  const { page, button, timeline, message, send } = await openThread();
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'plan.txt', mimeType: 'text/plain', buffer: Buffer.from('1') });
  await button('Remove plan.txt').waitFor();
  await send('##one');
  await sees(timeline, 'one-0');
  await message.fill('Half a thought');
  await button('Rewind to before this turn').click();
  await button('Rewind').click();
  await eventually(() => message.inputValue()).toBe('##one\n\nHalf a thought');
  await button('Remove plan.txt').waitFor();
});

test('sessions are chosen, imported and opened, and a thread takes in what its resume command adds', async () => {
  const host = await startHost();
  for (const title of ['Fix the parser', 'Write the release notes']) writeClaudeSession(host, 2, title);
  const { page, button, timeline, choose } = await signedIn(host);
  const dialog = page.getByRole('dialog');
  await button('Import sessions').waitFor();
  await button('Import sessions').click();
  await dialog.getByRole('checkbox', { name: /Fix the parser/ }).check();
  await expectAccessible(page);
  await button('Import 1 session').click();
  await sees(dialog, 'Imported · 2 turns');
  await button('Open').click();
  await sees(timeline, 'reply 2');
  await button('Thread actions').click();
  await choose("Open in the agent's terminal");
  await sees(dialog, 'claude --resume');
  const [, sessionId] = (await dialog.textContent()).match(/--resume ([\w-]{36})/);
  await runOwn(host, 'claude', '##there', false, ['--resume', sessionId]);
  await page.evaluate(() => window.dispatchEvent(new Event('focus')));
  await page.getByText('there-0').waitFor();
  await button('Import now').click();
  await sees(dialog, 'Nothing new');
});
