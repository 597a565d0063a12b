import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, backgroundShell, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { begin, commitAll, git, inRepository, listed, read, runs, standIn, turnOf, write, writes } from './repos.ts';

const LONG = Array.from({ length: 30 }, (_, at) => `line ${at}\n`).join('');

function contentsOf(folder: string) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return names.map((name) => [name, fs.statSync(path.join(folder, name)).isFile() && read(folder, name)]);
}

test("each turn has its own diff, and the user's repository is left as it was", async () => {
  const held = gate();
  const host = await startHost(
    {
      edit: [
        after(held, use(tool('Write', { file_path: 'new.txt', content: 'one\ntwo\n' }))),
        use(shell(`mv long.txt moved.txt; rm README.md; echo more >> dirty.txt; printf 'a\\0b' > 'é "x"\n.bin'`)),
        use(shell('mkdir out; echo x > out/built; head -c 11000000 /dev/zero > huge')),
        say('Done.'),
      ],
      talk: [say('Hello.')],
      later: [
        use(backgroundShell('until [ -e ../go ]; do sleep 0.05; done; echo x > late.txt')),
        say('Started.'),
        say('Over.'),
      ],
    },
    inRepository({ 'long.txt': LONG, 'dirty.txt': 'committed\n', '.gitignore': 'out\n' }),
  );
  write(host.cwd, { 'dirty.txt': 'staged\n', 'mine.txt': 'mine\n' });
  git(host.cwd, 'add', 'dirty.txt');
  const own = contentsOf(path.join(host.cwd, '.git'));
  const thread = await host.thread();
  const diffOf = ({ id }) => thread.call('getDiff', { turn: id });

  await begin(thread, '##edit', held);
  const diff = await diffOf((await thread.ended(1)).turns[0]);
  expect(listed(diff)).toEqual([
    'delete README.md',
    'edit dirty.txt',
    'rename moved.txt',
    'add new.txt',
    'add é "x"\n.bin',
  ]);
  expect(diff.files.filter(({ byAgent }) => byAgent)).toMatchObject([{ path: 'new.txt', added: 2, removed: 0 }]);
  expect(diff.files.at(-1).binary).toBe(true);
  expect(diff.skipped).toEqual(['huge']);
  expect(diff.gap).toBeUndefined();
  await thread.until(({ turns }) => turns[0].changes);
  expect(thread.view.turns[0].changes).toEqual({ files: 6, added: 3, removed: 1 });

  write(host.cwd, { 'mine.txt': 'edited between turns\n' });
  expect(await diffOf(await turnOf(thread, '##talk'))).toMatchObject({ files: [], skipped: [] });
  expect((await diffOf(await turnOf(thread, '##later'))).files).toEqual([]);
  write(host.home, { go: '' });
  const continuation = (await thread.ended(4)).turns[3];
  expect([continuation.origin, listed(await diffOf(continuation))]).toEqual(['agent', ['add late.txt']]);
  expect(contentsOf(path.join(host.cwd, '.git')).filter(([name]) => name !== 'index')).toEqual(
    own.filter(([name]) => name !== 'index'),
  );
  expect(git(host.cwd, 'diff', '--cached', '--name-only')).toBe('dirty.txt');

  // The staged version is in no commit, so this takes it out of the user's objects.
  git(host.cwd, 'reset', '-q');
  git(host.cwd, 'gc', '-q', '--prune=now');
  const { before, after: now } = diff.files[1];
  expect((await thread.call('getPatch', { before: before.id, after: now.id })).patch).toBe(
    '@@ -1 +1,2 @@\n staged\n+more\n',
  );

  const { id: threadId, turns } = await thread.call('forkThread', { turnId: thread.view.turns[1].id });
  await thread.call('deleteThread');
  expect(turns[0].changes.files).toBe(6);
  expect(await host.client.call('getDiff', { threadId, turn: turns[0].id })).toEqual(diff);
  await host.client.call('deleteThread', { threadId });
  expect(fs.readdirSync(host.paths.snapshots)).toEqual([]);
});

test('a rewind takes back only what the turns did, beside another thread and a person', async () => {
  const [first, second] = [gate(), gate()];
  const host = await startHost(
    {
      keep: runs('echo kept > kept.txt'),
      first: [
        after(first, use(shell('echo 1 >> a.txt; rm b.txt; mkdir -p deep/er; echo new > deep/er/new.txt'))),
        say('Done.'),
      ],
      second: [
        after(second, use(shell('echo 2 >> a.txt; touch ../waiting; until [ -e ../go ]; do sleep 0.05; done'))),
        say('Done.'),
      ],
      theirs: writes('theirs.txt', 'theirs\n'),
    },
    inRepository({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.txt': 'c\n' }),
  );
  const [thread, other] = [await host.thread(), await host.thread({ title: 'Other' })];
  await turnOf(thread, '##keep');
  await thread.until(({ turns }) => turns[0].changes);
  write(host.cwd, { 'a.txt': 'a, uncommitted\n' });
  const turnId = await begin(thread, '##first', first);
  await thread.until(({ turns }) => turns[1].changes);
  write(host.cwd, { 'c.txt': 'the person, between turns\n' });
  await begin(thread, '##second', second);
  await expect.poll(() => read(host.home, 'waiting')).toBe('');
  await expect(thread.call('rewind', { turnId, files: true })).rejects.toMatchObject({ code: 'session_busy' });
  await turnOf(other, '##theirs');
  write(host.home, { go: '' });
  await thread.until(({ turns }) => turns[2]?.changes);

  write(host.cwd, { 'a.txt': 'the person, afterwards\n' });
  expect((await thread.call('previewRewind', { turnId })).blocked).toMatchObject([
    { path: 'a.txt', reason: 'It has changed since.' },
  ]);
  await expect(thread.call('rewind', { turnId, files: true })).rejects.toMatchObject({ code: 'files_changed' });
  expect([read(host.cwd, 'b.txt'), (await thread.load()).turns.length]).toEqual([undefined, 3]);

  write(host.cwd, { 'a.txt': 'a, uncommitted\n1\n2\n' });
  const preview = await thread.call('previewRewind', { turnId });
  expect(preview).toMatchObject({
    files: [
      { path: 'a.txt', action: 'restore' },
      { path: 'b.txt', action: 'restore' },
      { path: 'deep/er/new.txt', action: 'delete' },
    ],
    leftOut: [{ path: 'theirs.txt', reason: 'The thread "Other" wrote it.' }],
    blocked: [],
  });
  const state = () =>
    ['a.txt', 'b.txt', 'c.txt', 'deep/er/new.txt', 'theirs.txt', 'kept.txt'].map((name) => read(host.cwd, name));
  const edited = state();
  const rewound = ['a, uncommitted\n', 'b\n', 'the person, between turns\n', undefined, 'theirs\n', 'kept\n'];
  expect((await thread.call('rewind', { turnId, files: true, conversation: false })).files).toEqual(preview);
  expect([state(), fs.existsSync(path.join(host.cwd, 'deep')), (await thread.load()).turns.length]).toEqual([
    rewound,
    false,
    3,
  ]);
  write(host.cwd, { 'deep/er/new.txt': 'new\n' });
  await thread.call('rewind', { turnId, files: true, conversation: false });
  expect((await thread.call('undoRewind')).files).toMatchObject([{ path: 'deep/er/new.txt', action: 'restore' }]);
  await thread.call('undoRewind');
  expect(state()).toEqual(edited);
  await expect(thread.call('undoRewind')).rejects.toMatchObject({ code: 'not_found' });

  await thread.call('rewind', { turnId, files: true });
  expect([state(), (await thread.load()).turns.length]).toEqual([rewound, 1]);
});

test('a stalled git delays no turn, warns once and leaves nothing behind', async () => {
  const stall = `case "$*" in *"ls-files -zt"*) touch "$GIT_DIR/index.lock" "$GIT_DIR/objects/pack/tmp_pack_1"; echo >> ~/stalls; exec sleep 600;; esac; exec /usr/bin/git "$@"`;
  const host = await startHost(
    { talk: [say('Hello.')] },
    inRepository({}, { config: { snapshotTimeoutSeconds: 4 }, setUp: ({ home }) => standIn(home, 'git', stall) }),
  );
  const thread = await host.thread();
  for (let count = 0; count < 3; count++) expect((await turnOf(thread, '##talk')).status).toBe('completed');
  const { turns } = await thread.until((view) => view.turns.every(({ changes }) => changes));
  expect(turns.map(({ changes }) => changes.gap.text)).toEqual([
    'This turn has no diff. git did not finish within 4 s.',
    'This turn has no diff. Snapshots are paused after a failure.',
    'This turn has no diff. Snapshots are paused after a failure.',
  ]);
  expect([read(host.home, 'stalls'), host.log().match(/snapshots pause/g).length]).toEqual(['\n', 1]);
  expect(fs.readdirSync(host.paths.snapshots, { recursive: true }).filter((name) => /index|tmp_/.test(name))).toEqual(
    [],
  );
  await expect(thread.call('previewRewind', { turnId: turns[0].id })).rejects.toThrow('has no snapshots');
});

test('an edit that beats a slow snapshot stays in its turn, and the turn says so', async () => {
  const slow = `case "$*" in *"ls-files -zt"*) until [ -e ~/go ]; do sleep 0.05; done;; esac; exec /usr/bin/git "$@"`;
  const host = await startHost(
    { edit: runs('echo 1 >> README.md') },
    inRepository({}, { setUp: ({ home }) => standIn(home, 'git', slow) }),
  );
  const thread = await host.thread();
  const { id } = await turnOf(thread, '##edit');
  const diff = thread.call('getDiff', { turn: id });
  write(host.home, { go: '' });
  expect(await diff).toMatchObject({ files: [{ path: 'README.md', added: 1 }], gap: { kind: 'late' } });
  expect(await thread.call('previewRewind', { turnId: id })).toMatchObject({
    files: [],
    leftOut: [{ path: 'README.md' }],
  });
});

test('a turn keeps its diff through a daemon restart, in a subfolder too', async () => {
  const held = gate();
  const host = await startHost(
    { edit: [use(shell('echo 1 > one.txt')), after(held, use(shell('echo 2 > ../two.txt'))), say('Done.')] },
    inRepository({ 'part/a.txt': 'a\n' }),
  );
  const thread = await host.thread({ cwd: path.join(host.cwd, 'part') });
  await thread.send('##edit');
  await held.reached;
  const [{ id }] = (await thread.until(({ turns }) => turns.length)).turns;
  expect(listed(await thread.call('getDiff', { turn: id }))).toEqual(['add part/one.txt']);
  await host.kill();
  held.open();
  await expect.poll(() => read(host.cwd, 'two.txt')).toBe('2\n');
  await host.start();
  await thread.ended(1);
  expect(listed(await thread.call('getDiff', { turn: id }))).toEqual(['add part/one.txt', 'add two.txt']);
});

test('a folder with no repository or no commit works as a thread, and says why git is off', async () => {
  const host = await startHost({ talk: [say('Hello.')] });
  const thread = await host.thread();
  const off = (words: string) => ({ code: 'git_off', message: expect.stringContaining(words) });
  const { id } = await turnOf(thread, '##talk');
  await expect(thread.call('getDiff', { turn: id })).rejects.toMatchObject(off('is not in a git repository'));
  git(host.cwd, 'init', '-q');
  expect((await turnOf(thread, '##talk')).status).toBe('completed');
  await expect(thread.call('getDiff')).rejects.toMatchObject(off('has no commit yet'));
  await expect(host.thread({ worktree: true })).rejects.toMatchObject(off('has no commit yet'));
  commitAll(host.cwd);
  expect(await thread.call('getDiff', { turn: (await turnOf(thread, '##talk')).id })).toEqual({
    root: host.cwd,
    files: [],
    skipped: [],
  });
});
