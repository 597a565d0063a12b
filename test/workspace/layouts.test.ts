// The shapes that git allows a checkout to have.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { addSubmodule, commitAll, git, initRepository, inRepository, listed, read, write } from './repos.ts';

/** Each makes a checkout at or under `folder`, and returns the thread's folder if that is another. */
const LAYOUTS: Record<string, (origin: string, folder: string) => unknown> = {
  'bare with worktrees'(origin, folder) {
    git(origin, 'clone', '-q', '--bare', '.', `${folder}.git`);
    git(`${folder}.git`, 'worktree', 'add', '-q', folder, 'main');
  },
  'separate git folder': (origin, folder) =>
    git(origin, 'clone', '-q', `--separate-git-dir=${folder}.git`, '.', folder),
  'linked worktree': (origin, folder) => git(origin, 'worktree', 'add', '-q', folder, '-b', 'linked'),
  submodule(_, folder) {
    write(folder, { a: '' });
    initRepository(folder);
    addSubmodule(folder, 'lib', `${folder}-lib`);
    return path.join(folder, 'lib');
  },
  'link to a subfolder': (origin, folder) => fs.symlinkSync(path.join(origin, 'part'), folder),
  sparse: (origin, folder) => git(origin, 'clone', '-q', '--sparse', '.', folder),
  shallow: (origin, folder) => git(origin, 'clone', '-q', '--depth=1', `file://${origin}`, folder),
  detached(origin, folder) {
    git(origin, 'clone', '-q', '.', folder);
    git(folder, 'switch', '-q', '--detach', 'HEAD~');
  },
  'SHA-256'(origin, folder) {
    git(origin, 'init', '-q', '--object-format=sha256', folder);
    commitAll(folder, { a: '' });
  },
  '-odd "name" \'$x\' %20 [*] é:\\\ttab': (origin, folder) => git(origin, 'clone', '-q', '.', folder),
  'line\nbreak': (origin, folder) => git(origin, 'clone', '-q', '.', folder),
};

test('in every layout a thread has its diff, and a worktree is made, reviewed and removed', async () => {
  const host = await startHost({}, inRepository({ 'part/a': '' }));
  commitAll(host.cwd, { second: '' });
  for (const [name, make] of Object.entries(LAYOUTS)) {
    const folder = path.join(host.home, name);
    const cwd = make(host.cwd, folder) || folder;
    const branches = git(cwd, 'branch');
    for (const worktree of [false, true]) {
      const thread = await host.thread({ cwd, worktree });
      write(thread.view.cwd, { 'new.txt': 'new' });
      expect(listed(await thread.call('getDiff')), name).toEqual([expect.stringMatching(/^add (part\/)?new.txt$/)]);
      fs.rmSync(path.join(thread.view.cwd, 'new.txt'));
      expect(await thread.call('deleteThread'), name).toEqual({});
    }
    expect([git(cwd, 'branch'), fs.readdirSync(host.paths.worktrees)], name).toEqual([branches, []]);
  }
  expect(read(host.cwd, 'second')).toBe('');
});

test('where git has no checkout to work in, the refusal names the next step', async () => {
  const host = await startHost({}, inRepository());
  const at = (name: string) => path.join(host.home, name);
  git(host.cwd, 'clone', '-q', '--bare', '.', at('bare.git'));
  git(host.cwd, 'clone', '-q', '--bare', '.', at('holder/.bare'));
  write(at('holder'), { '.git': 'gitdir: .bare\n' });
  git(host.home, 'init', '-q', 'unborn');
  write(at('orphan'), { '.git': 'gitdir: ../gone/.git/worktrees/orphan\n' });
  const advice = {
    orphan: 'git worktree repair',
    'bare.git': 'git worktree add',
    holder: 'git worktree add',
    unborn: 'Make a first commit',
  };
  // Only root can give a folder away.
  if (process.getuid?.() === 0) {
    git(host.cwd, 'clone', '-q', '.', at('foreign'));
    fs.chownSync(at('foreign'), 12_345, 12_345);
    advice.foreign = 'git config --global --add safe.directory';
  }
  for (const [name, step] of Object.entries(advice)) {
    await expect(host.thread({ cwd: at(name), worktree: true })).rejects.toThrow(step);
    await expect((await host.thread({ cwd: at(name) })).call('getDiff')).rejects.toThrow(step);
  }
});
