// Another user of the machine can take a dead daemon's port, and connect to a living one's.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { addressOf } from '../../src/client/announcement.ts';
import { findDaemon } from '../../src/client/local.ts';
import { byLsof, isOwnConnection } from '../../src/system/socket-owner.ts';
import { startHost } from '../support/host.ts';
import { rawRequest } from '../support/http.ts';

const NOBODY = { uid: 65534, gid: 65534, cwd: '/', env: {} };
const canBeAnother = process.platform === 'linux' && process.getuid() === 0;

async function listenOn(port = 0) {
  const server = createServer();
  onTestFinished(() => void server.close());
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server;
}

/** Bash can open a connection, and lies where every user can run it. */
const bashTo = (port: string | number, then: string) => ['-c', `exec 3<>/dev/tcp/127.0.0.1/${port}; ${then}`];

test("no client connects to a dead daemon's port, and what they send a living one ends with it", async () => {
  const host = await startHost();
  const client = await findDaemon(host.paths);
  const { token } = addressOf(host.paths);
  const announced = JSON.parse(fs.readFileSync(host.paths.announcement, 'utf8'));
  await host.kill();
  const stranger = await listenOn(Number(new URL(host.url).port));
  let connections = 0;
  stranger.on('connection', (socket) => {
    connections++;
    socket.destroy();
  });
  // Only Linux shows that the pid has gone to another process.
  for (const pid of process.platform === 'linux' ? [announced.pid, process.pid] : [announced.pid]) {
    fs.writeFileSync(host.paths.announcement, JSON.stringify({ ...announced, pid }));
    await expect(client.call('status')).rejects.toMatchObject({ code: 'daemon_unavailable' });
    await new Promise<void>((closed) => client.connect({}, { frame() {}, closed }));
    expect([await findDaemon(host.paths), connections]).toEqual([undefined, 0]);
  }
  await new Promise((closed) => stranger.close(closed));

  await host.start();
  expect((await client.call('status')).pid).toBe(host.daemon.pid);
  expect((await rawRequest(host, 'GET /api/status', { token })).status).toBe(401);
});

test.runIf(canBeAnother)("a browser's or a phone's token, and a link, are useless to another user", async () => {
  const host = await startHost();
  const codeOf = async (call) => new URL((await host.client.call(call)).url).hash.replace('#code=', '');
  async function asAnother(line: string, headers: string[], body = '') {
    const all = ['host: 127.0.0.1', `content-length: ${body.length}`, ...headers];
    const request = `${line} HTTP/1.1\r\n${all.join('\r\n')}\r\n\r\n${body}`;
    const args = [
      ...bashTo(new URL(host.url).port, 'printf %s "$0" >&3; read -r _ status _ <&3; echo $status'),
      request,
    ];
    return Number((await promisify(execFile)('/bin/bash', args, NOBODY)).stdout);
  }
  for (const call of ['createSignInLink', 'createPairingLink']) {
    const code = await codeOf(call);
    expect(await asAnother('POST /api/sign-in', [], JSON.stringify({ code }))).toBe(403);
    const { token } = await host.client.call('signIn', { code });
    const bearer = `authorization: Bearer ${token}`;
    expect(await asAnother('GET /api/status', [bearer])).toBe(403);
    expect(await asAnother('GET /api/live', [bearer, 'connection: upgrade', 'upgrade: websocket'])).toBe(403);
    expect((await rawRequest(host, 'GET /api/status', { token })).status).toBe(200);
  }
  expect(await asAnother('GET /api/status', [`authorization: Bearer ${host.token}`])).toBe(200);
});

test.runIf(canBeAnother)("another user's connection does not pass for root's once it is closed", async () => {
  const server = await listenOn();
  const { port } = server.address();
  const checks = fs.existsSync('/usr/bin/lsof') ? [isOwnConnection, byLsof] : [isOwnConnection];
  async function verdictsOn(open: () => void) {
    open();
    const [{ remoteAddress, remotePort, localAddress, localPort }] = await once(server, 'connection');
    return () => Promise.all(checks.map((check) => check({ remoteAddress, remotePort, localAddress, localPort })));
  }
  const own = await verdictsOn(() => connect(port, '127.0.0.1').unref());
  expect(await own()).not.toContain(false);
  let child: ReturnType<typeof spawn>;
  const other = await verdictsOn(() => {
    child = spawn('/bin/bash', bashTo(port, 'read'), NOBODY);
  });
  expect(await other()).not.toContain(true);
  child.stdin.end();
  await once(child, 'exit');
  expect(await other()).not.toContain(true);
});
