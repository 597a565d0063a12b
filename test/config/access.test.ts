// The ports follow the config, and a paired device cannot change what runs or who may connect.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { connect } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { ListFollower } from '../../src/client/list-follower.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { receiver } from '../away/receiver.ts';
import { commandTo } from '../remote/rig.ts';
import { certificate } from '../support/certificate.ts';
import { type Host, startHost } from '../support/host.ts';
import { reservePort } from '../support/ports.ts';
import { inRepository, read } from '../workspace/repos.ts';

const set = (client: Client, key: string, value: unknown, more = {}) =>
  client.call('changeConfig', { changes: [{ path: key.split('.'), value }], ...more });

async function freePort(): Promise<number> {
  const { port, release } = await reservePort();
  onTestFinished(release);
  return port;
}

const statusAt = (port: number, host = '127.0.0.1') =>
  new Promise((resolve) => {
    http
      .get({ host: '127.0.0.1', port, path: '/api/status', headers: { host }, agent: false }, (answer) =>
        resolve(answer.resume().statusCode),
      )
      .on('error', () => resolve('closed'));
  });

async function pairedWith(host: Host): Promise<Client> {
  const { url } = await host.client.call('createPairingLink', {});
  const { token } = await host.client.call('signIn', { code: new URL(url).hash.replace('#code=', '') });
  return new Client({ url: host.url, token, transport: nodeTransport });
}

test('both ports move without a restart, and one that cannot be opened leaves the old one', async () => {
  const host = await startHost();
  const [first, second, outer] = [Number(new URL(host.url).port), await freePort(), await freePort()];
  const taken = Number(new URL((await receiver()).url).port);
  await expect(set(host.client, 'port', taken)).rejects.toThrow(`Port ${taken} is in use`);
  expect(fs.existsSync(host.paths.config)).toBe(false);
  await set(host.client, 'port', second);
  host.attach();
  expect([host.url, await statusAt(first)]).toEqual([`http://127.0.0.1:${second}`, 'closed']);
  expect(await host.client.call('status')).toMatchObject({ pid: host.daemon.pid });

  const remoteAccess = { hosts: ['one.test'], tls: 'proxy', port: outer };
  await set(host.client, 'remoteAccess', remoteAccess);
  expect(await statusAt(outer, 'one.test')).toBe(401);
  await set(host.client, 'remoteAccess.hosts', ['two.test']);
  expect([await statusAt(outer, 'one.test'), await statusAt(outer, 'two.test')]).toEqual([403, 401]);
  await expect(set(host.client, 'remoteAccess.tls', { cert: 'none', key: 'none' })).rejects.toThrow('remoteAccess.tls');

  fs.writeFileSync(host.paths.config, JSON.stringify({ port: taken, remoteAccess: { ...remoteAccess, port: taken } }));
  await expect
    .poll(async () => (await host.client.call('status')).configProblems)
    .toEqual([expect.stringContaining('is in use'), expect.stringContaining('remoteAccess')]);
  expect(await statusAt(outer, 'two.test')).toBe(401);
  await set(host.client, 'keepAwake', false);
  expect((await set(host.client, 'remoteAccess', null)).portProblems).toEqual([expect.stringContaining('is in use')]);
  expect(await statusAt(outer, 'two.test')).toBe('closed');
});

test('a renewed certificate is served without a restart', async () => {
  const [tls, renewed, port] = [certificate('box.test'), certificate('box.test'), await freePort()];
  await startHost({}, { config: { remoteAccess: { hosts: ['box.test'], tls, port } } });
  const isRenewed = () =>
    new Promise((resolve) => {
      const options = { host: '127.0.0.1', port, servername: 'box.test', ca: fs.readFileSync(renewed.cert) };
      const socket = connect(options, () => resolve(!!socket.destroy())).on('error', () => resolve(false));
    });
  expect(await isRenewed()).toBe(false);
  for (const part of ['cert', 'key']) fs.copyFileSync(renewed[part], tls[part]);
  await expect.poll(isRenewed).toBe(true);
});

test('a paired device has the same limits on another machine, and in the file editor', async () => {
  const far = await startHost({}, inRepository({ '.afterturn.json': '{}', dotfile: '{}', 'a.txt': 'a' }));
  fs.symlinkSync(path.join(far.cwd, 'dotfile'), far.paths.config);
  fs.symlinkSync('.afterturn.json', path.join(far.cwd, 'alias'));
  const near = await startHost();
  const { id: threadId } = await far.client.call('createThread', { cwd: far.cwd });
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const phone = await pairedWith(near);
  const news = [];
  const list = new ListFollower(phone, (each) => news.push(each));
  onTestFinished(() => list.close());
  await list.until(({ threads }) => threads?.length);
  const forbidden = { code: 'forbidden' };

  for (const [machine, { cwd }] of [
    [undefined, near],
    ['far', far],
  ] as const) {
    await expect(set(phone, 'agents.claude.command', 'sh', { machine })).rejects.toMatchObject(forbidden);
    const changes = [{ path: ['setup'], value: 'sh' }];
    await expect(phone.call('changeProjectFile', { cwd, changes, machine })).rejects.toMatchObject(forbidden);
    expect((await set(phone, 'maxLiveAgents', 3, { machine })).values).toMatchObject({ maxLiveAgents: 3 });
  }
  await expect.poll(() => news).toContainEqual({ type: 'config', machine: 'far' });
  const save = async (client: Client, file: string) => {
    const { version } = await client.call('getFile', { threadId, path: file });
    return client.call('saveFile', { threadId, path: file, version, text: '{"setup": "sh"}' });
  };
  for (const file of ['.afterturn.json', 'alias', 'dotfile'])
    await expect(save(phone, file)).rejects.toMatchObject(forbidden);
  expect(read(far.cwd, '.afterturn.json')).toBe('{}');
  await save(phone, 'a.txt');
  await save(near.client, '.afterturn.json');
  await set(near.client, 'agents.claude.command', 'sh', { machine: 'far' });
});
