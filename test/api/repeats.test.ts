import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { commandTo } from '../remote/rig.ts';
import { type Host, startHost } from '../support/host.ts';
import { git, inRepository, read, write } from '../workspace/repos.ts';

const keyed =
  (host: Host, key: string) =>
  (name, args = {}) =>
    host.client.call(name, args, undefined, { key });

/** Its hook counts the commits that begin, and holds each until the file `go` exists. */
async function hostWithSlowCommits() {
  const host = await startHost({}, inRepository());
  const hook = '#!/bin/sh\necho begun >> ~/commits\nuntil [ -f ~/go ]; do sleep 0.05; done\n';
  write(host.cwd, { '.git/hooks/pre-commit': hook }, 0o755);
  write(host.cwd, { 'a.txt': 'one\n' });
  await host.client.call('setTrust', { cwd: host.cwd, trusted: true });
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd });
  const commit = () => keyed(host, 'commit')('commit', { threadId, message: 'Add a' });
  return { host, threadId, commit, begun: () => vi.waitUntil(() => read(host.home, 'commits')) };
}

test('a repeat joins the call that runs, and gets its answer afterwards, also from the next daemon', async () => {
  const { host, threadId, commit, begun } = await hostWithSlowCommits();
  const first = commit();
  await begun();
  const [second, cancelled] = [commit(), host.client.call('cancelCall', { key: 'commit' })];
  write(host.home, { go: '' });
  const answer = await first;
  expect([await second, await cancelled]).toEqual([answer, { arrived: true }]);
  const fork = () => keyed(host, 'fork')('forkThread', { threadId });
  const forked = await fork();

  await host.kill();
  await host.start();
  write(host.cwd, { 'b.txt': 'two\n' });
  expect([await commit(), await fork()]).toEqual([answer, forked]);
  expect([read(host.home, 'commits'), git(host.cwd, 'status', '--short')]).toEqual(['begun\n', '?? b.txt']);
  expect((await host.client.call('listThreads')).threads).toHaveLength(2);
});

test('a commit that a restart cut short is not begun again, and its repeat says so', async () => {
  const { host, commit, begun } = await hostWithSlowCommits();
  const first = commit().catch((error) => error);
  await begun();
  await host.kill();
  expect((await first).message).toContain('Check whether that took effect');
  write(host.home, { go: '' });
  await host.start();
  await expect(commit()).rejects.toMatchObject({ code: 'interrupted' });
  expect(read(host.home, 'commits')).toBe('begun\n');
});

test('a key serves one call, is free again after a failure, can be barred, and leaves nothing readable', async () => {
  const host = await startHost();
  const create = (key: string, input = {}) => keyed(host, key)('createThread', { cwd: host.cwd, ...input });
  await expect(create('one', { cwd: path.join(host.cwd, 'missing') })).rejects.toMatchObject({
    code: 'folder_missing',
  });
  await create('one');
  await expect(create('one', { title: 'Another' })).rejects.toThrow('belongs to another call');
  await expect(create('x'.repeat(201))).rejects.toThrow('1 to 200');

  expect(await host.client.call('cancelCall', { key: 'late' })).toEqual({ arrived: false });
  await expect(create('late')).rejects.toMatchObject({ code: 'already_closed' });
  expect((await host.client.call('listThreads')).threads).toHaveLength(1);

  const code = (await host.client.call('createSignInLink', {})).url.split('code=')[1];
  const signIn = () => keyed(host, 'sign-in')('signIn', { code });
  const { token } = await signIn();
  expect(await signIn()).toEqual({ token });
  await host.kill('SIGTERM');
  expect(fs.readFileSync(host.paths.database).includes(token)).toBe(false);
});

test("a repeat on another machine's thread is answered there, even once the thread is gone", async () => {
  const far = await startHost();
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const { id: threadId } = await near.client.call('createThread', { machine: 'far', cwd: far.cwd });
  const fork = () => keyed(near, 'fork')('forkThread', { threadId });
  const remove = () => keyed(near, 'delete')('deleteThread', { threadId });
  expect((await fork()).id).toBe((await fork()).id);
  const answer = await remove();
  await vi.waitUntil(async () => (await near.client.call('listThreads')).threads.every(({ id }) => id !== threadId));
  expect(await remove()).toEqual(answer);
  expect((await far.client.call('listThreads')).threads).toHaveLength(1);
});
