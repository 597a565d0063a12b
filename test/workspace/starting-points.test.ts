// A thread can start on an existing branch or on a pull request, and never deletes a branch that it did not make.
import path from 'node:path';
import { expect, test } from 'vitest';
import { startProject } from '../merge/rig.ts';
import { commitAll, git, listed, read, turnOf, withRemote, write } from './repos.ts';

/** `publish` pushes a commit from another clone, so that the project has not seen it. */
async function withOthers(files = {}) {
  const host = await startProject(files, {}, { setUp: withRemote });
  git(path.join(host.home, 'remote.git'), 'symbolic-ref', 'HEAD', 'refs/heads/main');
  git(host.home, 'clone', '-q', 'remote.git', 'other');
  const other = path.join(host.home, 'other');
  function publish(changed: Record<string, string>, ...refs: string[]) {
    git(other, 'switch', '-q', '--detach', 'origin/main');
    commitAll(other, changed);
    git(other, 'push', '-q', 'origin', ...refs.map((ref) => `HEAD:refs/${ref}`));
  }
  return { host, publish, branches: () => git(host.cwd, 'branch', '--format=%(refname:short)').split('\n') };
}

test('a local, a remote and a checked-out branch', async () => {
  const { host, publish, branches } = await withOthers();
  git(host.cwd, 'branch', 'local');
  publish({ 'fix.txt': 'fix' }, 'heads/team/fix');
  const local = await host.thread({ onBranch: 'local' });
  const remote = await host.follow((await host.cli(['run', '--on-branch', 'team/fix', 'hello', '-d'])).stdout.trim());
  const second = await host.thread({ onBranch: 'team/fix' });
  expect([local, remote, second].map(({ view }) => git(view.cwd, 'branch', '--show-current'))).toEqual([
    'local',
    'team/fix',
    expect.stringMatching(/^afterturn\/team-fix-/),
  ]);
  expect(git(remote.view.cwd, 'rev-parse', '--abbrev-ref', '@{upstream}')).toBe('origin/team/fix');
  expect(listed(await remote.call('getDiff', { view: 'branch' }))).toEqual(['add fix.txt']);
  expect(JSON.stringify((await turnOf(second, 'hello')).items)).toContain('team/fix is checked out in');
  for (const input of [
    { onBranch: 'nowhere' },
    { onBranch: 'a:b' },
    { onBranch: 'local', branch: 'x' },
    { pullRequest: '9' },
  ])
    await expect(host.thread(input)).rejects.toMatchObject({ code: 'invalid_input' });

  commitAll(local.view.cwd, { 'new.txt': 'new' });
  for (const thread of [local, remote, second])
    expect(await thread.call('deleteThread', { worktree: 'discard' })).toEqual({});
  expect([branches(), git(host.cwd, 'show', 'local:new.txt')]).toEqual([['local', 'main', 'team/fix'], 'new']);
});

test("a fork's pull request gets no trust, setup or secrets from the project, and the project's own does", async () => {
  const setup = 'sh setup.sh';
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'make check' }] }] };
  const { host, publish, branches } = await withOthers({
    '.afterturn.json': JSON.stringify({ setup, teardown: 'touch ~/torn-down' }),
    'setup.sh': 'echo ran >> ~/setups',
    '.worktreeinclude': 'env.local',
    '.claude/settings.json': JSON.stringify({ hooks }),
  });
  write(host.cwd, { 'env.local': 'secret' });
  await host.client.call('setTrust', { cwd: host.cwd });
  publish({ 'own.txt': 'own' }, 'heads/own', 'merge-requests/1/head');
  publish({ Makefile: 'check:\n\ttrue\n' }, 'pull/2/head');

  const own = await host.thread({ pullRequest: '1', setup });
  await own.until(({ worktree }) => worktree.setup.status === 'completed');
  expect([own.view.worktree.branch, read(own.view.cwd, 'env.local')]).toEqual(['own', 'secret']);
  expect((await host.client.call('getTrust', { cwd: own.view.cwd })).trusted).toBe(true);

  await expect(host.thread({ pullRequest: 'https://forge.test/other/project/pull/2' })).rejects.toThrow(/No remote/);
  const fork = await host.thread({ pullRequest: `https://forge.test/${path.basename(host.home)}/remote/pull/2/files` });
  expect(listed(await fork.call('getDiff', { view: 'branch' }))).toEqual(['add Makefile']);
  expect([read(fork.view.cwd, 'env.local'), fork.view.worktree.setup]).toEqual([undefined, undefined]);
  await expect(fork.send('hello')).rejects.toMatchObject({ code: 'folder_untrusted' });
  await expect(fork.call('runSetup')).rejects.toMatchObject({ code: 'setup_unapproved' });
  expect([await fork.call('deleteThread'), branches()]).toEqual([{}, ['main', 'own']]);
  expect([read(host.home, 'setups'), read(host.home, 'torn-down')]).toEqual(['ran\n', undefined]);
});
