import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { Notifier } from '../../src/daemon/notifications/notifier.ts';
import { RetryableError } from '../../src/daemon/notifications/post.ts';
import { afterFailure } from '../../src/daemon/notifications/retry.ts';
import { Watchers } from '../../src/daemon/notifications/watchers.ts';
import { backgroundShell, fail, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { json, untilFile, withBashAllowed } from '../cli/support.ts';
import { family } from '../delegation/family.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { eventually, receiver, subscriber } from './receiver.ts';

const told = async ({ client }) => (await client.call('listNotifications', {})).notifications.reverse();
const texts = (notifications) => notifications.map(({ text }) => text);

test('done comes once, after the continuation, and never for a Stop or a watched thread', async () => {
  const hook = await receiver();
  const plays = {
    build: [use(backgroundShell(untilFile('built'))), say('Building.')],
    wake: [say('It builds.')],
    serve: [use(backgroundShell(untilFile('never'))), say('Serving.')],
    long: [say('Thinking', gate())],
  };
  const host = await startHost(plays, { ...withBashAllowed, config: { notify: [{ webhook: hook.url }] } });
  const thread = await host.thread({ title: 'Build' });
  await thread.send('##build');
  await thread.ended(1);
  fs.writeFileSync(path.join(host.cwd, 'built'), '');
  expect(await hook.posts(1)).toMatchObject([
    { kind: 'done', title: 'Build', text: 'Done: It builds.', url: `${host.url}/threads/${thread.id}` },
  ]);

  await thread.send('##long');
  await thread.saying('Thinking');
  await thread.call('stop');
  await thread.idle();
  await thread.send('##serve');
  const { tasks } = await thread.ended(4);
  await thread.call('stopTask', { taskId: tasks.at(-1).id });
  await thread.idle();

  thread.follower.setWatching(true);
  await thread.send('##seen');
  await eventually(async () => (await told(host)).at(-1).withheld).toBe('watched');
  thread.follower.setWatching(false);
  await thread.send('##unseen');
  expect(texts(await hook.posts(2))).toEqual(['Done: It builds.', 'Done: unseen-0']);
  expect(await told(host)).toHaveLength(3);

  await thread.call('deleteThread');
  expect(await told(host)).toEqual([]);
});

test('what happened while the daemon was down is told once, and nothing is told again', async () => {
  const hook = await receiver();
  const held = gate();
  const plays = { ask: [use(shell('touch made')), say('Made', held, '.')], bad: [fail(400, 'Not so')] };
  const host = await startHost(plays, { config: { notify: [{ webhook: hook.url }] } });
  const thread = await host.thread({ mode: 'default' });
  await thread.send('##ask');
  await hook.posts(1);
  await host.kill();
  await host.start();
  await thread.call('answerRequest', { requestId: (await thread.request()).id, decision: 'allow' });
  await held.reached;
  await host.kill();
  held.open();
  await host.start();
  await hook.posts(2);
  await host.kill('SIGTERM');
  await host.start();
  await thread.send('##bad');
  expect(texts(await hook.posts(3))).toEqual([
    'Needs you: Run a command: touch made',
    'Done: Made.',
    expect.stringMatching(/^Failed: .*Not so/),
  ]);
});

test('a webhook that is down or busy is tried again, also by the next daemon, and none gets one twice', async () => {
  const [down, up] = [await receiver(), await receiver()];
  const paths = ['/503/429/200', '/404', '/silent'];
  const notify = [down.url, ...paths.map((route) => up.url + route)].map((webhook) => ({
    webhook,
    timeoutSeconds: 300,
  }));
  const host = await startHost({}, { config: { notify } });
  const states = async () =>
    (await told(host)).at(-1)?.deliveries.map(({ state, error }) => (error ? `${state}!` : state));
  await down.goDown();
  const thread = await host.thread();
  await thread.send('##one');
  await eventually(states).toEqual(['waiting!', 'sent', 'failed!', 'sending']);
  await eventually(() => up.at('/silent')).toHaveLength(1);
  expect((await host.cli(['notifications'])).stderr).toMatch(/could not be reached .* Next try at/);
  await host.kill();
  await down.comeBack();
  await host.start();
  await eventually(states).toEqual(['sent', 'sent', 'failed!', 'failed!']);
  expect([texts(await down.posts()), ...paths.map((route) => up.at(route).length)]).toEqual([['Done: one-0'], 3, 1, 1]);

  await down.goDown();
  await thread.send('##two');
  await eventually(async () => [(await told(host)).length, (await states())[0]]).toEqual([2, 'waiting!']);
  thread.follower.setWatching(true);
  await eventually(async () => (await states())[0]).toBe('failed!');
});

test('tries back off, heed Retry-After and end', () => {
  function waits(failure: Error, allowsDuplicates = false) {
    const seconds = [];
    let delivery = { to: 'x', next: { channel: 'c', at: 0, tries: 0, refusals: 0 } };
    for (;;) {
      delivery = afterFailure(delivery, failure, allowsDuplicates, 0);
      if (delivery.state === 'failed') return seconds;
      seconds.push(delivery.next.at / 1000);
    }
  }
  expect(waits(new RetryableError('refused', ''))).toEqual([1, 2, 4, 8, 16, 32, 64]);
  const asked = ['90', new Date(120_000).toUTCString(), '999999', 'soon'];
  expect(asked.map((wait) => waits(new RetryableError('refused', '', wait))[0])).toEqual([90, 120, 3600, 1]);
  expect(waits(new RetryableError('unreached', '')).slice(9)).toEqual(Array(70).fill(300));
  expect([false, true].map((repeats) => waits(new RetryableError('unanswered', ''), repeats).length)).toEqual([0, 7]);
});

test('a command gets the text as text, and each failing channel says why', async () => {
  const hook = await receiver();
  const record = 'cat > got.json; printf %s "$AFTERTURN_TITLE|$AFTERTURN_TEXT" > got.txt';
  const notify = [
    { command: ['sh', '-c', record], on: ['done'] },
    { command: ['sh', '-c', 'echo no display >&2; exit 3'], on: [] },
    { command: ['sleep', '600'], timeoutSeconds: 0.2, on: [] },
    { command: ['sh', '-c', 'sleep 600 &'], timeoutSeconds: 300, on: [] },
    { command: ['sh', '-c', 'kill -9 $$'], on: [] },
    { command: ['not-installed'], on: [] },
    { webhook: `${hook.url}/silent`, timeoutSeconds: 0.2, on: [] },
    { webhook: `${hook.url}/307`, headers: { authorization: 'Bearer mine' }, on: [] },
  ];
  const host = await startHost({ odd: [say('## `` `touch made` ``\n**$(touch made)**')] }, { config: { notify } });
  const thread = await host.thread({ title: '"; touch made\0 #' });
  await thread.send('##odd');
  await eventually(async () => (await told(host))[0]?.deliveries).toEqual([{ to: 'command sh', state: 'sent' }]);
  const read = (name: string) => fs.readFileSync(path.join(host.home, name), 'utf8');
  expect(read('got.txt')).toBe('"; touch made #|Done: `touch made` $(touch made)');
  expect(JSON.parse(read('got.json'))).toMatchObject({ kind: 'done', threadId: thread.id });
  expect(fs.existsSync(path.join(host.home, 'made'))).toBe(false);

  const { code, stdout } = await host.cli(['notifications', 'test']);
  expect([code, ...stdout.trim().split('\n')]).toEqual([
    1,
    '✓ command sh',
    '✗ command sh: no display',
    '✗ command sleep: sleep did not finish within 0.2 s.',
    '✓ command sh',
    '✗ command sh: sh ended with SIGKILL.',
    expect.stringContaining('could not be started'),
    `✗ webhook ${new URL(hook.url).host}: It did not answer within 0.2 s.`,
    `✗ webhook ${new URL(hook.url).host}: It answered HTTP 307.`,
  ]);
  expect([hook.at('/307')[0].headers.authorization, hook.at('/moved')]).toEqual(['Bearer mine', []]);
  expect((await host.cli(['notifications'])).stdout).toContain('2 of 8');
});

test('a push is encrypted for its browser, and none goes to a dead subscription or a revoked device', async () => {
  const service = await receiver({ tls: true });
  const setUp = () => ({ NODE_EXTRA_CA_CERTS: service.cert });
  const host = await startHost({ long: [say('🙂'.repeat(5000))] }, { setUp });
  const { url } = await host.client.call('createPairingLink', { name: 'Phone' });
  const { token } = await host.client.call('signIn', { code: url.split('code=')[1] });
  const [phone, dead] = [subscriber(`${service.url}/503/201`), subscriber(`${service.url}/410`)];
  await new Client({ url: host.url, token, transport: nodeTransport }).call('subscribePush', phone.subscription);
  await host.client.call('subscribePush', dead.subscription);
  await expect(host.client.call('subscribePush', subscriber(host.url).subscription)).rejects.toThrow('https');

  const thread = await host.thread({ title: '題'.repeat(200) });
  await thread.send('##long');
  await eventually(async () => (await told(host))[0]?.deliveries.map(({ state }) => state).sort()).toEqual([
    'failed',
    'sent',
  ]);
  const [, { headers, body }] = service.at('/503/201');
  expect(phone.decrypt(body)).toMatchObject({ kind: 'done', threadId: thread.id, text: `Done: ${'🙂'.repeat(299)}…` });
  expect(body.length).toBeLessThanOrEqual(4096);
  expect(headers.authorization).toContain(`k=${(await host.client.call('getPushKey')).publicKey}`);

  expect((await json(host, ['notifications', 'test'])).deliveries).toMatchObject([{ state: 'sent' }]);
  await host.client.call('revokeDevice', { deviceId: (await host.client.call('listDevices')).devices[0].id });
  expect((await host.client.call('testNotification')).deliveries).toEqual([]);
  expect([service.at('/503/201').length, service.at('/410').length]).toEqual([3, 1]);
});

test("another machine's notification reaches this one's hooks, also after a break, and does not come back to it", async () => {
  const hook = await receiver();
  const [near, far] = [await startHost({}, { config: { notify: [{ webhook: hook.url }] } }), await startHost()];
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  await far.client.call('addMachine', { name: 'near', ...commandTo(near) });
  const thread = await far.thread();
  await thread.send('##one');
  await hook.posts(1);
  await thread.send('##two');
  expect(texts(await hook.posts(2))).toEqual(['Done: one-0', 'Done: two-0']);
  expect(await told(far)).toHaveLength(2);

  await far.client.call('removeMachine', { name: 'near' });
  await eventually(async () => (await told(near)).at(-1).deliveries[0].state).toBe('sent');
  await near.kill();
  for (const [index, text] of ['##three', '##four'].entries()) {
    await thread.send(text);
    await eventually(() => told(far)).toHaveLength(3 + index);
  }
  await near.start();
  expect(texts(await hook.posts(3)).slice(2)).toEqual(['Done: four-0']);
  expect(await told(near)).toHaveLength(3);
  await thread.call('deleteThread');
  await eventually(() => told(near)).toEqual([]);
});

test('a request that opened while watched is told once the user has left, also by the next daemon, and once', async () => {
  const { parent, daemon } = await family();
  const timers = new Set<() => void>();
  const clock = { now: () => 0, after: (_, action) => timers.add(action).delete.bind(timers, action) };
  async function waitLong() {
    for (let round = 0; round < 6; round++) {
      for (const action of [...timers]) if (timers.delete(action)) action();
      await vi.dynamicImportSettled();
    }
    return daemon.store.notifications.newest(9).map(({ text, withheld }) => [text, withheld]);
  }
  const first = new Notifier({ ...daemon, clock });
  first.watchers.set({ ping() {}, once: (_, pong) => pong() }, parent.id);
  for (const id of ['answered', 'left'])
    parent.hear('request.opened', { request: { id, kind: 'approval', title: id } });
  first.start('http://here');
  const withheld = ['left', 'answered'].map((id) => [`Needs you: ${id}`, 'watched']);
  expect(await waitLong()).toEqual(withheld);
  parent.answer('allow');
  await first.close();
  for (const _ of [1, 2]) {
    new Notifier({ ...daemon, clock }).start('http://here');
    expect(await waitLong()).toEqual([['Needs you: left', undefined], ...withheld]);
  }
});

test('a page that has fallen silent no longer counts as watching', () => {
  const clock = { now: () => 0 };
  const watchers = new Watchers(clock);
  watchers.set({}, 'thread');
  expect([watchers.has('thread'), watchers.has('other')]).toEqual([true, false]);
  clock.now = () => 60_000;
  expect(watchers.has('thread')).toBe(false);
});

test.for([
  [{ command: 'notify-send hello' }, 'give a list'],
  [{ command: ['a'], webhook: 'http://127.0.0.1' }, 'give either'],
  [{ webhook: 'http://me:secret@127.0.0.1' }, '"authorization" header'],
  [{ webhook: 'file:///x' }, 'http or https'],
])('the config refuses the hook %j', ([hook, advice]) => {
  expect(() => parseConfig('config', Buffer.from(JSON.stringify({ notify: [hook] })))).toThrow(advice);
});
