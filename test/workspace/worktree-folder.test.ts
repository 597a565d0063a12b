import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dataPaths, defaultWorktreeFolder } from '../../src/system/paths.ts';
import { startHost } from '../support/host.ts';
import { git, initRepository, inRepository, write } from './repos.ts';

test.for([
  ['/Users/jo/Library/Application Support/afterturn', '/Users/jo', '/Users/jo/.afterturn/worktrees'],
  ['/data/afterturn', '/Users/jo', '/data/afterturn/worktrees'],
  ['/Users/Jo Doe/afterturn', '/Users/Jo Doe', '/Users/Jo Doe/afterturn/worktrees'],
])('the data folder %s has its place for new worktrees', ([folder, home, expected]) => {
  expect(defaultWorktreeFolder(dataPaths(folder), home)).toBe(expected);
});

test('worktrees avoid spaces, follow the config, and are removed only by the data folder that made them', async () => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a\n' }));
  const at = (name: string) => path.join(host.home, name);
  const cwd = at('My Shop');
  fs.mkdirSync(cwd);
  initRepository(cwd, { 'a.txt': 'a\n' });
  const restart = async (folder: string, config = {}) => {
    await host.kill('SIGTERM');
    write(at(folder), { 'config.jsonc': JSON.stringify(config) });
    Object.assign(host.paths, dataPaths(at(folder)));
    host.env.AFTERTURN_HOME = at(folder);
    await host.start();
  };
  const create = () => host.client.call('createThread', { cwd, worktree: true });
  const remove = ({ id }) => host.client.call('deleteThread', { threadId: id });
  const placeOf = (thread) => path.relative(host.home, thread.cwd).replace(thread.id.slice(0, 8), 'ID');

  // As macOS names it. The old name leads there, so that the first worktree stands for one from an earlier version.
  const inside = await create();
  fs.renameSync(at('data'), at('Application Support'));
  fs.mkdirSync(at('data'));
  fs.renameSync(at('Application Support/worktrees'), at('data/worktrees'));
  fs.symlinkSync(at('data/worktrees'), at('Application Support/worktrees'));
  await restart('Application Support');
  const short = await create();
  await restart('Application Support', { worktreeFolder: '~/trees' });
  const chosen = await create();
  const all = [inside, short, chosen];
  expect(all.map(placeOf)).toEqual([
    'data/worktrees/ID/My-Shop',
    '.afterturn/worktrees/ID/My-Shop',
    'trees/ID/My-Shop',
  ]);

  const { stdout } = await host.cli(['backup', at('My Backup')]);
  expect(stdout).toMatch(/3 worktrees in .*Support\/worktrees and .*\.afterturn\/worktrees and .*trees\./);
  await restart('My Backup');
  expect(await remove(await create())).toEqual({});
  for (const thread of all) expect((await remove(thread)).keptWorktree.reason).toContain('another data folder');

  await restart('Application Support', { worktreeFolder: '~/project/a.txt/trees' });
  await expect(create()).rejects.toThrow(/No worktree can be made in .*"worktreeFolder"/);
  for (const thread of all) expect([await remove(thread), fs.existsSync(thread.cwd)]).toEqual([{}, false]);
  expect(git(cwd, 'branch', '--format=%(refname:short)')).toBe('main');
});
