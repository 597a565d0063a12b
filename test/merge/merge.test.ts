// Statuses, updates and merges through the API and the command line, and what they must never overwrite.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { addSubmodule, commitAll, git, listed, read, runs, standIn, withRemote, write } from '../workspace/repos.ts';
import { addHook, HOLD, holding, startProject, stateOf, worktreeWith } from './rig.ts';

const saying = (text: string) => ({ state: 'failed', problem: { message: expect.stringContaining(text) } });

test('a status counts uncommitted work, follows the base by itself, and changes and runs nothing', async () => {
  const host = await startProject({ 'b.txt': 'b\n', '.gitattributes': '* merge=trap\n' });
  git(host.cwd, 'config', 'merge.trap.driver', 'touch ~/trapped');
  const one = await worktreeWith(host, 'one');
  expect(await one.call('getBranchStatus')).toMatchObject({ state: 'unchanged', base: 'main', ahead: 0, behind: 0 });
  write(one.root, { 'a.txt': 'one\n', 'b.txt': 'one\n' });
  const two = await worktreeWith(host, 'two', { 'b.txt': 'two\n' });
  const [before, objects] = [stateOf(one.root), git(host.cwd, 'count-objects')];
  expect(await one.call('getBranchStatus')).toMatchObject({
    state: 'ahead',
    uncommittedFiles: ['a.txt', 'b.txt'],
    others: [{ threadId: two.id, conflicts: ['b.txt'] }],
  });
  expect(git(host.cwd, 'count-objects')).toBe(objects);

  commitAll(host.cwd, { 'a.txt': 'main\n' });
  await one.until(({ branchStatus }) => branchStatus.state === 'conflict');
  // The third has the base's change, which is no conflict between the two threads.
  await worktreeWith(host, 'three', { 'c.txt': 'three\n' });
  expect(await one.call('getBranchStatus')).toMatchObject({
    behind: 1,
    conflicts: ['a.txt'],
    others: [{ threadId: two.id }],
  });
  expect([stateOf(one.root), read(host.home, 'trapped')]).toEqual([before, undefined]);
  await expect(one.call('merge')).rejects.toMatchObject({ code: 'folder_untrusted' });

  commitAll(two.root);
  git(host.cwd, 'cherry-pick', 'two');
  await two.until(({ branchStatus }) => branchStatus?.state === 'merged');
  expect((await host.cli(['ls'])).stdout).toMatch(/\[two, merged\]/);
});

test.each(['merge', 'squash', 'rebase'])(
  'a %s takes uncommitted work, runs hooks, signs, and can be repeated',
  async (method) => {
    const host = await startProject({ 'staged.txt': 's\n', 'dirty.txt': 'd\n' });
    const { cwd, home } = host;
    const thread = await worktreeWith(host, 'work');
    commitAll(thread.root, { 'one.txt': '1' });
    write(thread.root, { 'two.txt': '2' });
    commitAll(cwd, { 'main.txt': 'main' });
    const base = git(cwd, 'rev-parse', 'main');
    write(cwd, { 'staged.txt': 'staged', 'dirty.txt': 'dirty', 'untracked.txt': 'u', 'my.local': 'i' });
    git(cwd, 'add', 'staged.txt');
    const status = git(cwd, 'status', '--porcelain', '--ignored');
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', path.join(home, 'key')]);
    const settings = { 'gpg.format': 'ssh', 'user.signingKey': path.join(home, 'key'), 'commit.gpgSign': 'true' };
    const hostile = {
      'merge.ff': 'only',
      'merge.autoStash': 'true',
      'branch.work.mergeOptions': '--squash --no-commit',
    };
    for (const entry of Object.entries({ ...settings, ...hostile })) git(cwd, 'config', ...entry);
    addHook(host, 'commit-msg', 'printf "\\nHooked: yes\\n" >> "$1"');
    addHook(host, 'post-merge', 'pwd >> ~/post-merge; sleep 900 &');

    const flags = method === 'merge' ? [] : [`--${method}`];
    expect(await host.cli(['merge', thread.id, ...flags])).toMatchObject({ code: 4 });
    const done = await host.cli(['merge', thread.id, '--trust', '-m', 'Add two', ...flags]);
    expect(done).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Committed the uncommitted work: two.txt.'),
    });
    expect(git(cwd, 'log', '--topo-order', '--format=%s', `${base}..main`).split('\n')).toEqual(
      { merge: ['Add two', 'Add two', 'Commit'], squash: ['Add two'], rebase: ['Add two', 'Commit'] }[method],
    );
    expect(git(cwd, 'rev-parse', method === 'rebase' ? 'main~2' : 'main~')).toBe(base);
    expect(git(cwd, 'cat-file', 'commit', 'main')).toMatch(/gpgsig.*Hooked: yes/s);
    expect(read(home, 'post-merge')).toContain(`${cwd}\n`);
    expect([git(cwd, 'status', '--porcelain', '--ignored'), read(cwd, 'dirty.txt'), read(cwd, 'two.txt')]).toEqual([
      status,
      'dirty',
      '2',
    ]);
    expect([git(thread.root, 'status', '--porcelain'), git(cwd, 'rev-parse', 'work')]).toEqual([
      '',
      git(cwd, 'rev-parse', 'main'),
    ]);
    expect((await thread.load()).branchStatus).toMatchObject({ state: 'merged' });

    expect(await host.cli(['merge', thread.id])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Nothing to merge'),
    });
    write(thread.root, { 'two.txt': 'again' });
    expect([(await thread.merge({ method })).state, read(cwd, 'two.txt')]).toEqual(['done', 'again']);
  },
);

test("a merge that would overwrite anything of the user's, or that git cannot finish, changes nothing", async () => {
  const host = await startProject({ 'folder/in.txt': 'in\n' });
  const { cwd } = host;
  const thread = await worktreeWith(host, 'work');
  git(thread.root, 'rm', '-rq', 'folder');
  write(thread.root, { 'a.txt': 'work\n', 'new/deep.txt': 'n', 'x.local': 'work', folder: 'a file', 'z.txt': 'z' });
  git(thread.root, 'add', '--force', 'x.local');
  const clean = stateOf(cwd);
  const obstacles = {
    changed: () => write(cwd, { 'a.txt': 'mine' }),
    deleted: () => fs.rmSync(path.join(cwd, 'a.txt')),
    staged() {
      write(cwd, { 'a.txt': 'mine' });
      git(cwd, 'add', 'a.txt');
      write(cwd, { 'a.txt': 'a\n' });
    },
    untracked: () => write(cwd, { 'new/deep.txt': 'mine' }),
    'where a folder goes': () => write(cwd, { new: 'mine' }),
    ignored: () => write(cwd, { 'x.local': 'mine' }),
    'ignored, in a folder that goes': () => write(cwd, { 'folder/db.local': 'mine' }),
  };
  for (const [name, obstruct] of Object.entries(obstacles)) {
    obstruct();
    const before = [stateOf(cwd), stateOf(thread.root)];
    expect(await thread.merge(), name).toMatchObject(saying('would overwrite'));
    expect([stateOf(cwd), stateOf(thread.root)], name).toEqual(before);
    git(cwd, 'clean', '-fdxq');
    git(cwd, 'reset', '-q', '--hard');
  }

  const hold = holding(host);
  const during = await thread.call('merge', { check: HOLD, method: 'squash' });
  await expect.poll(hold.isReached).toBe(true);
  write(cwd, { 'x.local': 'written during the check' });
  hold.release();
  expect(await thread.mergeEnded(during)).toMatchObject(saying('x.local'));
  fs.rmSync(path.join(cwd, 'x.local'));

  // These stop git after it has written all of the files, and some of them.
  write(cwd, { '.git/refs/heads/main.lock': '' });
  expect([await thread.merge(), stateOf(cwd)]).toMatchObject([saying('main.lock'), clean]);
  fs.rmSync(path.join(cwd, '.git/refs/heads/main.lock'));
  write(host.home, {
    '.gitconfig': '[filter "broken"]\nclean = cat\nsmudge = false\nrequired = true\n',
    '.config/git/attributes': 'z.txt filter=broken\n',
  });
  expect(await thread.merge()).toMatchObject(saying('smudge'));
  expect(stateOf(cwd)).toEqual(clean);
  fs.rmSync(path.join(host.home, '.gitconfig'));

  git(cwd, 'update-index', '--assume-unchanged', 'a.txt');
  write(cwd, { 'a.txt': 'hidden from git' });
  expect([(await thread.merge()).state, read(cwd, 'a.txt')]).toEqual(['failed', 'hidden from git']);
  expect(git(cwd, 'ls-files', '-v', 'a.txt')).toBe('h a.txt');
  write(cwd, { 'a.txt': 'a\n' });
  git(cwd, 'update-index', '--no-assume-unchanged', 'a.txt');
  expect([(await thread.merge()).state, read(cwd, 'folder')]).toEqual(['done', 'a file']);
});

test('the base may be checked out nowhere or elsewhere, and may move while the check runs', async () => {
  const host = await startProject();
  const { cwd, home } = host;
  const thread = await worktreeWith(host, 'work', { 'one.txt': '1' });
  const hold = holding(host);
  const first = await thread.call('merge', { check: `git rev-parse HEAD >> ~/checked; ${HOLD}` });
  await expect.poll(hold.isReached).toBe(true);
  commitAll(cwd, { 'meanwhile.txt': 'm' });
  git(cwd, 'switch', '-qc', 'mine');
  const mine = stateOf(cwd);
  hold.release();
  const { commit } = await thread.mergeEnded(first);
  expect(read(home, 'checked').trim().split('\n')).toEqual([expect.any(String), commit]);
  expect([git(cwd, 'rev-parse', 'main'), git(cwd, 'show', 'main:meanwhile.txt'), stateOf(cwd)]).toEqual([
    commit,
    'm',
    mine,
  ]);

  const elsewhere = path.join(home, 'elsewhere');
  git(cwd, 'worktree', 'add', '-q', elsewhere, 'main');
  write(thread.root, { 'two.txt': '2' });
  git(elsewhere, '-c', 'sequence.editor=sed -i 1ibreak', 'rebase', '-i', 'HEAD');
  expect(await thread.merge()).toMatchObject(saying('being rebased'));
  git(elsewhere, 'rebase', '--abort');
  expect((await thread.merge()).state).toBe('done');
  expect([read(elsewhere, 'two.txt'), git(elsewhere, 'status', '--porcelain'), stateOf(cwd)]).toEqual(['2', '', mine]);
});

test('a conflict, a failed check and a cancel leave the base alone, and the others are merged', async () => {
  const host = await startProject({ '.afterturn.json': '{"check": "test ! -e bad.txt"}' });
  const { cwd } = host;
  const good = await worktreeWith(host, 'good', { 'a.txt': 'good\n' });
  const clash = await worktreeWith(host, 'clash', { 'a.txt': 'clash\n' });
  // The check is the base's, so a branch cannot take it away.
  const bad = await worktreeWith(host, 'bad', { 'bad.txt': 'bad', '.afterturn.json': '{}' });
  const plain = await host.thread();
  const before = stateOf(clash.root);
  expect((await host.cli(['merge', good.id, '--check', 'test ! -e bad.txt'])).code).toBe(0);
  const base = git(cwd, 'rev-parse', 'main');
  const { code, stdout } = await host.cli(['merge', clash.id, plain.id, bad.id, good.id, '--squash']);
  expect(code).toBe(1);
  for (const text of ['conflicts with main in a.txt', 'no worktree', 'failed with exit code 1', 'Nothing to merge'])
    expect(stdout).toContain(text);
  expect([stateOf(clash.root), host.model.requests]).toEqual([before, []]);

  const tip = git(cwd, 'rev-parse', 'bad');
  expect(git(cwd, 'log', '-1', '--format=%s', tip)).toBe("Merge branch 'main' into bad");
  for (const cancel of [() => host.cli(['merge', bad.id, '--cancel']), () => bad.call('stop', { scope: 'all' })]) {
    const hold = holding(host);
    const started = await bad.call('merge', { check: HOLD, method: 'squash' });
    await expect.poll(hold.isReached).toBe(true);
    await expect(bad.call('updateFromBase')).rejects.toMatchObject({ code: 'session_busy' });
    await cancel();
    expect((await bad.mergeEnded(started)).state).toBe('cancelled');
    expect([git(cwd, 'rev-parse', 'bad'), host.processes().filter(({ command }) => command.includes('hold'))]).toEqual([
      tip,
      [],
    ]);
  }
  expect(await bad.merge({ check: 'echo formatted >> bad.txt' })).toMatchObject(saying('changed while the check ran'));
  await expect(bad.call('merge', { version: base })).rejects.toMatchObject({ code: 'files_changed' });
  expect(git(cwd, 'rev-parse', 'main')).toBe(base);

  // What a check leaves behind is not the thread's work.
  expect((await bad.merge({ check: 'touch coverage.txt; false' })).state).toBe('failed');
  write(bad.root, { 'fix.txt': 'fix' });
  expect((await bad.merge({ check: false })).state).toBe('done');
  expect([read(cwd, 'fix.txt'), read(cwd, 'coverage.txt')]).toEqual(['fix', undefined]);
});

test("an update keeps the worktree's ignored files, is undone if a hook refuses it, and never reverts a submodule", async () => {
  const host = await startProject();
  const { cwd, home } = host;
  addSubmodule(cwd, 'lib', path.join(home, 'lib'));
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'w', 'x.local': 'mine' });
  expect([(await thread.update()).state, git(thread.root, 'status', '--porcelain')]).toEqual(['done', '?? work.txt']);
  write(cwd, { 'x.local': 'theirs' });
  git(cwd, 'add', '--force', 'x.local');
  commitAll(path.join(cwd, 'lib'), { 'lib.txt': 'newer' });
  commitAll(cwd);
  expect([await thread.update(), read(thread.root, 'x.local')]).toMatchObject([saying('x.local'), 'mine']);
  fs.rmSync(path.join(thread.root, 'x.local'));

  addHook(host, 'pre-merge-commit', 'echo "Not today" >&2; exit 1');
  const before = stateOf(thread.root);
  const refused = await host.cli(['update-branch', thread.id, '--trust']);
  expect([refused.code, refused.stdout, stateOf(thread.root)]).toEqual([
    1,
    expect.stringContaining('Not today'),
    before,
  ]);
  fs.rmSync(path.join(cwd, '.git/hooks/pre-merge-commit'));
  expect([(await thread.update()).state, read(thread.root, 'x.local')]).toEqual(['done', 'theirs']);
  expect([read(thread.root, 'lib/lib.txt'), git(thread.root, 'status', '--porcelain')]).toEqual(['newer', '']);
  git(path.join(thread.root, 'lib'), 'checkout', '-q', 'HEAD~');
  expect(await thread.merge()).toMatchObject(saying('git submodule update'));
});

test('a daemon that is killed while the base moves finds the merge whole', async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work', { 'one.txt': '1' });
  addHook(host, 'reference-transaction', `grep -q refs/heads/main || exit 0; ${HOLD}; echo "to a closed pipe" >&2`);
  await host.cli(['trust']);
  const hold = holding(host);
  const started = await thread.call('merge', { method: 'squash' });
  await expect.poll(hold.isReached).toBe(true);
  await host.kill();
  await host.start();
  hold.release();
  const { state, commit } = await thread.mergeEnded(started);
  expect([state, git(host.cwd, 'rev-parse', 'main', 'work'), git(host.cwd, 'status', '--porcelain')]).toEqual([
    'done',
    `${commit}\n${commit}`,
    '',
  ]);
});

test('a worktree from a remote branch or a commit is merged into a local branch', async () => {
  const host = await startProject({}, {}, { setUp: withRemote });
  const { cwd } = host;
  commitAll(cwd, { 'upstream.txt': 'u' });
  git(cwd, 'push', '-q');
  git(cwd, 'reset', '-q', '--hard', 'HEAD~');
  const remote = await worktreeWith(host, 'remote', { 'one.txt': '1' }, { base: 'origin/main' });
  await expect(remote.call('merge')).rejects.toThrow('main is behind origin/main');
  git(cwd, 'pull', '-q');
  expect(await remote.merge({ method: 'squash' })).toMatchObject({ state: 'done', base: 'main' });
  expect((await remote.load()).branchStatus).toMatchObject({ state: 'merged', base: 'origin/main' });

  // A squash does not rewrite a branch that has been pushed.
  const pushed = await worktreeWith(host, 'pushed');
  for (const name of ['p1', 'p2']) commitAll(pushed.root, { [name]: name });
  git(pushed.root, 'push', '-q', 'origin', 'pushed');
  expect((await pushed.merge({ method: 'squash' })).state).toBe('done');
  expect([git(cwd, 'rev-parse', 'pushed'), (await pushed.load()).branchStatus.state]).toEqual([
    git(cwd, 'rev-parse', 'origin/pushed'),
    'merged',
  ]);

  const loose = await worktreeWith(host, 'loose', { 'two.txt': '2' }, { base: 'HEAD~' });
  await expect(loose.call('merge')).rejects.toThrow('did not start from a branch');
  expect((await host.cli(['branch', loose.id, '--base', 'main'])).stdout).toContain('1 behind, 1 uncommitted');
  expect([(await loose.merge({ base: 'main' })).state, read(cwd, 'two.txt')]).toEqual(['done', '2']);
});

test('a check runs again after a restart, and ends with its thread, whose branch keeps its own commits', async () => {
  const host = await startProject();
  const thread = await worktreeWith(host, 'work');
  for (const name of ['one', 'two']) commitAll(thread.root, { [name]: name });
  const tip = git(host.cwd, 'rev-parse', 'work');
  const hold = holding(host);
  await thread.call('merge', { check: HOLD, method: 'squash' });
  await expect.poll(hold.isReached).toBe(true);
  await host.kill('SIGINT');
  const again = holding(host);
  expect(git(host.cwd, 'rev-parse', 'work')).toBe(tip);
  await host.start();
  await expect.poll(again.isReached).toBe(true);
  expect((await thread.call('previewArchive')).endings).toEqual([{ kind: 'merge', name: 'main' }]);
  expect(await thread.call('deleteThread')).toHaveProperty('keptWorktree');
  await expect.poll(() => git(host.cwd, 'rev-parse', 'work')).toBe(tip);
  expect(host.processes().filter(({ command }) => command.includes('hold'))).toEqual([]);
});

test('a check that the user typed for a turn is approved for the merge, after which the worktree can go', async () => {
  const host = await startProject(
    { '.afterturn.json': '{"check": "test -e new.txt"}' },
    { work: runs('echo new > new.txt') },
  );
  expect((await host.cli(['run', '-w', '--check', 'test -e new.txt', '##work'])).code).toBe(0);
  const [{ id: threadId, cwd }] = (await host.client.call('listThreads')).threads;
  commitAll(host.cwd, { 'main.txt': 'main' });
  for (const command of ['merge', 'archive']) expect(await host.cli([command, 'last'])).toMatchObject({ code: 0 });
  expect([read(host.cwd, 'new.txt'), fs.existsSync(cwd)]).toEqual(['new\n', false]);
  expect(listed(await host.client.call('getDiff', { threadId, view: 'branch' }))).toEqual(['add new.txt']);
});

test.each([
  ['shallow', '--depth=1'],
  ['sparse', '--sparse'],
  ['separate', '--separate-git-dir=separate.git'],
])('a %s clone is merged into', async (name, flag) => {
  const host = await startProject();
  commitAll(host.cwd, { 'folder/b.txt': 'b' });
  git(host.home, 'clone', '-q', flag, `file://${host.cwd}`, name);
  const cwd = path.join(host.home, name);
  const thread = await worktreeWith(host, 'work', { ':odd\nnamé': 'x' }, { cwd });
  commitAll(cwd, { 'main.txt': 'main' });
  expect(await thread.call('getBranchStatus')).toMatchObject({ state: 'ahead', behind: 1, uncommitted: 1 });
  expect((await thread.merge({ method: 'rebase' })).state).toBe('done');
  expect([read(cwd, ':odd\nnamé'), git(cwd, 'status', '--porcelain')]).toEqual(['x', '']);
});

test('a git without merge-tree is named', async () => {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const old = `case "$*" in *" version") echo git version 2.34.1;; *) exec ${real} "$@";; esac`;
  const host = await startProject({}, {}, { setUp: ({ home }) => standIn(home, 'git', old) });
  const thread = await worktreeWith(host, 'work', { 'one.txt': '1' });
  await expect(thread.call('merge')).rejects.toThrow('needs git 2.38 or newer, and this is git version 2.34.1');
});
