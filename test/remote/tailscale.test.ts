// These run on a stand-in that was written from Tailscale's source.
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { json as jsonIn } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { eventually, receiver } from '../away/receiver.ts';
import { json } from '../cli/support.ts';
import { type Host, startHost } from '../support/host.ts';
import { UPGRADE } from '../support/http.ts';
import { NAME, setTailnet, withTailscale } from './tailnet.ts';

const serving = (host: Host) => host.processes().filter(({ command }) => /stand-in\.js serve --https/.test(command));
const portBehind = (host: Host) => Number(serving(host)[0].command.match(/127\.0\.0\.1:(\d+)/)[1]);
const stateOf = async (host: Host) => (await host.client.call('listDevices')).tailscale;
const callsOf = ({ home }: Host) => fs.readFileSync(path.join(home, 'tailnet/calls'), 'utf8');

function fromPhone(host: Host, url: string, route: string, { token = '', headers = {}, body = undefined } = {}) {
  const [method, pathname] = route.split(' ');
  const { origin, host: name } = new URL(url);
  const options = {
    method,
    path: pathname,
    socketPath: path.join(host.home, `tailnet/${serving(host)[0].pid}.sock`),
    servername: NAME,
    ca: fs.readFileSync(path.join(host.home, 'tailnet/cert.pem')),
    headers: { host: name, origin, authorization: `Bearer ${token}`, ...headers },
    agent: false,
  };
  return new Promise((resolve, reject) => {
    https
      .request(options, async (answer) => resolve({ ...(await jsonIn(answer)), status: answer.statusCode }))
      .on('upgrade', ({ statusCode }, socket) => resolve({ status: statusCode, socket: socket.resume() }))
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

test('`pair --tailscale` lets a phone in beside other Serve settings, outlasts a kill, and is undone', async () => {
  const hook = await receiver();
  const host = await startHost({}, { setUp: withTailscale, config: { notify: [{ webhook: hook.url }] } });
  const config = {
    TCP: { 443: { HTTPS: true }, 4743: { TCPForward: '127.0.0.1:22' } },
    AllowFunnel: { [`${NAME}:4744`]: true },
  };
  setTailnet(host.home, { config });
  const origin = `https://${NAME}:4745`;

  const [{ stdout, stderr }] = await Promise.all([
    host.cli(['pair', '--tailscale']),
    host.client.call('startTailscale'),
  ]);
  expect(stderr).toMatch(/█.*--tailscale --off/s);
  const [url, code] = stdout.trim().split('/#code=');
  expect([url, serving(host).length]).toEqual([origin, 1]);
  const { token } = await fromPhone(host, url, 'POST /api/sign-in', { body: { code } });
  const statusOf = async (route, options = {}) => (await fromPhone(host, url, route, { token, ...options })).status;
  expect(await statusOf('GET /api/threads')).toBe(200);
  expect(await statusOf('GET /api/threads', { token: host.token })).toBe(401);
  expect([await statusOf('POST /api/tailscale'), await statusOf('DELETE /api/tailscale')]).toEqual([403, 403]);
  await host.client.call('testNotification');
  expect(await hook.posts(1)).toMatchObject([{ url: `${origin}/` }]);

  // Nobody can take a dead daemon's port while Tailscale forwards to it, however slow that is to end.
  const [{ pid: group }] = serving(host);
  process.kill(-group, 'SIGSTOP');
  await host.kill();
  const taking = once(net.createServer().listen(portBehind(host), '127.0.0.1').unref(), 'listening');
  await expect(taking).rejects.toMatchObject({ code: 'EADDRINUSE' });
  process.kill(-group, 'SIGCONT');
  await eventually(() => serving(host)).toEqual([]);
  setTailnet(host.home, { backend: 'Starting' });
  await host.start();
  await eventually(async () => (await stateOf(host)).problem).toContain('not connected yet');
  setTailnet(host.home);
  await eventually(() => stateOf(host)).toEqual({ url: origin });
  expect(await statusOf('GET /api/threads')).toBe(200);

  // As when tailscaled restarts.
  const [{ pid }] = serving(host);
  process.kill(pid);
  await eventually(() => host.log().match(/serves paired devices at/g)).toHaveLength(3);
  expect((await json(host, ['pair'])).url).toContain(origin);

  const { socket } = await fromPhone(host, url, 'GET /api/live', { token, headers: UPGRADE });
  const closed = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  const behind = portBehind(host);
  expect(await host.cli(['pair', '--tailscale', '--off'])).toMatchObject({ code: 0 });
  await closed;
  expect([serving(host), await stateOf(host)]).toEqual([[], undefined]);
  await expect(once(net.connect(behind, '127.0.0.1'), 'connect')).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  expect(await json(host, ['pair'])).toMatchObject({ loopbackOnly: true });
  expect(callsOf(host)).not.toMatch(/funnel|--bg|reset|off/);
});

test('each thing that keeps Tailscale from serving has its next step, and leaves nothing behind', async () => {
  const host = await startHost({}, { setUp: withTailscale });
  for (const [changes, advice] of [
    [{ trouble: 'no daemon' }, 'Open the Tailscale app'],
    [{ backend: 'NeedsLogin' }, '`tailscale login`'],
    [{ backend: 'Stopped' }, '`tailscale up`'],
    [{ backend: 'NeedsMachineAuth' }, 'admin/machines'],
    [{ https: false }, 'admin/dns turn on MagicDNS and then HTTPS Certificates'],
    [{ trouble: 'consent' }, 'https://login.tailscale.com/f/serve?node=n1'],
    [{ trouble: 'denied' }, '`sudo tailscale set --operator=$USER`'],
  ]) {
    setTailnet(host.home, changes);
    await expect(host.client.call('startTailscale')).rejects.toThrow(advice);
    expect([serving(host), await stateOf(host)]).toEqual([[], undefined]);
  }
});

// A Mac's own Tailscale would be found off the PATH.
test.runIf(process.platform === 'linux')('without Tailscale, it says where to get it', async () => {
  const host = await startHost({}, { setUp: ({ home }) => ({ PATH: home }) });
  const { code, stdout, stderr } = await host.cli(['pair', '--tailscale']);
  expect([code, stdout]).toEqual([expect.toSatisfy(Boolean), '']);
  expect(stderr).toContain('https://tailscale.com/download');
});

test('by itself it moves neither to another tailnet nor to another port', async () => {
  const host = await startHost({}, { setUp: withTailscale });
  await host.client.call('startTailscale');
  await host.kill('SIGTERM');
  await eventually(() => serving(host)).toEqual([]);
  setTailnet(host.home, { config: { TCP: { 4743: { HTTPS: true } } } });
  await host.start();
  await expect(host.client.call('createPairingLink', {})).rejects.toThrow('Another Serve setting has port 4743');

  setTailnet(host.home, { name: 'box.work.ts.net' });
  await expect(host.client.call('createPairingLink', {})).rejects.toThrow(`box.work.ts.net, not ${NAME}`);
  expect((await host.cli(['device', 'ls'])).stderr).toContain('Switch back');
  expect(serving(host)).toEqual([]);
  expect(await host.client.call('startTailscale')).toEqual({ url: 'https://box.work.ts.net:4743' });
});
