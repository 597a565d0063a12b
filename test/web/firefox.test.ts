// The app's main path in an ordinary Firefox.
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { git, inRepository, read, write } from '../workspace/repos.ts';
import { openFirefox } from './firefox.ts';

const WAIT_FOR_GO = 'until [ -e ~/go ]; do sleep 0.1; done';
const [TIMELINE, REQUEST, QUEUE, CHANGES] = ['Conversation', 'Request', 'Queue', 'Changes'].map(
  (name) => `section[aria-label="${name}"]`,
);

test('in Firefox, a thread goes from its first message to a commit, and outlasts an outage', async () => {
  const [streaming, waking] = [gate(), gate()];
  const host = await startHost(
    {
      start: [
        use(shell('echo Hello >> greet.txt'), backgroundShell(WAIT_FOR_GO, 'Build')),
        say('Half ', streaming, 'done.'),
      ],
      wake: [say('The build is ', waking, 'green.')],
    },
    inRepository({ 'greet.txt': 'Hi\n' }),
  );
  write(host.home, { '.claude/settings.json': JSON.stringify({ permissions: { ask: ['Bash'] } }) });
  const { page, send, type, click, sees, gone } = await openFirefox(host);
  // The client's own `call` uses this, and the oldest Firefox that the app is built for lacks it.
  await page.evaluateOnNewDocument(() => delete AbortSignal.any);

  await page.goto((await host.client.call('createSignInLink', {})).url);
  await send('##start');
  await click('project');
  await click('Use project');

  await sees(REQUEST, 'echo Hello');
  const [{ id }] = (await host.client.call('listThreads', {})).threads;
  const thread = await host.follow(id);
  await click('Allow once', 2);
  await sees(REQUEST, WAIT_FOR_GO);
  expect(read(host.cwd, 'greet.txt')).toBe('Hi\nHello\n');
  await click('Allow once');

  await sees(TIMELINE, 'Half');
  // Stop takes the place of Send, and must not get the second click.
  await type('Message', '##later');
  await click('Queue', 2);
  await sees(QUEUE, '##later');
  streaming.open();
  await sees(TIMELINE, 'later-0');
  await gone(QUEUE);
  await thread.ended(2);
  write(host.home, { go: '' });
  await sees(TIMELINE, 'The build is');
  await sees(TIMELINE, 'Continued by itself');
  waking.open();
  expect(outline(await thread.ended(3)).map(([origin, status, , said]) => [origin, status, said])).toEqual([
    ['user', 'completed', 'Half done.'],
    ['user', 'completed', 'later-0'],
    ['agent', 'completed', 'The build is green.'],
  ]);

  await click('Changes');
  await sees(`${CHANGES} ins`, 'Hello');
  await click('Commit');
  await type('Commit message', 'Say hello');
  await page.evaluate(() => history.back());
  await gone('dialog');
  expect(await page.evaluate(() => location.pathname)).toBe(`/threads/${id}`);
  await click('Commit');
  await click('Commit 1 file', 2);
  await sees(CHANGES, 'No changes.');
  expect(git(host.cwd, 'log', '--format=%s')).toBe('Say hello\nCommit');

  await expect.poll(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
  await host.kill();
  await sees('body', 'Reconnecting');
  await send('##back');
  await sees(QUEUE, 'Pending');
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await sees('h1', 'Afterturn does not answer');
  await host.start();
  await sees(TIMELINE, 'back-0');
  await gone(QUEUE);
  expect(host.model.count('back')).toBe(1);

  // Back steps over the entries of the dialogs that were closed.
  await page.evaluate(() => history.back());
  await expect.poll(() => page.evaluate(() => location.pathname)).toBe('/');
});
