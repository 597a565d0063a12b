import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { NAME, setTailnet, withTailscale } from '../remote/tailnet.ts';
import { type Host, startHost } from '../support/host.ts';
import { rawRequest, UPGRADE } from '../support/http.ts';
import { addMachine, servingThread } from './rig.ts';

/** Requests a URL through `via`, the test's own daemon or stand-in. It resolves as soon as the headers are there. */
function send(via: object, href: string, { headers = {}, body = undefined } = {}) {
  const url = new URL(href);
  const options = { ...via, path: url.pathname + url.search, method: body ? 'POST' : 'GET', agent: false };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? https : http)
      .request({ ...options, headers: { host: url.host, ...headers } }, (answer) =>
        resolve(answer.on('error', () => {})),
      )
      .on('upgrade', (answer, socket) => resolve({ ...answer, socket: socket.on('error', () => {}).resume() }))
      .on('error', reject)
      .end(body);
  });
}

const loopback = (host: Host) => ({ host: '127.0.0.1', port: new URL(host.url).port });
const closed = (stream) => new Promise((resolve) => stream.once('close', resolve).resume());

async function enter(via: object, { url, origin }) {
  const cookie = (await send(via, url)).headers['set-cookie'][0].split(';')[0];
  const get = (target: string, { headers = {}, body = undefined } = {}) =>
    send(via, origin + target, { headers: { cookie, ...headers }, body });
  return { cookie, origin, get };
}

async function tokenFrom(host: Host, { url }): Promise<string> {
  return (await host.client.call('signIn', { code: url.split('#code=')[1] })).token;
}

test.each(['this', 'another'])(
  "on %s machine, only a thread's own port is forwarded, until the device is revoked",
  async (where) => {
    const home = await startHost();
    const host = where === 'this' ? home : await startHost();
    const [mine, other] = [await servingThread(home), await servingThread(home)];
    if (host !== home) await addMachine(host, home);
    const { threadId, port } = mine;
    const via = loopback(host);

    for (const foreign of [other.port, Number(new URL(home.url).port), Number(new URL(home.model.url).port)])
      await expect(host.client.call('openPreview', { threadId, port: foreign })).rejects.toThrow(
        'No process of this thread',
      );
    await expect(host.client.call('openPreview', { threadId: 'none', port })).rejects.toMatchObject({
      code: 'not_found',
    });
    await expect(host.client.call('openPreview', { threadId, port, from: 'http://else.test' })).rejects.toThrow(
      'not served at',
    );

    const token = await tokenFrom(host, await host.client.call('createSignInLink', {}));
    const open = async () => {
      const request = { token, body: JSON.stringify({ port }), headers: { 'content-type': 'application/json' } };
      return JSON.parse((await rawRequest(host, `POST /api/threads/${threadId}/preview`, request)).body);
    };
    const [link, unused] = [await open(), await open()];
    const { cookie, origin, get } = await enter(via, link);
    const neighbour = await host.client.call('openPreview', { threadId: other.threadId, port: other.port });
    const before = mine.seen().length;
    for (const [href, headers] of [
      [link.url, {}],
      [origin, {}],
      [origin, UPGRADE],
      [origin, { authorization: `Bearer ${host.token}` }],
      [origin, { cookie: cookie.replace(/=./, '=_') }],
      [origin.replace('//', '//sign-in.'), { cookie }],
      [neighbour.origin, { cookie }],
    ])
      expect((await send(via, href, { headers })).statusCode, href).toBe(401);
    expect((await get('/', { headers: { ...UPGRADE, origin: neighbour.origin } })).statusCode).toBe(403);
    expect((await rawRequest(host, 'GET /api/threads', { token: cookie.split('=')[1] })).status).toBe(401);
    expect(mine.seen().length).toBe(before);

    const upload = 'x'.repeat(3_000_000);
    const headers = { cookie: `a=1; ${cookie}`, origin, referer: `${origin}/from`, 'x-forwarded-host': 'front' };
    expect((await text(await get('/api/threads', { headers, body: upload }))).length).toBe(upload.length);
    const local = `localhost:${port}`;
    expect(mine.seen().at(-1).headers).toEqual({
      host: local,
      origin: `http://${local}`,
      referer: `http://${local}/from`,
      cookie: 'a=1',
      connection: 'keep-alive',
      'content-length': '3000000',
    });
    const redirect = await get(`/?status=302&location=http://${local}/next&cache-control=public&alt-svc=x`);
    expect(redirect.headers).toMatchObject({ location: `${origin}/next`, 'cache-control': 'private' });
    expect(redirect.headers['alt-svc']).toBeUndefined();
    expect((await get('/raw?body=nonsense')).statusCode).toBe(502);
    await expect(get(`/raw?body=${encodeURIComponent('HTTP/1.1 042 Odd\r\n\r\n')}`)).rejects.toThrow();

    await host.kill();
    await host.start();
    const [endless, { socket }] = [await get('/endless'), await get('/', { headers: { ...UPGRADE, origin } })];
    expect(String(await once(endless, 'data'))).toBe('first');
    const last = await open();
    const [device] = (await host.client.call('listDevices')).devices;
    await Promise.all([closed(endless), closed(socket), host.client.call('revokeDevice', { deviceId: device.id })]);
    await expect.poll(() => mine.seen().at(-1).url).toBe('closed');
    for (const answer of [get('/'), send(via, unused.url), send(via, last.url)])
      expect((await answer).statusCode).toBe(401);
  },
);

test('through Tailscale, each preview gets a Serve port of its own, which ends with Tailscale', async () => {
  const host = await startHost({}, { setUp: withTailscale });
  setTailnet(host.home, { config: { TCP: { 14700: { HTTPS: true } } } });
  const { threadId, port, seen } = await servingThread(host);
  await host.client.call('startTailscale');
  const serving = () => host.processes().filter(({ command }) => /stand-in\.js serve --https/.test(command));
  const tailnet = (at: number) => ({
    socketPath: path.join(
      host.home,
      `tailnet/${serving().find(({ command }) => command.includes(`=${at} `)).pid}.sock`,
    ),
    servername: NAME,
    ca: fs.readFileSync(path.join(host.home, 'tailnet/cert.pem')),
  });
  const token = await tokenFrom(host, await host.client.call('createPairingLink', {}));
  const open = async () => {
    const request = { headers: { authorization: `Bearer ${token}` }, body: JSON.stringify({ port }) };
    return JSON.parse(
      await text(await send(tailnet(4743), `https://${NAME}:4743/api/threads/${threadId}/preview`, request)),
    );
  };

  const [link, again] = await Promise.all([open(), open()]);
  expect([link.origin, again.origin, serving().length]).toEqual([`https://${NAME}:14701`, link.origin, 2]);
  expect((await send(tailnet(14701), link.origin)).statusCode).toBe(401);
  const { get, cookie } = await enter(tailnet(14701), link);
  const [stored] = (await get('/?set-cookie=a=1')).headers['set-cookie'];
  expect(stored).toMatch(/^p14701\.a=.*1; HttpOnly; Secure$/);
  const own = stored.split(';')[0];
  const forged = [own.replace('.a=', '.b='), `${own}0`, own.replace('14701', '14702'), 'p14701.c=3', 'd=4'];
  await get('/', { headers: { cookie: [...forged, own, cookie].join('; ') } });
  expect(seen().at(-1).headers.cookie).toBe('a=1');
  const { socket } = await get('/', { headers: { ...UPGRADE, origin: link.origin } });
  await Promise.all([closed(socket), host.client.call('stopTailscale')]);
  await expect.poll(serving).toEqual([]);
  await host.client.call('startTailscale');
  expect((await open()).origin).toBe(link.origin);
});
