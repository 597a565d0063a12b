// The merge queue, with the real Claude as each branch's author.
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { piped } from '../cli/support.ts';
import { installed, NPM_PROJECT } from '../workspace/packages.ts';
import { commitAll, git, read, runs, withRemote, write } from '../workspace/repos.ts';
import { HOLD, holding, startProject, worktreeWith } from './rig.ts';

/** Passes if each function that is called is defined. It logs each commit that passes. */
const CHECK = `${HOLD}
for name in $(cat calls/*); do grep -qx $name defined.txt || { echo "$name is not defined"; exit 1; }; done
git rev-parse HEAD >> ~/passed`;

test('one command takes three worktrees to a green main, through a conflict, a failed check and a kill', async () => {
  const resolving = gate();
  const host = await startProject(
    {
      '.afterturn.json': '{"check": "sh check.sh"}',
      'check.sh': CHECK,
      'defined.txt': 'greet\n',
      'calls/main': 'greet\n',
    },
    {
      rename: runs('echo welcome > defined.txt; echo welcome > calls/main; echo one > a.txt'),
      edit: runs('echo two > a.txt'),
      call: runs('echo greet > calls/new'),
      other: [
        ({ text }) =>
          text.includes('greet is not defined')
            ? use(shell('echo welcome > calls/new'))
            : after(resolving, use(shell('printf "one\\ntwo\\n" > a.txt'))),
        say('Fixed.'),
      ],
    },
    { setUp: withRemote },
  );
  const start = git(host.cwd, 'rev-parse', 'main');
  const threads = [];
  for (const name of ['rename', 'edit', 'call']) threads.push(await worktreeWith(host, name));
  const [rename, edit, call] = threads;
  for (const thread of threads) await thread.send(`##${thread.view.title}`);
  // Each status arrives by itself after the turn.
  for (const thread of threads) await thread.until(({ branchStatus }) => branchStatus?.state === 'ahead');
  expect((await host.cli(['branch', edit.id])).stdout).toContain(
    `Conflicts with ${rename.id.slice(0, 8)} "rename":\n  a.txt`,
  );
  write(host.cwd, { 'mine.txt': 'unsaved' });

  const args = ['merge', ...threads.map(({ id }) => id.slice(0, 8)), '--resolve'];
  expect(await host.cli(args)).toMatchObject({ code: 4, stderr: expect.stringContaining("--check 'sh check.sh'") });
  const hold = holding(host);
  const command = piped(host, [...args, '--check', 'sh check.sh']);
  await expect.poll(hold.isReached).toBe(true);
  await call.inState('queued');
  await host.kill();
  await host.start();
  hold.release();

  // The third goes on while the second's agent is still at work, also across another kill.
  await resolving.reached;
  await call.inState('done');
  await host.kill();
  await host.start();
  resolving.open();
  const { code, stdout } = await command.done;
  expect([code, stdout.match(/Merged into main/g)?.length]).toEqual([0, 3]);

  const moves = git(host.cwd, 'reflog', '--format=%H', 'main').split('\n').slice(0, -1);
  expect(moves.toReversed()).toEqual(read(host.home, 'passed').trim().split('\n'));
  expect(git(host.cwd, 'log', '--first-parent', '--format=%s', `${start}..`).split('\n')).toEqual(
    ['edit', 'call', 'rename'].map((name) => `Merge branch '${name}' into main`),
  );
  expect(['a.txt', 'calls/new', 'mine.txt'].map((name) => read(host.cwd, name))).toEqual([
    'one\ntwo\n',
    'welcome\n',
    'unsaved',
  ]);
  expect([git(host.cwd, 'status', '--porcelain'), git(host.home, '-C', 'remote.git', 'rev-parse', 'main')]).toEqual([
    '?? mine.txt',
    start,
  ]);
  const loaded = await Promise.all(threads.map((thread) => thread.load()));
  expect(
    loaded.map(({ turns, branchStatus }) => [turns.map(({ origin }) => origin).join(), branchStatus.state]),
  ).toEqual([
    ['user', 'merged'],
    ['user,agent', 'merged'],
    ['user,agent', 'merged'],
  ]);
  expect(loaded[1].turns[1].cause.text).toBe('The branch conflicts with main');
  expect(host.model.requests.find(({ name, index }) => name === 'other' && !index).text).toMatch(/a\.txt|not defined/);
});

test('an agent gets a bounded number of tries, and markers or an untouched binary file are never merged', async () => {
  const host = await startProject({ 'pic.bin': '\0old' }, { keep: runs('touch pic.bin') });
  const thread = await worktreeWith(host, 'work', { 'a.txt': 'work\n', 'pic.bin': '\0work' });
  commitAll(host.cwd, { 'a.txt': 'main\n', 'pic.bin': '\0main' });
  const base = git(host.cwd, 'rev-parse', 'main');
  const problem = { kind: 'conflict', files: ['a.txt', 'pic.bin'], message: expect.stringContaining('in 2 tries') };
  expect(await thread.merge({ resolve: true, tries: 2 })).toMatchObject({ state: 'failed', tries: 2, problem });
  expect(thread.view.turns).toHaveLength(2);
  expect((await host.client.call('listNotifications')).notifications.map(({ kind }) => kind)).toContain('failed');

  await thread.send('##keep');
  expect((await thread.merge()).problem.files).toEqual(['a.txt']);
  expect(await thread.call('getBranchStatus')).toMatchObject({ state: 'conflict', conflicts: ['a.txt'] });
  commitAll(thread.root);
  expect((await thread.merge()).problem.files).toEqual(['a.txt']);
  expect(git(host.cwd, 'rev-parse', 'main')).toBe(base);
  write(thread.root, { 'a.txt': 'both\n' });
  expect(await thread.merge({ method: 'rebase' })).toMatchObject({ state: 'done' });
  expect([read(host.cwd, 'a.txt'), read(host.cwd, 'pic.bin'), git(host.cwd, 'rev-list', '--merges', 'main')]).toEqual([
    'both\n',
    '\0work',
    '',
  ]);
});

test('a merge waits for a working agent, starts over if one works during the check, and ends at a Stop', async () => {
  const [working, fixing] = [gate(), gate()];
  const host = await startProject(
    {},
    {
      slow: [after(working, use(shell('echo late > late.txt'))), say('Done.')],
      more: runs('echo more > more.txt'),
      other: [after(fixing, say('Never.'))],
    },
  );
  const [slow, quick] = [await worktreeWith(host, 'slow'), await worktreeWith(host, 'quick', { 'quick.txt': 'q' })];
  await slow.send('##slow');
  await working.reached;
  const queued = await slow.call('merge', { check: `test -e more.txt || echo out > output.txt; ${HOLD}` });
  expect((await quick.merge()).state).toBe('done');
  expect(slow.view.merge.state).toBe('queued');
  const hold = holding(host);
  working.open();
  await expect.poll(hold.isReached).toBe(true);
  await slow.send('##more');
  await slow.ended(2);
  hold.release();
  expect((await slow.mergeEnded(queued)).state).toBe('done');
  expect(['late', 'more', 'output'].map((name) => read(host.cwd, `${name}.txt`))).toEqual([
    'late\n',
    'more\n',
    undefined,
  ]);

  write(slow.root, { 'bad.txt': 'bad' });
  const failing = await slow.call('merge', { check: 'false', resolve: true });
  await fixing.reached;
  await slow.call('stop');
  expect(await slow.mergeEnded(failing)).toMatchObject({
    tries: 1,
    problem: { message: expect.stringContaining('stopped') },
  });
});

test.each([
  ['package-lock.json', NPM_PROJECT, 'npm ci'],
  ['package.json', { 'package.json': NPM_PROJECT['package.json'] }, 'npm install'],
])("a check never runs on a node_modules that the base's %s has outdated", async (changed, files, install) => {
  const host = await startProject({ ...files, '.gitignore': 'node_modules\n' });
  write(host.cwd, installed());
  const thread = await worktreeWith(host, 'work', { 'work.txt': 'w' });
  await thread.until(({ worktree }) => worktree.dependencies?.status === 'cloned');
  commitAll(host.cwd, { [changed]: files[changed].replace('1.0.0', '1.1.0') });
  expect((await thread.update()).state).toBe('done');
  expect((await thread.merge({ check: 'true' })).problem.message).toMatch(
    new RegExp(`another version of a .* Run \`${install}\``),
  );

  write(host.cwd, installed('1.1.0'));
  const merge = await thread.merge({ check: 'grep -q 1.1.0 node_modules/a/package.json' });
  expect([merge.state, merge.notes.join()]).toEqual(['done', expect.stringContaining('Cloned')]);
});
