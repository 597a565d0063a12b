import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changedWords, cutAt, partnersIn } from '../../src/client/changed-words.ts';
import { gate, say, shell, use } from '../../src/scripted/steps.ts';
import { commandTo, listOf } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { begin, commitAll, git, inRepository, listed, read, write } from './repos.ts';

/** Two lines that are far enough apart to be in two hunks. */
const text = (first: string, last: string, end = '\n') =>
  [first, ...Array.from({ length: 10 }, (_, at) => `line ${at}`), last].join(end);
const latin1 = (content: string) => Buffer.from(content, 'latin1');

async function open(files = {}, plays = {}) {
  const host = await startHost(plays, inRepository(files));
  const thread = await host.thread();

  /** Returns the input that discards a file, or one of its hunks by index. */
  async function shown(name: string, hunkAt?: number, { ignoreWhitespace, ...source } = {}) {
    const file = (await thread.call('getDiff', source)).files.find((each) => each.path === name);
    if (hunkAt === undefined) return { ...source, file };
    const { patch } = await thread.call('getPatch', {
      before: file.before?.id,
      after: file.after?.id,
      ignoreWhitespace,
    });
    return { ...source, file, ignoreWhitespace, hunk: patch.match(/^@@.*/gm)[hunkAt] };
  }
  return {
    host,
    thread,
    shown,
    cwd: host.cwd,
    bytes: (name: string) => fs.readFileSync(path.join(host.cwd, name), 'latin1'),
    discard: async (...args: Parameters<typeof shown>) => thread.call('discard', await shown(...args)),
    undo: ({ rewindId }) => thread.call('undoRewind', { rewindId }),
  };
}

test('a hunk is discarded byte for byte, and an undo brings it back', async () => {
  // Each case has the committed text, the edited text, the hunk to discard and the result.
  const cases = {
    'crlf.txt': [text('a', 'z\r\n', '\r\n'), text('A', 'Z\r\n', '\r\n'), 0, text('a', 'Z\r\n', '\r\n')],
    'converted.auto': [text('a', 'z\r\n', '\r\n'), text('A\r\nB', 'Z\r\n', '\r\n'), 0, text('a', 'Z\r\n', '\r\n')],
    'unended.txt': [text('a', 'z'), text('A', 'z\nmore\n'), 1, text('A', 'z')],
    'ended.txt': [text('a', 'z\n'), text('A\nB', 'Z'), 1, text('A\nB', 'z\n')],
    'latin1.txt': [text('caf\xe9', '\xff\n'), text('th\xe9', '\xfe\n'), 0, text('caf\xe9', '\xfe\n')],
    'emptied.txt': ['a\n', '', 0, 'a\n'],
    'spaces.txt': [text('a\nb', 'z\n'), text('  a\nB', 'z  \n'), 0, text('  a\nb', 'z  \n')],
  } as const;
  const versions = (at: 0 | 1) =>
    Object.fromEntries(Object.entries(cases).map(([name, each]) => [name, latin1(each[at])]));
  const { cwd, bytes, discard, undo } = await open({ '.gitattributes': '*.auto text eol=crlf\n', ...versions(0) });
  write(cwd, versions(1));
  fs.chmodSync(path.join(cwd, 'crlf.txt'), 0o700);
  for (const [name, [, edited, hunkAt, result]] of Object.entries(cases)) {
    const done = await discard(name, hunkAt, { ignoreWhitespace: name === 'spaces.txt' });
    expect(bytes(name), name).toBe(result);
    if (name === 'crlf.txt') expect(fs.statSync(path.join(cwd, name)).mode & 0o777).toBe(0o700);
    await undo(done);
    expect(bytes(name), name).toBe(edited);
  }
  await discard('converted.auto');
  expect(bytes('converted.auto')).toBe(cases['converted.auto'][0]);
});

test('every kind of change is discarded whole, from the index too, and undone', async () => {
  const moved = text('moved', 'z\n');
  const { cwd, thread, bytes, discard, undo, host } = await open({
    'data.bin': latin1('a\0\xff'),
    'old.txt': moved,
    'gone.txt': 'gone\n',
    'run.sh': 'true\n',
    'staged.txt': 'one\n',
  });
  git(cwd, 'mv', 'old.txt', 'new.txt');
  write(cwd, { 'staged.txt': 'only staged\n' });
  git(cwd, 'add', 'staged.txt');
  write(cwd, { 'data.bin': latin1('b\0'), 'deep/added.txt': 'added\n', 'staged.txt': 'three\n' });
  fs.writeFileSync(latin1(`${cwd}/caf\xe9.txt`), 'odd name\n');
  fs.rmSync(path.join(cwd, 'gone.txt'));
  fs.chmodSync(path.join(cwd, 'run.sh'), 0o755);
  fs.symlinkSync('nowhere', path.join(cwd, 'link'));
  const state = async () => [
    git(cwd, 'status', '--porcelain'),
    git(cwd, 'ls-files', '-s'),
    (await thread.call('getDiff')).files,
  ];
  const before = await state();

  const steps = [];
  for (const file of before[2]) steps.unshift(await discard(file.path));
  expect([git(cwd, 'status', '--porcelain'), bytes('data.bin'), fs.existsSync(`${cwd}/deep`)]).toEqual([
    '',
    'a\0\xff',
    false,
  ]);
  git(cwd, 'gc', '-q', '--prune=now');
  for (const step of steps) await undo(step);
  expect(await state()).toEqual(before);
  expect(git(cwd, 'show', ':staged.txt')).toBe('only staged');

  await discard('staged.txt');
  const { savedVersions } = await host.client.call('deleteThread', { threadId: thread.id });
  const saved = fs.readdirSync(savedVersions, { recursive: true }).filter((name) => name.includes('staged.txt'));
  expect(saved.map((name) => read(savedVersions, name))).toEqual(expect.arrayContaining(['only staged\n', 'three\n']));
});

test('a hunk leaves the rest of what is staged, and a changed file is refused', async () => {
  const { cwd, thread, shown, discard, undo, host } = await open({ 'a.txt': text('a', 'z\n') });
  const staged = () => `${git(cwd, 'show', ':a.txt')}\n`;
  write(cwd, { 'a.txt': text('A', 'z\n') });
  git(cwd, 'add', 'a.txt');
  write(cwd, { 'a.txt': text('A', 'Z\n') });
  const unstagedHunk = await discard('a.txt', 1);
  expect([read(cwd, 'a.txt'), staged()]).toEqual([text('A', 'z\n'), text('A', 'z\n')]);
  await undo(unstagedHunk);
  const stagedHunk = await discard('a.txt', 0);
  expect([read(cwd, 'a.txt'), staged()]).toEqual([text('a', 'Z\n'), text('a', 'z\n')]);
  await undo(stagedHunk);
  expect(staged()).toBe(text('A', 'z\n'));

  const stale = await shown('a.txt', 0);
  await expect(thread.call('discard', { ...stale, hunk: '@@ -1,2 +1,2 @@' })).rejects.toMatchObject({
    code: 'invalid_input',
  });
  const cli = (...args: string[]) => host.cli(['discard', thread.id, ...args]);
  const { previewId } = JSON.parse((await cli('a.txt', '--hunk', '2', '--preview', '--json')).stdout);
  write(cwd, { 'a.txt': text('A', 'typed since\n') });
  await expect(thread.call('discard', stale)).rejects.toMatchObject({ code: 'files_changed' });
  expect((await cli('a.txt', '--hunk', '2', '--expect', previewId)).stderr).toContain('Nothing was discarded');
  expect((await cli('a.txt')).stderr).toContain('Add --force');
  expect(read(cwd, 'a.txt')).toBe(text('A', 'typed since\n'));
  await cli('a.txt', '--hunk', '2', '--force');
  expect(read(cwd, 'a.txt')).toBe(text('A', 'z\n'));
  await cli('--undo');
  expect(read(cwd, 'a.txt')).toBe(text('A', 'typed since\n'));
});

test("a discard works during a turn, in a turn's and a branch's diff, and a rewind leaves it", async () => {
  const [start, held] = [gate(), gate()];
  const edit = { ...use(shell("sed -i 's/^a$/A/; s/^z$/Z/' a.txt; echo new > b.txt")), before: start };
  const { cwd, thread, discard, undo } = await open(
    { 'a.txt': text('a', 'z\n') },
    { go: [edit, say('one ', 'two ', held)] },
  );
  git(cwd, 'switch', '-qc', 'work');
  const turn = await begin(thread, '##go', start);
  await held.reached;
  await undo(await discard('a.txt', 1));
  await discard('a.txt', 0, { turn });
  expect(read(cwd, 'a.txt')).toBe(text('a', 'Z\n'));
  held.open();
  await thread.ended(1);
  expect(await thread.call('previewRewind', { turnId: turn })).toMatchObject({
    files: [{ path: 'b.txt' }],
    leftOut: [{ path: 'a.txt' }],
  });
  commitAll(cwd);
  await discard('b.txt', undefined, { view: 'branch' });
  expect(listed(await thread.call('getDiff'))).toEqual(['delete b.txt']);
});

test("a file behind the repository's filter comes back through it, once that is trusted", async () => {
  const { cwd, host, discard } = await open();
  for (const name of ['clean', 'smudge']) git(cwd, 'config', `filter.rot.${name}`, 'tr a-z n-za-m');
  commitAll(cwd, { '.gitattributes': '*.rot filter=rot\n', 'a.rot': 'secret\n' });
  write(cwd, { 'a.rot': 'changed\n' });
  await expect(discard('a.rot', 0)).rejects.toMatchObject({ code: 'unsupported' });
  await expect(discard('a.rot')).rejects.toMatchObject({ code: 'folder_untrusted' });
  await host.cli(['discard', 'last', 'a.rot', '--force', '--trust']);
  expect(read(cwd, 'a.rot')).toBe('secret\n');
});

test('conflicts are listed, and markers are committed only on request', async () => {
  const { cwd, thread, host, discard } = await open({ 'a.txt': 'base\n', 'fixture.txt': '<<<<<<< kept\n' });
  git(cwd, 'switch', '-qc', 'other');
  commitAll(cwd, { 'a.txt': 'theirs\n' });
  git(cwd, 'switch', '-q', 'main');
  commitAll(cwd, { 'a.txt': 'ours\n' });
  expect(() => git(cwd, 'merge', 'other')).toThrow();
  write(cwd, { 'fixture.txt': '<<<<<<< renamed\n', 'notes.md': 'Heading\n=======\n' });
  expect((await thread.call('getDiff')).conflicts).toEqual([{ path: 'a.txt', kind: 'unmerged' }]);
  await expect(discard('a.txt')).rejects.toThrow('is in conflict');
  git(cwd, 'add', 'a.txt');
  expect((await host.cli(['diff', thread.id, '--stat'])).stderr).toContain('Has conflict markers: a.txt');
  await expect(thread.call('commit', { message: 'Merge' })).rejects.toThrow('conflict markers to a.txt.');
  expect(await host.cli(['commit', thread.id, '-m', 'Merge', '--conflict-markers'])).toMatchObject({ code: 0 });
});

test('a file stays viewed until it changes', async () => {
  const { cwd, thread, host } = await open({ 'a.txt': 'one\n' });
  const viewed = async () =>
    (await thread.call('getDiff')).files.filter((file) => file.viewed).map((file) => file.path);
  write(cwd, { 'a.txt': '  one\n', 'b.txt': 'new\n' });
  expect((await host.cli(['diff', thread.id, '-w'])).stdout).not.toContain('one');
  await host.cli(['viewed', thread.id, 'a.txt']);
  await host.kill();
  await host.start();
  expect(await viewed()).toEqual(['a.txt']);
  expect((await host.cli(['diff', thread.id, '--unviewed'])).stdout).not.toContain('a.txt');
  write(cwd, { 'a.txt': 'two\n' });
  expect(await viewed()).toEqual([]);
});

test('changed words are found, except in lines that are huge or unlike', () => {
  const added = (before: string, after: string) =>
    cutAt(after, changedWords(before, after).added).filter((_, at) => at % 2);
  expect(added("return 'Hi ' + name;", "return 'Hello ' + fullName;")).toEqual(['Hello', 'fullName']);
  expect(added('今天天气很好 😀', '今天天气不好 😁')).toEqual(['不', '😁']);
  expect(added('one thing', 'quite another')).toEqual([]);
  expect(added('a '.repeat(1e6), 'a '.repeat(1e6).concat('b'))).toEqual([]);
  const kinds = ['removed', 'removed', 'added', 'same', 'added', 'removed', 'added', 'added'] as const;
  expect(Object.fromEntries(partnersIn(kinds.map((kind) => ({ kind }))))).toEqual({ 0: 2, 2: 0, 5: 6, 6: 5 });
});

test("another machine's thread is reviewed and asked in the same way", async () => {
  const far = await startHost({ other: [say('Say two')] }, inRepository({ 'a.txt': 'one\n', 'b.txt': 'one\n' }));
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const { id } = await far.thread();
  await listOf(near).thread(id);
  write(far.cwd, { 'a.txt': 'two\n', 'b.txt': 'two\n' });
  await near.cli(['discard', id, 'a.txt', '--force']);
  await near.cli(['viewed', id, 'b.txt']);
  expect((await far.client.call('getDiff', { threadId: id })).files).toMatchObject([{ path: 'b.txt', viewed: true }]);
  expect((await near.cli(['draft', 'commit', id])).stdout).toBe('Say two\n');
});
