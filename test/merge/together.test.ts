// Merging together with the features that share a worktree with it.
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { installed, NPM_PROJECT } from '../workspace/packages.ts';
import { commitAll, git, listed, read, runs, write } from '../workspace/repos.ts';
import { HOLD, holding, startProject, worktreeWith } from './rig.ts';

const failedWith = (text: string) => ({ state: 'failed', problem: { message: expect.stringContaining(text) } });

test("a queued merge takes no half-done work, and waits for the thread's own check", async () => {
  const working = gate();
  const host = await startProject(
    {},
    {
      half: [use(shell('echo half > work.txt')), after(working, say('Never.'))],
      claim: [say('Done.')],
      other: runs('echo whole > work.txt'),
    },
  );
  const thread = await worktreeWith(host, 'work');
  await thread.send('##half');
  await working.reached;
  const stopped = await thread.call('merge');
  await thread.call('stop');
  expect(await thread.mergeEnded(stopped)).toMatchObject(failedWith('did not finish'));

  let hold = holding(host);
  await thread.send('##claim', { check: { command: `${HOLD}; false`, rounds: 1 } });
  await expect.poll(hold.isReached).toBe(true);
  const hopeless = await thread.call('merge');
  hold.release();
  expect(await thread.mergeEnded(hopeless)).toMatchObject(failedWith('own check'));

  hold = holding(host);
  await thread.send('##claim', { check: { command: `${HOLD}; grep whole work.txt` } });
  await expect.poll(hold.isReached).toBe(true);
  const waiting = await thread.call('merge');
  expect((await (await worktreeWith(host, 'next', { 'next.txt': 'n' })).merge()).state).toBe('done');
  expect(read(host.cwd, 'work.txt')).toBeUndefined();
  hold.release();
  expect([(await thread.mergeEnded(waiting)).state, read(host.cwd, 'work.txt')]).toEqual(['done', 'whole\n']);
});

test("a file made during the check is not taken for the check's output, and the unchecked commit stays private", async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'w' });
  const hold = holding(host);
  const first = await thread.call('merge', { check: `touch report.txt stub.txt; ${HOLD}` });
  await expect.poll(hold.isReached).toBe(true);
  await thread.call('saveFile', { path: 'mine.txt', text: 'mine', version: null });
  await expect(thread.call('commit', { message: 'Mine' })).rejects.toMatchObject({ code: 'session_busy' });
  await expect(thread.call('push')).rejects.toMatchObject({ code: 'session_busy' });
  hold.release();
  expect(await thread.mergeEnded(first)).toMatchObject(failedWith('changed while the check ran: mine.txt.'));

  write(thread.root, { 'stub.txt': 'filled in' });
  expect((await thread.call('getBranchStatus')).uncommittedFiles).toEqual(['mine.txt', 'stub.txt']);
  expect((await thread.merge({ check: 'test -s stub.txt' })).state).toBe('done');
  const merged = ['mine.txt', 'stub.txt', 'report.txt'].map((name) => read(host.cwd, name));
  expect(merged).toEqual(['mine', 'filled in', undefined]);
});

test('a turn that interrupts the check can be rewound, and a copied secret or node_modules is never committed', async () => {
  const ignored = '*.local\nnode_modules\n';
  const host = await startProject(
    { ...NPM_PROJECT, '.gitignore': ignored, '.worktreeinclude': 'env.local\n' },
    { unignore: runs('echo dist > .gitignore') },
  );
  write(host.cwd, { ...installed(), 'env.local': 'secret' });
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'w' });
  const hold = holding(host);
  const merge = await thread.call('merge', { check: HOLD });
  await expect.poll(hold.isReached).toBe(true);
  await thread.send('##unignore');
  expect(await thread.mergeEnded(merge)).toMatchObject(failedWith('env.local'));
  commitAll(host.cwd, { 'theirs.txt': 't' });
  expect(await thread.update()).toMatchObject(failedWith('does not ignore them: env.local, node_modules/.'));
  expect(git(host.cwd, 'log', '--all', '--oneline', '--', 'env.local')).toBe('');
  await thread.call('rewind', { turnId: thread.view.turns[0].id, files: true });
  expect([read(thread.root, '.gitignore'), read(thread.root, 'env.local')]).toEqual([ignored, 'secret']);
});

test("a merged or archived thread's diff has none of the base's work, also after a restore and a second merge", async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work');
  async function archivedDiff() {
    expect((await thread.call('updateThread', { archived: true })).worktree.removed).toBeDefined();
    const diff = listed(await thread.call('getDiff', { view: 'branch' }));
    await thread.call('updateThread', { archived: false });
    return diff;
  }
  for (const method of ['merge', 'squash', 'rebase']) {
    write(thread.root, { [`${method}.txt`]: method });
    commitAll(host.cwd, { [`theirs-${method}.txt`]: method });
    expect((await thread.merge({ method })).state).toBe('done');
    const merged = listed(await thread.call('getDiff', { view: 'branch' }));
    expect([merged, await archivedDiff(), await archivedDiff()]).toEqual(Array(3).fill([`add ${method}.txt`]));
  }
});

test("while an update is stopped at a conflict, the branch's diff has none of the base's work to discard", async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work', { 'a.txt': 'work\n' });
  commitAll(host.cwd, { 'a.txt': 'main\n', 'theirs.txt': 't' });
  expect(await thread.update({ resolve: true, tries: 1 })).toMatchObject(failedWith('a.txt'));
  const diff = await thread.call('getDiff', { view: 'branch' });
  expect([listed(diff), diff.conflicts]).toEqual([['edit a.txt'], [{ path: 'a.txt', kind: 'unmerged' }]]);
});

test('a thread with a waiting trigger is merged at once into a renamed base, and can then be archived', async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'w' });
  await host.cli(['trigger', 'add', thread.id, '--until', 'false', 'Go on']);
  git(host.cwd, 'branch', '--move', 'main', 'trunk');
  const { code, stderr } = await host.cli(['merge', thread.id, '--base', 'trunk']);
  expect([code, stderr]).toEqual([0, expect.stringContaining('Queued to merge')]);
  expect((await thread.load()).branchStatus).toMatchObject({ state: 'merged', base: 'trunk' });
  expect((await host.cli(['archive', thread.id, '--force'])).stdout).toContain('Its worktree is removed.');
});

test("a check that passed on another thread's edits does not let the commit without them into the base", async () => {
  const host = await startProject({}, { fix: runs('echo fixed > work.txt') });
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'broken\n' });
  const other = await host.thread({ cwd: thread.root });
  const hold = holding(host);
  const merge = await thread.call('merge', { check: `${HOLD}; grep fixed work.txt` });
  await expect.poll(hold.isReached).toBe(true);
  await other.send('##fix');
  await other.ended(1);
  await other.idle();
  hold.release();
  expect([(await thread.mergeEnded(merge)).state, read(host.cwd, 'work.txt')]).toEqual(['done', 'fixed\n']);
});
