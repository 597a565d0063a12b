import fs from 'node:fs';
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { json } from '../cli/support.ts';
import { startHost } from '../support/host.ts';
import { begin, git, inRepository, listed, read, runs } from '../workspace/repos.ts';
import { commandTo } from './rig.ts';

test('worktrees, diffs, rewinds and a fan-out work on another machine', async () => {
  const held = gate();
  const far = await startHost(
    { edit: [after(held, use(shell('echo new >> a.txt'))), say('Done.')], work: runs('echo x > mine.txt') },
    inRepository({ 'a.txt': 'a\n' }),
  );
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });

  const thread = await near.thread({ machine: 'far', cwd: far.cwd, worktree: true });
  const { cwd } = thread.view;
  const turnId = await begin(thread, '##edit', held);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  const diff = await thread.call('getDiff', { turn: turnId });
  const [{ before, after: now }] = diff.files;
  expect([listed(diff), cwd.startsWith(far.paths.worktrees)]).toEqual([['edit a.txt'], true]);
  expect((await thread.call('getPatch', { before: before.id, after: now.id })).patch).toBe('@@ -1 +1,2 @@\n a\n+new\n');
  await thread.call('rewind', { turnId, files: true });
  expect(read(cwd, 'a.txt')).toBe('a\n');
  const { savedVersions, ...rest } = await thread.call('deleteThread');
  expect([rest, read(savedVersions, '1/a.txt'), fs.existsSync(cwd)]).toEqual([{}, 'a\nnew\n', false]);

  const place = ['--machine', 'far', '-C', far.cwd];
  const { threads } = await json(near, ['fanout', ...place, '--setup', 'echo ready', 'claude,claude', '##work']);
  for (const { id } of threads) expect(await near.cli(['wait', id])).toMatchObject({ code: 0 });
  const compared = await json(near, ['compare', threads[0].id]);
  expect(compared.threads.map((each) => listed(each.diff))).toEqual([['add mine.txt'], ['add mine.txt']]);
  expect(await near.cli(['commit', threads[1].id, '-m', 'Mine'])).toMatchObject({ code: 0 });
  expect(git(far.cwd, 'log', '-1', '--format=%s', threads[1].worktree.branch)).toBe('Mine');
});
