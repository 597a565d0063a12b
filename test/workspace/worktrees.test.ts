import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { branchFor } from '../../src/workspace/worktree.ts';
import { startHost } from '../support/host.ts';
import { commitAll, git, inRepository, listed, PULL_REQUEST, read, runs, turnOf, withRemote, write } from './repos.ts';

test.for([
  ["Fix the cart's total!", 'fix-the-carts-total-'],
  ['Make the checkout page load faster on slow phones', 'make-the-checkout-page-load-faster-on-'],
  ['-f ../@{u}~^:?*[\\ x.lock', 'f-u-x-lock-'],
  ['修复 购物车', '修复-购物车-'],
  ['𠀀'.repeat(100), `${'𠀀'.repeat(41)}-`],
  ['❤️ \u202e\ud800\n', ''],
])('the title %j names a valid branch', ([title, words]) => {
  const branch = `afterturn/${words}1a2b3c4d`;
  expect([branchFor(title, '1a2b3c4d'), git('.', 'check-ref-format', '--branch', branch)]).toEqual([branch, branch]);
});

test('a worktree gets the included files and an approved set-up, and keeps its work until that is merged', async () => {
  const setup = 'echo preparing; until [ -e ~/go ]; do sleep 0.05; done; echo ready > ready.log';
  const host = await startHost(
    { work: runs('cp ../ready.log result.txt') },
    inRepository({
      '.gitignore': '.env*\n*.log\n',
      '.worktreeinclude': '.env\nnotes.txt\n',
      '.afterturn.json': `\ufeff${JSON.stringify({ setup })}\r\n`,
      'part/a.txt': 'a\n',
    }),
  );
  write(host.cwd, { '.env': 'key', 'part/.env': 'inner', '.env.other': 'not named', 'notes.txt': 'not ignored' });
  const asked = { id: randomUUID(), cwd: path.join(host.cwd, 'part'), worktree: true };
  await expect(host.thread(asked)).rejects.toMatchObject({ code: 'setup_unapproved', findings: [{ what: setup }] });
  expect(git(host.cwd, 'branch', '--format=%(refname:short)')).toBe('main');

  const [thread] = await Promise.all([host.thread({ ...asked, setup }), host.thread({ ...asked, setup })]);
  const { cwd, worktree } = thread.view;
  expect(worktree).toMatchObject({ project: asked.cwd, base: 'main', branch: git(cwd, 'branch', '--show-current') });
  expect([cwd, worktree.root.startsWith(host.paths.worktrees)]).toEqual([path.join(worktree.root, 'part'), true]);
  expect(['.env', 'part/.env', '.env.other', 'notes.txt'].map((name) => read(worktree.root, name))).toEqual([
    'key',
    'inner',
    undefined,
    undefined,
  ]);
  expect((await host.client.call('listProjects')).projects).toEqual([asked.cwd]);
  expect((await thread.send('##work')).state).toBe('queued');
  await expect.poll(() => thread.call('getSetup')).toMatchObject({ status: 'running', output: 'preparing\n' });
  write(host.home, { go: '' });
  await thread.ended(1);
  expect([read(cwd, 'result.txt'), read(asked.cwd, 'result.txt')]).toEqual(['ready\n', undefined]);

  await host.kill('SIGTERM');
  await host.start();
  expect(await thread.call('getSetup')).toMatchObject({ status: 'completed', output: 'preparing\n' });
  expect((await thread.call('deleteThread')).keptWorktree.reason).toBe('It has uncommitted changes.');
  expect(read(cwd, 'result.txt')).toBe('ready\n');

  const fates = {};
  for (const fate of ['unmerged', 'merged', 'discarded']) {
    const { id, cwd: root } = await host.client.call('createThread', {
      cwd: host.cwd,
      worktree: true,
      setup: false,
      branch: fate,
    });
    commitAll(root, { [fate]: '' });
    if (fate === 'merged') git(host.cwd, 'merge', '-q', fate);
    const answer = await host.client.call('deleteThread', {
      threadId: id,
      worktree: fate === 'discarded' ? 'discard' : undefined,
    });
    fates[fate] = [answer.keptWorktree?.reason, fs.existsSync(root), !!git(host.cwd, 'branch', '--list', fate)];
  }
  expect(fates).toEqual({
    unmerged: ['It has commits that no other branch has.', true, true],
    merged: [undefined, false, false],
    discarded: [undefined, false, false],
  });
  await expect(host.thread({ worktree: true, branch: 'unmerged' })).rejects.toThrow('already exists');
  expect(git(host.cwd, 'branch', '--list', 'unmerged')).toContain('unmerged');
  write(host.cwd, { '.afterturn.json': '{"setup": "echo changed"}' });
  await expect(host.thread({ worktree: true })).rejects.toMatchObject({ code: 'setup_unapproved' });
});

test('messages that come after the setup command has failed are held too, until they are resumed', async () => {
  const host = await startHost({}, inRepository());
  const thread = await host.thread({ worktree: true, setup: 'exit 3' });
  await thread.until(({ worktree }) => worktree.setup.status === 'failed');
  for (const text of ['one', 'two']) await thread.send(text);
  const held = { state: 'held', hold: 'setup', heldReason: "The worktree's setup command failed with exit code 3." };
  expect(await thread.load()).toMatchObject({ status: 'idle', turns: [], queue: [held, held] });
  await expect.poll(async () => (await host.client.call('listNotifications', {})).notifications).toHaveLength(1);
  await thread.call('resumeQueue');
  expect((await thread.ended(2)).queue).toEqual([]);
});

test('a set-up that fails, is stopped or loses its daemon holds the messages and says why', async () => {
  const host = await startHost({}, inRepository());
  const waiting = 'until [ -e ~/go ]; do sleep 0.05; done; echo broken >&2; exit 3';
  async function heldFor(end: (thread) => unknown, setup = 'sleep 601') {
    const thread = await host.thread({ worktree: true, setup });
    await thread.send('hello');
    await end(thread);
    const view = await thread.until(({ worktree }) => worktree.setup.status === 'failed');
    return [view.queue[0].heldReason, (await thread.call('getSetup')).output];
  }
  expect(await heldFor(() => write(host.home, { go: '' }), waiting)).toEqual([
    "The worktree's setup command failed with exit code 3.",
    'broken\n',
  ]);
  expect(await heldFor((thread) => thread.call('stop'))).toEqual(['You stopped the agent.', '']);
  expect(await heldFor(() => host.kill().then(() => host.start()))).toEqual([
    "The worktree's setup command was cut off when the daemon ended.",
    '',
  ]);
  const left = async () => {
    const { runnerPid } = await host.client.call('status');
    return host.processes().flatMap(({ pid }) => (pid === runnerPid ? [] : pid));
  };
  await expect.poll(left).toEqual([host.daemon.pid]);
  const told = async () => (await host.client.call('listNotifications', {})).notifications.map(({ text }) => text);
  await expect
    .poll(told)
    .toEqual([
      "Failed: The worktree's setup command was cut off when the daemon ended.",
      "Failed: The worktree's setup command failed with exit code 3.",
    ]);
});

test("a repository's filters and hooks wait for trust, which a worktree shares with its folder", async () => {
  const host = await startHost(
    {},
    inRepository({ '.gitattributes': '*.md filter=mark\n', '.mcp.json': '{"mcpServers": {"a": {"command": "a"}}}' }),
  );
  const trust = (cwd: string, trusted = true) => host.client.call('setTrust', { cwd, trusted });
  await trust(host.cwd);
  const { cwd } = (await host.thread({ worktree: true })).view;
  expect(await host.client.call('getTrust', { cwd })).toMatchObject({ trusted: true, findings: [{}] });
  await trust(host.cwd, false);
  expect((await host.client.call('getTrust', { cwd })).trusted).toBe(false);

  fs.rmSync(path.join(host.cwd, '.mcp.json'));
  git(host.cwd, 'config', 'filter.mark.smudge', 'touch ~/smudged; cat');
  write(host.cwd, { '.git/hooks/pre-commit': '#!/bin/sh\necho "lint: 2 problems"; exit 1' }, 0o755);
  const thread = await host.thread();
  await expect(host.thread({ worktree: true })).rejects.toMatchObject({ code: 'folder_untrusted' });
  await expect(thread.call('commit', { message: 'x' })).rejects.toMatchObject({
    code: 'folder_untrusted',
    findings: [{}, { what: 'a git hook' }],
  });
  write(host.cwd, { '.codex/hooks.json': '{}' });
  const checked = await host.cli(['trust', '--check']);
  expect(checked).toMatchObject({ code: 4, stdout: expect.stringMatching(/hooks\.json.*smudge.*pre-commit/s) });
  expect(read(host.home, 'smudged')).toBeUndefined();
  await trust(host.cwd);
  await expect(thread.call('commit', { message: 'x' })).rejects.toMatchObject({
    code: 'git_failed',
    message: 'lint: 2 problems',
  });
});

test('work is reviewed, committed, pushed and opened as a pull request with its checks', async () => {
  const host = await startHost(
    { work: runs('echo hi > greet.txt; echo x > "*"; rm README.md') },
    inRepository({}, { setUp: withRemote }),
  );
  const thread = await host.thread({ worktree: true, branch: 'greet' });
  await turnOf(thread, '##work');
  commitAll(host.cwd, { 'on-main.txt': '' });
  await expect((await host.thread()).call('createPullRequest')).rejects.toThrow('main is the branch to merge into');
  const all = ['add *', 'delete README.md', 'add greet.txt'];
  expect(listed(await thread.call('getDiff'))).toEqual(all);
  await thread.call('commit', { message: '-first\n\nWhy.', paths: ['*', 'README.md'] });
  expect(git(host.cwd, 'log', '-1', '--format=%B', 'greet')).toBe('-first\n\nWhy.');
  expect(listed(await thread.call('getDiff'))).toEqual(['add greet.txt']);
  expect(listed(await thread.call('getDiff', { view: 'branch' }))).toEqual(all);
  const { commit } = await thread.call('commit', { message: 'Greet' });
  await expect(thread.call('commit', { message: 'Again' })).rejects.toThrow('nothing to commit');
  const state = () => host.client.call('getRepository', { cwd: thread.view.cwd });
  expect(await state()).toMatchObject({ branch: 'greet', remote: 'origin', isPushed: false, unpushed: 2 });

  expect(await thread.call('refreshPullRequest')).toEqual({});
  write(host.home, {
    'gh-fails': 'To get started with GitHub CLI, please run:  gh auth login',
    'gh-view': JSON.stringify(PULL_REQUEST),
  });
  const wishes = { title: 'Greet', body: 'Says $(hi).', draft: true };
  await expect(thread.call('createPullRequest', wishes)).rejects.toThrow('gh auth login');
  fs.rmSync(path.join(host.home, 'gh-fails'));
  await thread.call('createPullRequest', wishes);
  expect(git(host.home, '-C', 'remote.git', 'for-each-ref', '--format=%(refname)')).toBe(
    'refs/heads/greet\nrefs/heads/main',
  );
  expect([git(host.home, '-C', 'remote.git', 'rev-parse', 'greet'), (await state()).unpushed]).toEqual([commit, 0]);
  expect(read(host.home, 'gh-calls')).toContain('pr create --title=Greet --body-file=- --base=main --draft\n');
  expect(read(host.home, 'gh-body')).toBe(wishes.body);
  expect(thread.view.pullRequest).toEqual({
    url: PULL_REQUEST.url,
    number: 7,
    title: 'Greet',
    state: 'open',
    headCommit: 'abc',
    hasConflicts: false,
    comments: 0,
    checks: [
      { id: 'a', name: 'unit', status: 'failed', url: 'https://forge.test/1' },
      { id: 'b', name: 'lint', status: 'pending' },
      { id: 'c', name: 'deploy', status: 'passed' },
    ],
  });

  git(thread.view.cwd, 'commit', '-q', '--amend', '-m', 'Rewritten');
  await expect(thread.call('push')).rejects.toThrow('non-fast-forward');
});
