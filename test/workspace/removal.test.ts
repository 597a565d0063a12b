// What archiving and deleting a thread say first, and what they leave.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { attach, withBash } from '../terminal/viewer.ts';
import { addSubmodule, commitAll, git, inRepository, read, write } from './repos.ts';

const workOf = async (thread) =>
  (await thread.call('previewDelete')).worktree.work.map(({ kind, name }) => `${kind} ${name.replace(/\w{10} /, '')}`);

test('ignored files that exist only in a worktree are named and kept, and a discard takes only what was shown', async () => {
  const ignored = ['.env*', '*.db', '*.pyc', 'node_modules', 'dist/', 'data/', 'env/'].join('\n');
  const host = await startHost({}, inRepository({ '.gitignore': ignored, '.worktreeinclude': '.env.*\n' }));
  write(host.cwd, { '.env.copied': 'a', '.env.edited': 'b', 'same.db': 'same' });
  const [clean, thread] = [await host.thread({ worktree: true }), await host.thread({ worktree: true })];
  write(host.cwd, { '.env.copied': 'changed in the project' });
  const tools = ['node_modules/a/b.js', 'dist/main.js', 'a.pyc', 'env/pyvenv.cfg', 'data/__pycache__/x'];
  for (const { view } of [clean, thread])
    write(view.cwd, { ...Object.fromEntries(tools.map((name) => [name, ''])), 'same.db': 'same' });
  expect([await clean.call('deleteThread'), fs.existsSync(path.dirname(clean.view.cwd))]).toEqual([{}, false]);

  const { cwd } = thread.view;
  write(cwd, { '.env': 'secret', '.env.edited': 'c', 'dev.db': 'rows', 'data/target/notes': 'mine' });
  const names = ['.env', '.env.edited', 'data/target/notes', 'dev.db'];
  expect(await workOf(thread)).toEqual(names.map((name) => `ignored ${name}`));
  const { version } = (await thread.call('previewDelete')).worktree;
  write(cwd, { 'dev.db': 'more rows' });
  await expect(thread.call('deleteThread', { worktree: 'discard', version })).rejects.toMatchObject({
    code: 'files_changed',
  });

  const fork = await host.follow((await thread.call('forkThread')).id);
  const shared = await thread.call('deleteThread', { worktree: 'discard' });
  expect(shared.keptWorktree.reason).toBe('Another thread works in it.');
  expect((await host.cli(['rm', fork.id])).stdout).toContain(`exist only there: ${names.join(', ')}.`);
  expect(read(cwd, '.env')).toBe('secret');
});

test('commits, repositories and submodule work that would be lost keep a worktree, and what git keeps does not', async () => {
  const host = await startHost({}, inRepository({ '.gitignore': 'clone\n' }));
  addSubmodule(host.cwd, 'lib', path.join(host.home, 'lib'));
  const thread = await host.thread({ worktree: true, branch: 'work' });
  const { cwd } = thread.view;
  const lib = path.join(cwd, 'lib');
  expect([read(lib, 'lib.txt'), git(cwd, 'status', '-s'), git(cwd, 'submodule', 'status')[0]]).toEqual([
    'lib',
    '',
    ' ',
  ]);
  expect(git(lib, 'remote', 'get-url', 'origin')).toBe(path.join(host.home, 'lib'));

  write(cwd, { 'README.md': 'stashed' });
  git(cwd, 'stash', '-q');
  git(cwd, 'switch', '-qc', 'other');
  commitAll(cwd, { other: '' });
  expect(await workOf(thread)).toEqual([]);

  git(cwd, 'switch', '-q', '--detach');
  git(cwd, 'commit', '-qm', 'Detached', '--allow-empty');
  expect(await workOf(thread)).toEqual(['commit Detached']);
  git(cwd, 'switch', '-q', 'other');
  git(cwd, 'init', '-q', 'clone');
  git(lib, 'switch', '-qc', 'fix');
  git(lib, 'commit', '-qm', 'In the submodule', '--allow-empty');
  git(lib, 'switch', '-q', '--detach', 'HEAD~');
  write(lib, { 'new.txt': '' });
  expect(await workOf(thread)).toEqual([
    'uncommitted lib/new.txt',
    'repository clone',
    'commit lib: In the submodule',
    'commit Detached',
  ]);

  const { version } = (await thread.call('previewDelete')).worktree;
  expect(await thread.call('deleteThread', { worktree: 'discard', version })).toEqual({});
  expect(git(host.cwd, 'branch', '--format=%(refname:short)')).toBe('main\nother');
  expect([git(host.cwd, 'stash', 'list'), git(host.cwd, 'worktree', 'list').includes('\n')]).toEqual([
    expect.stringContaining('WIP on work'),
    false,
  ]);

  const clean = await host.thread({ worktree: true });
  expect([await clean.call('deleteThread'), fs.readdirSync(host.paths.worktrees)]).toEqual([{}, []]);
  git(host.cwd, 'submodule', '-q', 'deinit', 'lib');
  const empty = await host.thread({ worktree: true });
  await empty.send('hello');
  expect(JSON.stringify((await empty.ended(1)).turns[0].items)).toContain('The submodule lib is empty');
  git(host.cwd, 'worktree', 'lock', empty.view.cwd);
  expect((await empty.call('deleteThread', { worktree: 'discard' })).keptWorktree.reason).toContain('worktree unlock');
});

test('archiving and deleting say what would end, and a script needs --force for it', async () => {
  const host = await startHost({ go: [say('working ', gate())] }, withBash);
  const [thread, idle] = [await host.thread(), await host.thread()];
  const [terminal] = [await attach(host, thread.id), await attach(host, idle.id)];
  await expect.poll(() => idle.call('previewArchive')).toEqual({ endings: [] });
  expect((await host.cli(['archive', idle.id])).code).toBe(0);

  terminal.run('sleep 602');
  await thread.send('##go');
  await thread.saying('working');
  await thread.send('Then this');
  await thread.call('stop');
  await thread.idle();
  await thread.call('createSchedule', { text: 'Every night', cron: '0 3 1 1 *' });
  await expect
    .poll(async () => (await thread.call('previewArchive')).endings)
    .toEqual([
      { kind: 'message', name: 'Then this' },
      { kind: 'schedule', name: 'Every night' },
      { kind: 'terminal', name: 'sleep 602' },
    ]);
  for (const command of ['archive', 'rm'])
    expect(await host.cli([command, thread.id])).toMatchObject({
      code: 5,
      stderr: expect.stringMatching(/Then this.*Every night.*sleep 602.*--force/s),
    });
  expect((await thread.load()).archived).toBe(false);
  expect((await host.cli(['archive', thread.id, '--force'])).code).toBe(0);
  await terminal.until(() => terminal.seen.ended);
});
