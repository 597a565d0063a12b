// Archiving removes a worktree that is done with, and restoring brings it back.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { after, gate } from '../../src/scripted/steps.ts';
import { HOLD, holding, startProject, worktreeWith } from '../merge/rig.ts';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { begin, commitAll, git, listed, read, runs, standIn, turnOf, write } from './repos.ts';

const archive = async (thread, more = {}) =>
  (await thread.call('updateThread', { archived: true, ...more })).keptWorktree;
const branches = ({ cwd }) => git(cwd, 'branch', '--format=%(refname:short)').split('\n');

test('a merged worktree goes, its diffs stay, and a message or a restore brings it back', async () => {
  const start = gate();
  const [edit, done] = runs('echo one > a.txt');
  const host = await startProject({}, { edit: [after(start, edit), done], look: runs('cp a.txt seen.local') });
  const thread = await worktreeWith(host, 'work', {}, { setup: 'echo ran >> ~/setups' });
  const { root } = thread;
  const turn = await begin(thread, '##edit', start);
  await thread.ended(1);
  commitAll(host.cwd, { 'other.txt': 'other' });
  await thread.merge({ method: 'squash' });

  expect((await host.cli(['archive', thread.id])).stdout).toContain('Its worktree is removed.');
  expect([fs.readdirSync(host.paths.worktrees), git(host.cwd, 'worktree', 'list').includes('\n')]).toEqual([[], false]);
  await host.kill();
  await host.start();
  const diff = await thread.call('getDiff', { turn });
  expect([diff, await thread.call('getDiff', { view: 'branch' })].map(listed)).toEqual([
    ['edit a.txt'],
    ['edit a.txt'],
  ]);
  const { before, after: now } = diff.files[0];
  expect((await thread.call('getPatch', { before: before.id, after: now.id })).patch).toContain('+one');
  await expect(thread.call('openTerminal', { cols: 80, rows: 24 })).rejects.toThrow(/Restore the thread/);

  const { sessionId } = await thread.call('getResumeCommand');
  expect(listed(await thread.call('getDiff', { turn: (await turnOf(thread, '##look')).id }))).toEqual([]);
  expect([read(root, 'seen.local'), read(host.home, 'setups'), thread.view.archived]).toEqual([
    'one\n',
    'ran\nran\n',
    false,
  ]);
  expect(await thread.call('getResumeCommand')).toMatchObject({ sessionId });

  expect((await archive(thread)).reason).toContain('seen.local');
  fs.rmSync(`${root}/seen.local`);
  expect(await archive(thread)).toBeUndefined();
  git(host.cwd, 'branch', '-D', 'work');
  await thread.call('updateThread', { archived: false });
  expect([read(root, 'a.txt'), git(root, 'branch', '--show-current')]).toEqual(['one\n', 'work']);
  await archive(thread);
  expect([await thread.call('deleteThread'), branches(host)]).toEqual([{}, ['main']]);
});

test('a typed setup command does not run again unasked on work that is not merged', async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work', {}, { setup: 'echo ran >> ~/setups' });
  await thread.until(({ worktree }) => worktree.setup.status === 'completed');
  const before = git(host.cwd, 'rev-parse', 'main');
  commitAll(thread.root, { 'b.txt': 'b' });
  git(host.cwd, 'merge', '-q', 'work');
  expect(await archive(thread)).toBeUndefined();
  git(host.cwd, 'reset', '-q', '--hard', before);
  const { worktree } = await thread.call('updateThread', { archived: false });
  expect(worktree.setup).toMatchObject({ status: 'failed', failure: expect.stringContaining('not merged') });
  expect([read(thread.root, 'b.txt'), read(host.home, 'setups')]).toEqual(['b', 'ran\n']);
});

test('unmerged work, a fork and a server each keep it, and a stash outlives it', async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work');
  const { root } = thread;
  commitAll(root, { 'b.txt': 'b' });
  expect((await archive(thread)).reason).toBe('Its branch is not merged into main.');
  git(host.cwd, 'merge', '-q', 'work');
  write(root, { 'a.txt': 'stashed' });
  git(root, 'stash', '-q');
  const fork = await host.follow((await thread.call('forkThread')).id);
  expect((await archive(thread)).reason).toBe('Another thread works in it.');

  const serve = "require('net').createServer().listen(0, '127.0.0.1', () => console.log('up'))";
  const server = spawn(process.execPath, ['-e', serve], { cwd: root });
  onTestFinished(() => void server.kill());
  await once(server.stdout, 'data');
  expect((await archive(fork)).reason).toMatch(/^A server still runs in it, on port \d+/);
  server.kill();
  await once(server, 'exit');
  expect([await archive(fork), fs.existsSync(root), git(host.cwd, 'show', 'stash:a.txt')]).toEqual([
    undefined,
    false,
    'stashed',
  ]);

  git(host.cwd, 'switch', '-q', 'work');
  const { worktree } = await thread.call('updateThread', { archived: false });
  expect([worktree.branch, read(root, 'b.txt')]).toEqual([expect.stringMatching(/^afterturn\/work-/), 'b']);
  expect((await fork.load()).worktree).toMatchObject({ branch: worktree.branch });
  expect((await fork.load()).worktree.removed).toBeUndefined();
});

test('a kill while a worktree goes or comes back leaves it gone, and it can still be restored', async () => {
  const stalling = `/usr/bin/git "$@"; code=$?; case "$*" in *"worktree add"*|*"worktree remove"*) ${HOLD};; esac; exit $code`;
  const host = await startProject({}, {}, { setUp: ({ home }) => standIn(home, 'git', stalling) });
  const thread = await worktreeWith(host, 'work');
  for (const archived of [true, false]) {
    const hold = holding(host);
    const cutOff = thread.call('updateThread', { archived }).catch(() => {});
    await expect.poll(hold.isReached).toBe(true);
    await host.kill();
    await cutOff;
    hold.release();
    await host.start();
    expect([(await thread.load()).worktree.removed, fs.readdirSync(host.paths.worktrees)]).toEqual([
      expect.anything(),
      [],
    ]);
  }
  await turnOf(thread, 'hello');
  expect(read(thread.root, 'a.txt')).toBe('a\n');
});

test('the teardown command is approved first, runs before each kind of removal, and keeps the worktree if it fails', async () => {
  const teardown = 'test ! -e ~/broken && git branch --show-current >> ~/torn-down';
  const host = await startProject({ '.afterturn.json': JSON.stringify({ teardown }) });
  const [one, two, three] = [
    await worktreeWith(host, 'one'),
    await worktreeWith(host, 'two'),
    await worktreeWith(host, 'three'),
  ];
  await expect(one.call('deleteThread')).rejects.toMatchObject({ code: 'command_unapproved' });
  expect([await archive(two), fs.existsSync(two.root)]).toMatchObject([{ needsApproval: true }, true]);
  await host.cli(['rm', one.id, '--teardown', teardown]);
  await archive(two);
  write(host.home, { broken: '' });
  expect((await three.call('deleteThread')).keptWorktree.reason).toBe('Its teardown command failed with exit code 1.');
  fs.rmSync(`${host.home}/broken`);
  await host.cli(['worktrees', 'rm', three.root]);
  expect([read(host.home, 'torn-down'), fs.readdirSync(host.paths.worktrees)]).toEqual(['one\ntwo\nthree\n', []]);
});

test("another machine's worktrees are listed with their size and state, and only work that was shown is discarded", async () => {
  const [far, near] = [await startProject(), await startHost()];
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const merged = await worktreeWith(far, 'merged');
  const unmerged = await worktreeWith(far, 'unmerged');
  commitAll(unmerged.root, { 'large.txt': 'x'.repeat(2e6) });
  const orphan = await worktreeWith(far, 'orphan', { 'env.local': 'secret' });
  await orphan.call('deleteThread');
  const { worktrees } = JSON.parse((await near.cli(['worktrees', '--json'])).stdout);
  const byBranch = Object.fromEntries(worktrees.map((each) => [each.branch, each]));
  expect(byBranch).toMatchObject({
    merged: { state: 'merged', machine: 'far', threads: [{ id: merged.id }] },
    unmerged: { state: 'unmerged' },
    orphan: { state: 'has_work', threads: [], work: [{ name: 'env.local' }] },
  });
  expect(byBranch.unmerged.bytes).toBeGreaterThan(byBranch.merged.bytes);

  const remove = (input) => near.client.call('removeWorktree', { machine: 'far', root: orphan.root, ...input });
  await expect(remove({ root: far.cwd })).rejects.toMatchObject({ code: 'not_found' });
  expect((await remove({})).keptWorktree.reason).toContain('env.local');
  write(orphan.root, { 'env.local': 'another secret' });
  await expect(remove({ version: byBranch.orphan.version })).rejects.toMatchObject({ code: 'files_changed' });
  expect((await near.cli(['worktrees', 'rm', orphan.root, '--discard'])).stderr).toContain('Add --force');
  await near.cli(['worktrees', 'rm', orphan.root, unmerged.id, '--merged', '--discard', '--force']);
  expect([fs.readdirSync(far.paths.worktrees), (await merged.load()).archived]).toEqual([[], true]);
  expect(branches(far)).toEqual(['main', 'merged', 'orphan', 'unmerged']);
});
