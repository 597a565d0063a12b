import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROUTES } from '../../src/protocol/routes.ts';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { rawRequest, UPGRADE } from '../support/http.ts';

test('every call but signing in and the secret URL of a trigger needs the token', async () => {
  const host = await startHost();
  for (const [name, { http }] of Object.entries(ROUTES)) {
    for (const token of ['', 'wrong', `${host.token}x`]) {
      const { status, error } = await rawRequest(host, http.replace(' ', ' /api'), { token });
      expect([name, status, error.code]).toEqual([
        name,
        ...({ signIn: [400, 'invalid_input'], postToTrigger: [404, 'not_found'] }[name] ?? [401, 'unauthorized']),
      ]);
    }
  }
});

test.for([
  ['a call', 'GET /api/threads', {}, 200],
  ['the live socket', 'GET /api/live', UPGRADE, 101],
])('%s refuses foreign pages and host names', async ([, route, base, accepted]) => {
  const host = await startHost();
  const statusWith = async (headers, token = host.token) =>
    (await rawRequest(host, route, { headers: { ...base, ...headers }, token })).status;
  expect(await statusWith({ origin: host.url })).toBe(accepted);
  expect(await statusWith({ host: 'localhost:8000', origin: 'http://localhost:8000' })).toBe(accepted);
  expect(await statusWith({}, '')).toBe(401);
  // Another port on loopback is another origin: that is where people run dev servers.
  for (const origin of ['http://other.example', 'http://127.0.0.1:1', 'null'])
    expect(await statusWith({ origin })).toBe(403);
  for (const name of ['other.example', '127.0.0.1.other.example', 'localhost@other.example'])
    expect(await statusWith({ host: name })).toBe(403);
});

test("a browser's socket carries its token as a protocol, which is never echoed", async () => {
  const host = await startHost();
  const headers = { ...UPGRADE, 'sec-websocket-protocol': `bearer.${host.token}, afterturn` };
  expect(await rawRequest(host, 'GET /api/live', { headers, token: '' })).toMatchObject({
    status: 101,
    headers: { 'sec-websocket-protocol': 'afterturn' },
  });
});

test('a sign-in link works once, and the token that it gives outlives a restart', async () => {
  const host = await startHost();
  const code = new URL((await host.client.call('createSignInLink')).url).hash.replace('#code=', '');
  const signIn = () => rawRequest(host, 'POST /api/sign-in', { body: JSON.stringify({ code }), token: '' });
  const { token } = JSON.parse((await signIn()).body);
  expect((await signIn()).error).toMatchObject({
    code: 'unauthorized',
    message: expect.stringContaining('afterturn open'),
  });
  const ownerToken = host.token;
  await host.kill();
  await host.start();
  expect([host.token, token === ownerToken]).toEqual([ownerToken, false]);
  expect((await rawRequest(host, 'GET /api/status', { token })).status).toBe(200);
});

test('no path parameter leaves its folder', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const { id } = await thread.call(
    'uploadAttachment',
    { name: '../../token', mediaType: 'text/plain' },
    Buffer.from('mine'),
  );
  expect(fs.readdirSync(path.join(host.paths.attachments, thread.id))).toEqual([id]);
  for (const route of [
    `GET /api/threads/${thread.id}/attachments/..%2F..%2Ftoken`,
    'GET /api/threads/..%2F/attachments/token',
    'DELETE /api/threads/..%2F',
    `DELETE /api/threads/${thread.id}%00`,
    'GET /api/threads/%E0%A4%A',
  ]) {
    expect([400, 404], route).toContain((await rawRequest(host, route)).status);
  }
  for (const page of ['/../daemon.js', '/%2e%2e/daemon.js', '/..%2fdaemon.js']) {
    // Once the web app is built, a path that names no file of it can get its page.
    const { status, body } = await rawRequest(host, `GET ${page}`);
    expect(`${status} ${body}`, page).toMatch(/^(404 $|200 <!doctype html>)/);
  }
  const attachments = [{ id: '../../token', name: 'a', mediaType: 'text/plain', bytes: 1 }];
  await expect(thread.send('read it', { attachments })).rejects.toMatchObject({ code: 'not_found' });
});

test("the data is private, and neither the token nor the agent's key reaches a file or the other's place", async () => {
  const secret = 'sk-a-key-that-must-not-be-stored';
  const host = await startHost(
    { go: [use(shell('env > seen.txt')), say('done')] },
    { setUp: () => ({ ANTHROPIC_API_KEY: secret }) },
  );
  const thread = await host.thread();
  await thread.send('##go');
  await thread.call('answerRequest', { requestId: (await thread.request()).id, decision: 'allow' });
  await thread.ended(1);
  expect(fs.readFileSync(path.join(host.cwd, 'seen.txt'), 'utf8')).not.toContain(host.token);
  for (const folder of [host.paths.folder, host.paths.sockets]) expect(fs.statSync(folder).mode & 0o077).toBe(0);
  expect(fs.statSync(host.paths.token).mode & 0o177).toBe(0);
  const files = fs
    .readdirSync(host.paths.folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  const holding = (text) =>
    files
      .filter((file) => fs.readFileSync(path.join(file.parentPath, file.name)).includes(text))
      .map(({ name }) => name);
  expect([holding(host.token), holding(secret)]).toEqual([['token'], []]);
});
