// Whether a branch is in its base, however it got there.
import { expect, test } from 'vitest';
import { isMerged } from '../../src/workspace/merge/merged.ts';
import { commitsOnlyIn } from '../../src/workspace/worktree-commits.ts';
import { scratchFolder } from '../support/scratch.ts';
import { commitAll, git, initRepository } from '../workspace/repos.ts';

const WAYS = {
  merge: [['merge', '--no-edit', 'work']],
  squash: [
    ['merge', '--squash', 'work'],
    ['commit', '-m', 'Squash'],
  ],
  rebase: [['cherry-pick', 'main..work']],
};

test.each(Object.entries(WAYS))('a branch is merged after a %s, until it gets more work', async (_, commands) => {
  const root = scratchFolder();
  const merged = () => isMerged({ root }, git(root, 'rev-parse', 'work'), 'main');
  initRepository(root, { 'a.py': 'a\n' });
  git(root, 'switch', '-c', 'work');
  expect(await merged()).toBe(true);
  commitAll(root, { 'a.py': 'a\nb\n' });
  commitAll(root, { 'b.py': 'b\n' });
  git(root, 'switch', 'main');
  commitAll(root, { 'other.py': 'other\n' });
  // A tag with the base's name must not be taken for it.
  git(root, 'tag', 'main', 'work');
  expect(await merged()).toBe(false);
  git(root, 'tag', '-d', 'main');
  for (const command of commands) git(root, ...command);
  expect(await merged()).toBe(true);
  commitAll(root, { 'a.py': 'changed again\n' });
  expect([await merged(), await commitsOnlyIn(root, 'work')]).toEqual([true, []]);
  git(root, 'switch', 'work');
  commitAll(root, { 'b.py': '  b\n' });
  expect(await merged()).toBe(false);
});
