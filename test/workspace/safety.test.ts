import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { programsOf } from '../../src/workspace/findings.ts';
import { findRepository } from '../../src/workspace/repository.ts';
import { addWorktree } from '../../src/workspace/worktree.ts';
import { workIn } from '../../src/workspace/worktree-work.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { begin, commitAll, git, initRepository, inRepository, read, standIn, write } from './repos.ts';

test('a rewind never deletes a file that was there before the turn, also when its diff was watched', async () => {
  const [start, end] = [gate(), gate()];
  const edits = [
    `printf 'secret.txt\\n*.pyc' > .gitignore`,
    ': > .git/info/exclude',
    'mv secret.txt moved.txt',
    'rm -rf inner/.git',
    'mv folder renamed',
    'for file in .env out/deep/key inner/work.txt; do cp $file copy; mv copy $file; done',
    'echo new > stale/new.py',
    'echo small > shrunk',
    'head -c 11000000 /dev/zero > huge',
  ];
  const host = await startHost(
    { edit: [after(start, use(shell('sh ../edit'))), after(end, say('Done.'))] },
    inRepository({ '.gitignore': '.env\nsecret.txt\nout\n*.pyc\n', 'folder/a.txt': 'a\n' }),
  );
  write(host.cwd, { '.env': '1', 'secret.txt': '2', 'notes.txt': '3', 'inner/work.txt': '4' });
  write(host.cwd, { '.git/info/exclude': 'notes.txt\n', shrunk: Buffer.alloc(11_000_000) });
  write(host.cwd, { 'out/deep/key': '5', 'stale/old.pyc': '6' });
  write(host.home, { edit: edits.join('\n') });
  git(path.join(host.cwd, 'inner'), 'init', '-q');
  const thread = await host.thread();
  const turnId = await begin(thread, '##edit', start);
  await end.reached;
  await thread.call('getDiff', { turn: turnId });
  end.open();
  await thread.ended(1);

  const { files, leftOut } = await thread.call('previewRewind', { turnId });
  expect(files.map(({ action, path: file }) => `${action} ${file}`)).toEqual([
    'restore .gitignore',
    'restore folder/a.txt',
    'delete renamed/a.txt',
    'delete stale/new.py',
  ]);
  expect(leftOut.map((file) => file.path).sort()).toEqual([
    '.env',
    'huge',
    'inner/work.txt',
    'moved.txt',
    'notes.txt',
    'out/deep/key',
    'secret.txt',
    'shrunk',
  ]);
  expect((await thread.call('getDiff', { turn: turnId })).skipped).toEqual(['huge']);
});

test('a Stop or a deletion does not overtake a message or a rewind that waits for git', async () => {
  // Git is held while it restores files, but not while the deletion saves the replaced versions.
  const slow = `case "$*" in */saved/*) ;; *checkout-index*) touch ~/waiting; until [ -e ~/go ]; do sleep 0.05; done; rm ~/go ~/waiting;; esac; exec /usr/bin/git "$@"`;
  const held = gate();
  const host = await startHost(
    { edit: [after(held, use(shell('echo new > a.txt'))), say('Done.')], never: [after(gate(), say('No.'))] },
    inRepository({ 'a.txt': 'a\n' }, { setUp: ({ home }) => standIn(home, 'git', slow) }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##edit', held);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);

  /** The calls reach the daemon in order, while git is held. */
  async function during(work: Promise<unknown>, ...calls: [method: string, path: string, body?: object][]) {
    await expect.poll(() => read(host.home, 'waiting')).toBe('');
    const answers = [];
    for (const [method, rest, body] of calls) {
      answers.push(await begun(host, method, `/threads/${thread.id}${rest}`, body));
      await host.client.call('listThreads', { limit: 1 });
    }
    write(host.home, { go: '' });
    await Promise.all([work, ...answers.map(({ answered }) => answered)]);
  }

  const rewinding = thread.call('rewind', { turnId, files: true, conversation: false });
  await during(rewinding, ['POST', '/messages', { id: randomUUID(), text: '##never' }], ['POST', '/stop', {}]);
  await expect.poll(async () => (await thread.load()).status).toBe('idle');
  expect(read(host.cwd, 'a.txt')).toBe('a\n');

  await during(host.client.call('undoRewind', { threadId: thread.id }), ['DELETE', '']);
  expect(read(host.cwd, 'a.txt')).toBe('new\n');
});

/** Resolves once the request is written, which a client's call does not tell. */
async function begun({ url, token }, method: string, target: string, body?: object) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const outgoing = request(`${url}/api${target}`, { method, headers, agent: false });
  const answered = once(outgoing, 'response').then(([response]) => expect(response.resume().statusCode).toBe(200));
  await once(outgoing.end(body && JSON.stringify(body)), 'finish');
  return { answered };
}

test.each([
  ['checkout', 'includeIf.onbranch:afterturn/**.path'],
  ['checkout', 'lfs.extension.mark.smudge'],
  ['checkout', 'lfs.customtransfer.mark.path'],
  ['checkout', 'remote.origin.uploadpack', 'remote.origin.promisor'],
  ['commit', 'gc.recentObjectsHook'],
  ['push', 'push.recurseSubmodules'],
])('at %s, git waits for trust in a repository with %s', async (at, ...keys) => {
  const cwd = scratchFolder();
  initRepository(cwd, { a: '' });
  const repository = await findRepository({ cwd });
  for (const key of keys) {
    expect(await programsOf(repository, at)).toEqual([]);
    git(cwd, 'config', key, 'true');
  }
  expect(await programsOf(repository, at)).toHaveLength(1);
});

test("a commit waits for trust when a submodule's own config names a program", async () => {
  const cwd = scratchFolder();
  const inner = path.join(cwd, 'inner');
  write(inner, { a: '' });
  initRepository(inner);
  initRepository(cwd);
  const repository = await findRepository({ cwd });
  expect(await programsOf(repository, 'commit')).toEqual([]);
  git(inner, 'config', 'core.fsmonitor', 'touch ../ran; false');
  expect(await programsOf(repository, 'commit')).toMatchObject([{ what: expect.stringContaining('core.fsmonitor') }]);
});

test.each(['remote.git', './remote', 'file://CWD/remote.git/', 'short:'])(
  'a push to the folder %s waits for trust when that has hooks or names programs',
  async (url) => {
    const cwd = scratchFolder();
    initRepository(cwd, { a: '' });
    git(cwd, 'init', '-q', '--bare', 'remote.git');
    git(cwd, 'config', 'url.remote.git.pushInsteadOf', 'short:');
    git(cwd, 'remote', 'add', 'origin', url.replace('CWD', cwd));
    const repository = await findRepository({ cwd });
    expect(await programsOf(repository, 'push')).toEqual([]);
    write(cwd, { 'remote.git/hooks/pre-receive': '#!/bin/sh\n' }, 0o755);
    git(path.join(cwd, 'remote.git'), 'config', 'core.hooksPath', 'elsewhere');
    expect(await programsOf(repository, 'commit')).toEqual([]);
    expect((await programsOf(repository, 'push')).map(({ what }) => what)).toEqual([
      "git's core.hookspath = elsewhere",
      'a git hook',
    ]);
  },
);

async function firstWorkIn({ root, branch }) {
  const { gitFolder } = await findRepository({ cwd: root });
  return (await workIn({ root, branch, gitFolder })).work[0]?.kind;
}

test('a worktree stays for work that `git status` does not show', async () => {
  const cwd = scratchFolder();
  initRepository(cwd, { '.gitignore': 'nested\n', settings: 'shared' });
  const place = { root: path.join(scratchFolder(), 'tree'), branch: 'work', baseCommit: 'HEAD' };
  const { root } = place;
  await addWorktree(await findRepository({ cwd }), { ...place, start: place.baseCommit });
  for (const flag of ['assume-unchanged', 'skip-worktree']) {
    git(root, 'update-index', `--${flag}`, 'settings');
    write(root, { settings: 'mine' });
    expect(await firstWorkIn(place)).toBe('overlooked');
    write(root, { settings: 'shared' });
    git(root, 'update-index', `--no-${flag}`, 'settings');
  }
  expect(await firstWorkIn(place)).toBeUndefined();
  git(root, 'worktree', 'add', '-q', '--detach', 'nested/tree');
  expect(await firstWorkIn(place)).toBe('worktree');
});

test('a branch counts as merged once all its work is squashed into another, down to white space and bytes', async () => {
  const cwd = scratchFolder();
  const middle = '.\n'.repeat(10);
  initRepository(cwd, { a: `top\n${middle}end\n` });
  const place = { root: path.join(scratchFolder(), 'tree'), branch: 'work', baseCommit: 'HEAD' };
  const { root } = place;
  await addWorktree(await findRepository({ cwd }), { ...place, start: place.baseCommit });
  commitAll(root, { a: `top\n${middle}mine\n` });
  commitAll(cwd, { other: '' });
  git(root, 'merge', '-q', '--no-edit', 'main');
  commitAll(root, { b: 'b\n', binary: '\0a', last: 'a\n' });
  commitAll(cwd, { a: `theirs\nand more\n${middle}end\n` });
  expect(await firstWorkIn(place)).toBe('commit');
  git(cwd, 'merge', '-q', '--squash', 'work');
  commitAll(cwd);
  commitAll(cwd, { a: 'rewritten since\n' });
  expect(await firstWorkIn(place)).toBeUndefined();
  for (const more of [{ b: '  b\n' }, { binary: '\0b' }, { last: 'b\n' }, { empty: '' }, 'executable']) {
    if (more === 'executable') fs.chmodSync(path.join(root, 'last'), 0o755);
    commitAll(root, more === 'executable' ? {} : more);
    expect(await firstWorkIn(place)).toBe('commit');
    git(root, 'reset', '-q', '--hard', 'HEAD~');
  }
});
