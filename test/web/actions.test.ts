import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say, shell, use } from '../../src/scripted/steps.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { askedIn, waitingIn } from '../support/thread.ts';
import { inRepository, read, write } from '../workspace/repos.ts';
import {
  appIn,
  eventually,
  expectAccessible,
  gone,
  newPage,
  openThread,
  PHONE,
  sees,
  sidesOf,
  signedIn,
} from './browser.ts';
import { doubleClick, lossyNetwork } from './faults.ts';

async function behindLossyNetwork(plays = {}) {
  const host = await startHost(plays);
  const thread = await host.thread({ mode: 'default' });
  const network = await lossyNetwork(host);
  const app = appIn(await newPage({ ...host, url: network.url }, PHONE));
  const { url } = await host.client.call('createSignInLink', { threadId: thread.id });
  await app.page.goto(url.replace(host.url, network.url));
  await sees(app.page, 'Nothing here yet');
  return { host, thread, network, ...app };
}

test("the second half of a double click does not press Stop, the next row's Withdraw or the next Allow", async () => {
  const held = gate();
  const { host, page, message, button, queue, request, timeline, fetchThread } = await openThread({
    work: [say('Working', held)],
    two: [use(shell('touch first')), use(shell('touch second')), say('Both.')],
  });
  await message.fill('##work');
  await doubleClick(button('Send'), () => sees(timeline, 'Working'));
  for (const text of ['##one', '##two']) {
    await message.fill(text);
    await doubleClick(button('Queue'), () => sees(queue, text));
  }
  await doubleClick(button('Withdraw').first(), () => gone(queue.getByText('##one')));
  expect(waitingIn(await fetchThread())).toEqual([['##two', 'queued']]);
  held.open();
  await sees(request, 'touch first');
  await doubleClick(button('Allow once'), () => sees(request, 'touch second'));

  await button('Allow once').and(page.locator(':enabled')).waitFor();
  expect((await fetchThread()).turns.map(({ status }) => status)).toEqual(['completed', 'running']);
  expect(read(host.cwd, 'second')).toBeUndefined();
});

test('a double tap and a repeated key are one press', async () => {
  const { page, message, button, timeline, fetchThread } = await openThread(
    { work: [say('Working', gate())] },
    { device: PHONE },
  );
  await message.fill('##work');
  const { x, y } = await button('Send').boundingBox();
  // With the page's clock stopped, both taps are within any limit.
  await page.clock.install();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5000));
  await page.touchscreen.tap(x + 12, y + 12);
  await button('Stop').waitFor();
  await page.touchscreen.tap(x + 20, y + 18);
  await page.clock.resume();
  await sees(timeline, 'Working');

  await button('Turns and tasks').focus();
  await page.keyboard.down('Enter');
  await button('Close').focus();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  expect(await page.getByRole('dialog').count()).toBe(1);
  expect((await fetchThread()).status).toBe('running');
});

test('on a network that drops everything, a send and an answer show as pending and arrive once it is back', async () => {
  const { host, thread, network, page, send, button, queue, timeline } = await behindLossyNetwork({
    ask: [use(shell('echo ran >> runs')), say('It ran.')],
    last: [say('Bye.', gate())],
  });
  network.dropAll();
  await send('##ask');
  await sees(queue, /^Pending$/);
  network.restore();
  await button('Allow once').waitFor();

  network.dropAll();
  await button('Allow once').tap();
  await sees(page, 'Your answer is pending');
  await expectAccessible(page);
  network.restore();
  await sees(timeline, 'It ran.');
  await gone(page.getByText('is pending'));
  expect(read(host.cwd, 'runs')).toBe('ran\n');

  await send('##last');
  await sees(timeline, 'Bye.');
  network.dropAll();
  await button('Stop').tap();
  await button('Take back').tap();
  // Until the page sends its cancellation, a try of the Stop can still be on its way, and would then arrive first.
  await eventually(network.dropped).toContain('DELETE /api/calls/');
  network.restore();
  await sees(page, 'cancelled before it arrived');
  expect((await thread.load()).status).toBe('running');
});

test('a thread that ends while its page has lost the network is not counted as watched', async () => {
  const held = gate();
  const { host, network, send, timeline } = await behindLossyNetwork({ work: [say('Working', held)] });
  await send('##work');
  await sees(timeline, 'Working');
  network.dropAll();
  held.open();
  const told = async () => (await host.client.call('listNotifications', {})).notifications;
  await eventually(told).toMatchObject([{ text: 'Done: Working' }]);
  expect((await told())[0].withheld).toBeUndefined();
});

test('a message that is edited or discarded after its answer was lost runs once, and the page says so', async () => {
  const { host, thread, network, page, send, message, button, queue } = await behindLossyNetwork({
    busy: [say('Busy', gate())],
  });
  network.dropAnswers();
  await send('##first');
  await thread.ended(1);
  await button('Edit').tap();
  expect(await message.inputValue()).toBe('##first');
  await send('##first, edited');
  network.restore();
  await sees(page, '“##first” had already arrived, and the agent has it.');
  await sees(queue, 'The message that you edited had already arrived.');
  await button('Discard').tap();
  await gone(queue);

  await send('##busy');
  await thread.saying('Busy');
  await button('Stop').waitFor();
  network.dropAnswers();
  await send('##second');
  await thread.until((view) => view.queue.length);
  await button('Discard').tap();
  await sees(queue, 'Taking back');
  network.restore();
  await sees(page, '“##second” had already arrived, and was withdrawn before it ran.');

  // This one is held up on its way, and arrives after it was discarded.
  const delayed = new Promise((resolve) => page.route('**/messages', (route) => resolve(route.request())));
  await send('##third');
  const request = await delayed;
  await button('Discard').tap();
  await gone(queue);
  const late = await fetch(request.url(), { method: 'POST', headers: request.headers(), body: request.postData() });
  expect(late.status).toBe(409);
  const { turns, queue: waiting } = await thread.load();
  expect([turns.map(askedIn), waiting, host.model.count('first')]).toEqual([['##first', '##busy'], [], 1]);
});

test('a message does not overtake a pending change of its thread', async () => {
  const { host, page, threadId, send, button, choose, queue, timeline } = await openThread();
  await page.route(`**/api/threads/${threadId}`, (route) => route.abort());
  await button('Thread actions').click();
  await choose('Pin thread');
  await send('##after');
  await sees(queue, /^Pending$/);
  expect(host.model.count('after')).toBe(0);
  await page.unrouteAll();
  await sees(timeline, 'after-0');
});

test('Back closes what is on top, one at a time, and no dialog outlives its page', async () => {
  const host = await startHost({}, inRepository());
  const [a, b] = [await host.thread({ title: 'Alpha' }), await host.thread({ title: 'Beta' })];
  await b.send('##one');
  await b.ended(1);
  const { page, button, sidebar, region } = await signedIn(host, a.id, { serviceWorkers: 'block' });
  const [dialog, menu] = [page.getByRole('dialog'), page.getByRole('menu')];
  const shows = (title: string) => sees(page.getByRole('heading', { level: 1 }), title);
  await sidebar.getByText('Beta').click();
  await button('Turns and tasks').click();
  await button('Rewind to before this turn').click();
  await dialog.waitFor();
  await page.goBack();
  await gone(dialog);
  await button('Thread actions').click();
  await menu.waitFor();
  await page.goBack();
  await gone(menu);
  await region('Turns and tasks').waitFor();
  await page.goBack();
  await gone(region('Turns and tasks'));
  await shows('Beta');

  // A dialog that was closed by its button costs no press of Back.
  await button('Rewind to before this turn').click();
  await dialog.getByRole('button', { name: 'Close' }).click();
  await page.goBack();
  await shows('Alpha');
  await page.goForward();
  await button('Rewind to before this turn').click();
  await dialog.waitFor();
  await page.evaluate(() => history.go(-2));
  await shows('Alpha');
  await gone(dialog);

  // Nor does one appear that was still loading when its page was left.
  await page.goForward();
  const asked = new Promise((resolve) => page.route('**/items/*', resolve));
  await button('Edit and resend').click();
  const route = await asked;
  await page.goBack();
  await shows('Alpha');
  await Promise.all([page.waitForEvent('requestfinished', (request) => request === route.request()), route.continue()]);
  await a.call('updateThread', { title: 'Renamed' });
  await shows('Renamed');
  expect(await dialog.count()).toBe(0);
});

test('Changes, first opened while the daemon is down, recovers without a reload', async () => {
  const { host, page, button, region } = await openThread({}, inRepository());
  write(host.cwd, { 'new.txt': 'fresh words\n' });
  await button('Changes').waitFor();
  await host.kill();
  await button('Changes').click();
  await sees(page, 'could not be shown');
  await host.start();
  await sees(region('Changes'), 'fresh words');
});

test('a pane whose code went with an upgrade says so', async () => {
  const { page, button } = await openThread({}, { ...inRepository(), device: { serviceWorkers: 'block' } });
  await button('Changes').waitFor();
  await page.route('**/assets/*.js', (route) => route.fulfill({ status: 404 }));
  await button('Changes').click();
  await sees(page, /could not be shown\. Afterturn was updated\./);
});

test('Try again starts a thread with the corrected folder and base', async () => {
  const host = await startHost({}, inRepository());
  const { page, button, send, timeline } = await signedIn(host);
  const other = await page.context().newPage();
  await other.goto(`${host.url}/manifest.json`);
  const choose = (folder: string, base: string) =>
    other.evaluate(
      ([cwd, places]) => Object.assign(localStorage, { 'afterturn.folder': cwd, 'afterturn.places': places }) && 0,
      [JSON.stringify(folder), JSON.stringify({ [host.cwd]: { worktree: true, base } })],
    );
  await choose(path.join(host.home, 'missing'), 'nowhere');
  await button(/^missing/).waitFor();
  await send('##hello');
  await sees(page.getByRole('alert'), 'missing');
  await choose(host.cwd, 'nowhere');
  await button(/^project/).waitFor();
  await button('Try again').click();
  await sees(page.getByRole('alert'), 'nowhere');
  await choose(host.cwd, 'main');
  await eventually(() => page.evaluate(() => localStorage['afterturn.places'])).toContain('main');
  await doubleClick(button('Try again'));
  await sees(timeline, 'hello-0');
  expect((await host.client.call('listThreads')).threads).toHaveLength(1);
});

test('two remote threads on screen raise no notice when they end during a cut of their link', async () => {
  const held = gate();
  const far = await startHost({ work: [say('Working', held, ' Finished.')] });
  const near = await startHost();
  const { command, program } = commandTo(far);
  const unlessCut = ['sh', '-c', `[ ! -f ${near.home}/cut ] && exec "$@"`, 'sh'];
  await near.client.call('addMachine', { name: 'far', command: [...unlessCut, ...command], program });
  const [one, two] = [await far.thread(), await far.thread()];
  const { page, message } = await signedIn(near, one.id);
  await message.waitFor();
  await page.goto(`${near.url}/threads/${one.id}/beside/${two.id}`);
  const sides = sidesOf(page);
  for (const { send, timeline } of sides) {
    await send('##work');
    await sees(timeline, 'Working');
  }
  write(near.home, { cut: '' });
  far.killAll(/ bridge/);
  for (const side of sides) await sees(side.page.locator('header'), 'Unreachable');
  held.open();
  const told = async ({ client }) => (await client.call('listNotifications', {})).notifications;
  await eventually(() => told(far)).toHaveLength(2);
  fs.rmSync(path.join(near.home, 'cut'));
  for (const { timeline } of sides) await sees(timeline, 'Finished.');
  await eventually(() => told(near)).toMatchObject([{ withheld: 'watched' }, { withheld: 'watched' }]);
  expect(await page.getByText('Done:').count()).toBe(0);
});
