import { on, once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import tls from 'node:tls';
import { encode } from 'uqr';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { Client } from '../../src/client/client.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { Access } from '../../src/daemon/access/access.ts';
import { ROUTES } from '../../src/protocol/routes.ts';
import { Database } from '../../src/store/database.ts';
import { receiver } from '../away/receiver.ts';
import { json } from '../cli/support.ts';
import { certificate } from '../support/certificate.ts';
import { type Host, startHost } from '../support/host.ts';
import { rawRequest, UPGRADE } from '../support/http.ts';
import { scratchFolder } from '../support/scratch.ts';
import { seed, textItem } from '../support/seed.ts';
import { followTestThread } from '../support/thread.ts';
import { commandTo, listOf } from './rig.ts';

const NAME = 'box.test';
const codeIn = (url: string) => new URL(url).hash.replace('#code=', '');

async function paired(host: Host, name: string) {
  const { url } = await host.client.call('createPairingLink', { name });
  const { token } = await host.client.call('signIn', { code: codeIn(url) });
  return { token, client: new Client({ url: host.url, token, transport: nodeTransport }) };
}

/** As a phone would call, trusting only that certificate. The name stands for loopback. */
function phoneAt(port: number, cert: string) {
  return (route: string, { token = '', headers = {}, body = undefined } = {}) => {
    const [method, path] = route.split(' ');
    const all = { host: `${NAME}:${port}`, authorization: `Bearer ${token}`, ...headers };
    const options = { host: '127.0.0.1', port, servername: NAME, ca: fs.readFileSync(cert), agent: false };
    return new Promise((resolve, reject) => {
      https
        .request({ ...options, method, path, headers: all }, async (answer) =>
          resolve({ status: answer.statusCode, body: await text(answer) }),
        )
        .on('upgrade', ({ statusCode }, socket) => resolve({ status: statusCode, socket: socket.resume() }))
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
  };
}

test('`pair` shows its link as a QR code, and the link works once', async () => {
  const host = await startHost();
  const { stdout, stderr } = await host.cli(['pair', 'My phone']);
  const url = stdout.trim();
  const rows = stderr.split('\n').filter((line) => /^[█▀▄ ]+$/.test(line));
  const isDark = rows.flatMap((row) => ['▀█', '▄█'].map((light) => [...row].map((cell) => !light.includes(cell))));
  const { data } = encode(url, { border: 2 });
  expect(isDark.slice(0, data.length)).toEqual(data);
  expect(stderr).toContain('ssh -L');

  await host.client.call('signIn', { code: codeIn(url), name: 'iPhone' });
  await expect(host.client.call('signIn', { code: codeIn(url) })).rejects.toMatchObject({ code: 'unauthorized' });
  expect((await json(host, ['device', 'ls'])).devices).toMatchObject([{ name: 'My phone', paired: true }]);
});

test('a link is dead after five minutes', () => {
  const folder = scratchFolder();
  const db = new Database(path.join(folder, 'db'));
  onTestFinished(() => {
    vi.useRealTimers();
    db.close();
  });
  vi.useFakeTimers({ toFake: ['Date'] });
  const access = new Access(db, path.join(folder, 'token'));
  const [early, late] = [1, 2].map(() => access.createCode({ paired: true }).code);
  vi.advanceTimersByTime(5 * 60_000);
  expect(access.callerWith(access.redeem(early))).toMatchObject({ paired: true });
  vi.advanceTimersByTime(1);
  expect(() => access.redeem(late)).toThrow('expired');
});

test('a device works on every machine but lets nobody in, and revoking it closes only its own sockets', async () => {
  const [far, host] = [await startHost(), await startHost()];
  await host.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const [phone, tablet] = [await paired(host, 'phone'), await paired(host, 'tablet')];
  const owners = Object.keys(ROUTES).filter((name) => ROUTES[name].who === 'owner');
  expect(owners).toEqual(expect.arrayContaining(['createPairingLink', 'createSignInLink', 'addMachine']));
  for (const name of owners) {
    for (const query of ['', '?machine=far']) {
      const { status } = await rawRequest(host, ROUTES[name].http.replace(' ', ' /api') + query, {
        token: phone.token,
      });
      expect([name, query, status]).toEqual([name, query, 403]);
    }
  }
  const { id } = await phone.client.call('createThread', { machine: 'far', cwd: far.cwd });
  const { follower } = await followTestThread(phone.client, id);
  const [phoneList, tabletList] = [listOf(phone), listOf(tablet)];
  await Promise.all([phoneList.thread(id), tabletList.thread(id)]);
  const seenByTablet = new Set();
  tabletList.subscribe(({ connectivity }) => seenByTablet.add(connectivity));

  expect(await host.cli(['device', 'revoke', 'phone'])).toMatchObject({ code: 0, stdout: 'Revoked phone.\n' });
  for (const each of [follower, phoneList]) await each.until(({ connectivity }) => connectivity === 'unauthorized');
  await tablet.client.call('updateThread', { threadId: id, title: 'Still here' });
  await tabletList.thread(id, ({ title }) => title === 'Still here');
  expect([...seenByTablet]).toEqual(['live']);

  await host.kill();
  await host.start();
  const statusWith = async ({ token }) => (await rawRequest(host, 'GET /api/status', { token })).status;
  expect([await statusWith(phone), await statusWith(tablet)]).toEqual([401, 200]);
});

async function expectOnlyPairedDevices(host: Host, port: number, cert: string) {
  const phone = phoneAt(port, cert);
  const origin = `https://${NAME}:${port}`;
  const link = await host.client.call('createPairingLink', {});
  expect([new URL(link.url).origin, link.loopbackOnly]).toEqual([origin, false]);
  const signedIn = await phone('POST /api/sign-in', { headers: { origin }, body: { code: codeIn(link.url) } });
  const { token } = JSON.parse(signedIn.body);
  const statusWith = async (options) => (await phone('GET /api/threads', { token, ...options })).status;
  expect(await statusWith({ headers: { origin } })).toBe(200);
  expect([await statusWith({ token: '' }), await statusWith({ token: host.token })]).toEqual([401, 401]);
  for (const headers of [{ host: 'other.test' }, { host: 'localhost' }, { origin: origin.replace('https', 'http') }])
    expect(await statusWith({ headers })).toBe(403);
  expect((await rawRequest(host, 'GET /api/threads', { headers: { host: NAME } })).status).toBe(403);

  const { status, socket } = await phone('GET /api/live', { token, headers: { ...UPGRADE, origin } });
  expect(status).toBe(101);
  const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  const [{ id: deviceId }] = (await host.client.call('listDevices')).devices;
  await host.client.call('revokeDevice', { deviceId });
  await closed;
}

test('with a certificate of its own, the second port serves only paired devices under the allowed name, and notifications link there', async () => {
  const files = certificate(NAME);
  const hook = await receiver();
  const config = { remoteAccess: { hosts: [NAME], tls: files, port: 0 }, notify: [{ webhook: hook.url }] };
  const host = await startHost({}, { config });
  const { port } = new URL((await host.client.call('createPairingLink', {})).url);
  await expectOnlyPairedDevices(host, Number(port), files.cert);

  const thread = await host.thread();
  await thread.send('##go');
  const [{ url }] = await hook.posts(1);
  expect(url).toBe(`https://${NAME}:${port}/threads/${thread.id}`);
});

test('so it does behind a proxy that provides TLS', async () => {
  const files = certificate(NAME);
  let behind = 0;
  const proxy = tls.createServer({ cert: fs.readFileSync(files.cert), key: fs.readFileSync(files.key) }, (socket) => {
    const upstream = net.connect(behind, '127.0.0.1');
    socket.on('error', () => upstream.destroy()).pipe(upstream);
    upstream.on('error', () => socket.destroy()).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const { port } = proxy.address();
  const host = await startHost({}, { config: { remoteAccess: { hosts: [`${NAME}:${port}`], tls: 'proxy', port: 0 } } });
  await host.client.call('status');
  behind = Number(/paired devices on port (\d+)/.exec(host.log())[1]);
  await expectOnlyPairedDevices(host, port, files.cert);
});

test('a phone gets a long page compressed from any machine, and then what it asked for meanwhile', async () => {
  const config = { remoteAccess: { hosts: [NAME], tls: 'proxy', port: 0 } };
  const far = await startHost({}, { start: false });
  const host = await startHost({}, { config, start: false });
  // Over the backlog's limit as it is, and too small to fill the socket once compressed.
  const reply = 'a'.repeat(8_000_000);
  const threadIds = [host, far].map((each) =>
    seed(each, ({ thread, turn }) => {
      const id = thread();
      turn(id, 'Go.', [textItem(reply)]);
      return id;
    }),
  );
  await Promise.all([far.start(), host.start()]);
  await host.client.call('addMachine', { name: 'far', ...commandTo(far) });
  await listOf(host).thread(threadIds[1]);
  const { token } = await paired(host, 'phone');
  const port = /paired devices on port (\d+)/.exec(host.log())[1];
  const headers = { host: NAME, authorization: `Bearer ${token}` };
  for (const threadId of threadIds) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/api/live?thread=${threadId}`, { headers });
    onTestFinished(() => socket.terminate());
    socket.on('open', () => socket.send(JSON.stringify({ type: 'turns', before: 1 })));
    const upgraded = once(socket, 'upgrade');
    const frames = [];
    for await (const [data] of on(socket, 'message')) {
      frames.push(JSON.parse(data));
      if (frames.at(-1).type === 'turns') break;
    }
    expect(frames[0].thread.turns[0].items[1].text === reply).toBe(true);
    expect((await upgraded)[0].socket.bytesRead).toBeLessThan(reply.length / 20);
  }
});

test('a config that would listen further without names or TLS is refused as it is read', () => {
  const read = (remoteAccess) => () => parseConfig('config', Buffer.from(JSON.stringify({ remoteAccess })));
  const whole = { hosts: [NAME], tls: 'proxy', port: 4728, address: '0.0.0.0' };
  expect(read(whole)()).toEqual({ remoteAccess: whole });
  for (const tls of [undefined, false, 'off', { cert: 'a' }])
    expect(read({ ...whole, tls })).toThrow('remoteAccess.tls');
  for (const hosts of [undefined, [], ['*'], [`https://${NAME}`], [`${NAME}:99999`]])
    expect(read({ ...whole, hosts })).toThrow('remoteAccess.hosts');
  expect(read({ ...whole, address: NAME })).toThrow('remoteAccess.address');
});

test('a certificate that is missing, or for another name, stops the start with the reason', async () => {
  const host = await startHost({}, { start: false });
  const startWith = (tls) => {
    fs.writeFileSync(host.paths.config, JSON.stringify({ port: 0, remoteAccess: { hosts: [NAME], tls, port: 0 } }));
    return host.cli(['daemon', 'start']);
  };
  expect((await startWith({ cert: 'none.pem', key: 'none.pem' })).stderr).toMatch(/remoteAccess.tls: ENOENT.*none.pem/);
  expect((await startWith(certificate('other.test'))).stderr).toContain(`not for ${NAME}`);
});
