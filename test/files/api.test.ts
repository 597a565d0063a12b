import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { piped, untilFile } from '../cli/support.ts';
import { commandTo, listOf } from '../remote/rig.ts';
import { type Host, startHost } from '../support/host.ts';
import { git, inRepository, read, runs, write } from '../workspace/repos.ts';

async function filesOf(host: Host, place = {}) {
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd, ...place });
  const call = (name, args = {}) => host.client.call(name, { threadId, ...args });
  const get = (file: string) => call('getFile', { path: file });
  async function edit(file: string, change: (text: string) => string) {
    const { text, version } = await get(file);
    return call('saveFile', { path: file, text: change(text), version });
  }
  return { threadId, call, get, edit };
}

test('a save keeps all but the edit, and is refused with both versions if the file changed', async () => {
  const host = await startHost({}, inRepository());
  const { cwd } = host;
  const { call, get, edit } = await filesOf(host);
  write(cwd, { 'run.sh': '\uFEFFone\r\ntwo\nthree\r\nlast' }, 0o750);
  fs.symlinkSync('run.sh', path.join(cwd, 'link'));
  const opened = await get('link');
  expect(opened).toMatchObject({ path: 'run.sh', text: 'one\r\ntwo\nthree\r\nlast' });
  const save = { path: 'link', text: 'one\nnew\ntwo\n3\nlast', version: opened.version };
  const saved = await call('saveFile', save);
  expect(read(cwd, 'run.sh')).toBe('\uFEFFone\r\nnew\r\ntwo\n3\r\nlast');
  expect([fs.statSync(`${cwd}/run.sh`).mode & 0o777, fs.readlinkSync(`${cwd}/link`)]).toEqual([0o750, 'run.sh']);
  expect(await call('saveFile', save)).toEqual(saved);

  write(cwd, { 'run.sh': 'theirs\n' });
  const { version } = await get('run.sh');
  await expect(call('saveFile', { ...save, version: saved.version })).rejects.toMatchObject({
    httpStatus: 409,
    versions: { yours: { text: save.text }, current: { text: 'theirs\n', version } },
  });
  const race = await Promise.allSettled(['a', 'b', 'c'].map((text) => call('saveFile', { ...save, text, version })));
  expect(race.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  fs.rmSync(`${cwd}/run.sh`);
  await expect(call('saveFile', { ...save, path: 'run.sh' })).rejects.toMatchObject({ versions: { current: null } });
  await call('saveFile', { path: 'new/file.txt', text: 'new\r\n', version: null });
  expect(read(cwd, 'new/file.txt')).toBe('new\r\n');
  await expect(call('saveFile', { path: 'new/file.txt', text: '', version: null })).rejects.toThrow('exists already');
  await expect(edit('new/file.txt', () => '\ud800')).rejects.toMatchObject({ code: 'invalid_input' });

  const large = 'const line = "of a large source file";\r\n'.repeat(270_000);
  write(cwd, { 'large.ts': large });
  await edit('large.ts', (text) => `${text}end\n`);
  expect(read(cwd, 'large.ts') === `${large}end\r\n`).toBe(true);
  const readOnly = {
    encoding: Buffer.from('café', 'latin1'),
    binary: Buffer.from([1, 0, 2]),
    size: Buffer.alloc(LIMITS.editedFileBytes + 1, 'x'),
  };
  write(cwd, readOnly);
  for (const [cause, bytes] of Object.entries(readOnly)) {
    expect((await get(cause)).readOnly.cause).toBe(cause);
    await expect(edit(cause, () => 'text')).rejects.toThrow('read-only');
    expect(bytes.equals(await call('getFileBytes', { path: cause }))).toBe(true);
  }
  expect(git(cwd, 'status', '--porcelain', '-uall')).not.toContain('.afterturn');
});

test('no path leads out of the checkout or into git, and a FIFO blocks nothing', async () => {
  const host = await startHost({}, inRepository({ 'src/deep/only.ts': '', 'src/twice.ts': '', 'lib/twice.ts': '' }));
  const { cwd, home } = host;
  const { call, get } = await filesOf(host, { cwd: path.join(cwd, 'src') });
  write(home, { 'outside/secret': 'secret' });
  const links = {
    out: `${home}/outside`,
    secret: `${home}/outside/secret`,
    git: '.git',
    dangling: `${home}/outside/new`,
  };
  for (const [name, target] of Object.entries({ ...links, loop: 'loop' })) fs.symlinkSync(target, path.join(cwd, name));
  execFileSync('mkfifo', [path.join(cwd, 'fifo')]);
  const secret = `${home}/outside/secret`;
  const refused = [secret, path.relative(cwd, secret), 'secret', 'out/secret', 'out/new', 'dangling', 'loop', 'fifo'];
  refused.push(
    '.git/config',
    'src/../.git/hooks/pre-commit',
    '.GIT/config',
    'git/config',
    'lib',
    'a\0b',
    'x'.repeat(300),
  );
  for (const file of refused)
    for (const [name, more] of [['getFile'], ['getFileBytes'], ['saveFile', { text: 'x', version: null }]])
      expect(await call(name, { path: file, ...more }).catch(({ code }) => code), `${name} ${file}`).toMatch(
        /^(forbidden|not_found|invalid_input)$/,
      );
  expect(fs.readdirSync(`${home}/outside`)).toEqual(['secret']);
  for (const folder of ['out', '../..', 'git']) await expect(call('listFiles', { path: folder })).rejects.toThrow();
  const { entries } = await call('listFiles');
  expect(entries.filter(({ kind }) => kind !== 'other').map(({ name }) => name)).toEqual(['lib', 'src', 'README.md']);

  expect((await get('deep/only.ts')).path).toBe('src/deep/only.ts');
  const names = ['twice.ts', 'only.ts', 'b/lib/twice.ts', `${cwd}/README.md`, 'secret', 'fifo', 'e.g'];
  const { files } = await call('locateFiles', { names });
  expect(files.map((file) => file?.path ?? '')).toEqual([
    'src/twice.ts',
    'src/deep/only.ts',
    'lib/twice.ts',
    'README.md',
    '',
    '',
    '',
  ]);
  expect(await call('searchFiles', { q: 'sdonly' })).toEqual({ files: ['src/deep/only.ts'] });
  expect(await call('searchFiles', { q: 'secret' })).toEqual({ files: [] });
});

test("a file saved while the agent's command runs is the user's, so a rewind leaves it", async () => {
  const command = `touch ~/began; ${untilFile('~/go')}; echo agent >> both.txt; echo agent >> agent.txt`;
  const files = { 'user.txt': 'a\n', 'both.txt': 'a\n', 'agent.txt': 'a\n' };
  const host = await startHost({ work: runs(command) }, inRepository(files));
  const [{ call, edit }, other] = [await filesOf(host), await filesOf(host)];
  await edit('agent.txt', () => 'before the turn\n');
  await call('sendMessage', { text: '##work' });
  await expect.poll(() => read(host.home, 'began')).toBe('');
  const [{ id: turnId }] = (await call('getThread')).turns;
  await call('getDiff', { turn: turnId });
  await edit('user.txt', () => 'user\n');
  await other.edit('both.txt', () => 'user\n');
  await other.call('deleteThread');
  await host.kill();
  await host.start();
  write(host.home, { go: '' });
  await expect.poll(async () => (await call('getThread')).status).toBe('idle');

  const { leftOut } = await call('previewRewind', { turnId });
  expect(leftOut).toMatchObject(
    ['both.txt', 'user.txt'].map((file) => ({ path: file, reason: 'You edited it in Afterturn.' })),
  );
  await call('rewind', { turnId, files: true });
  expect(Object.keys(files).map((file) => read(host.cwd, file))).toEqual([
    'user\n',
    'user\nagent\n',
    'before the turn\n',
  ]);
});

test('the command line reads and edits the files of a thread on another machine', async () => {
  const far = await startHost({}, inRepository({ 'src/a.txt': 'one\r\ntwo\r\n' }));
  const near = await startHost({}, { setUp: () => ({ EDITOR: 'sed -i s/two/2/' }) });
  const { threadId } = await filesOf(far);
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  await listOf(near).thread(threadId);
  const out = async (verb: string, ...args: string[]) => (await near.cli(['file', verb, threadId, ...args])).stdout;
  expect([await out('ls'), await out('find', 'atxt')]).toEqual(['src/\nREADME.md\n', 'src/a.txt\n']);
  expect([await out('show', 'src/a.txt'), await out('show', 'src/a.txt:2')]).toEqual(['one\r\ntwo\r\n', 'two\n']);
  const { version } = JSON.parse(await out('show', 'src/a.txt', '--json'));
  expect(await out('edit', 'src/a.txt')).toBe('Saved src/a.txt.\n');
  expect(read(far.cwd, 'src/a.txt')).toBe('one\r\n2\r\n');
  function save(...args: string[]) {
    const run = piped(near, ['file', 'save', threadId, ...args], 'pipe');
    run.child.stdin.end('piped\n');
    return run.done.then(({ code }) => code);
  }
  expect([await save('src/a.txt', '--if-version', version), await save('b.txt', '--new')]).toEqual([1, 0]);
  expect([read(far.cwd, 'src/a.txt'), read(far.cwd, 'b.txt')]).toEqual(['one\r\n2\r\n', 'piped\n']);
});
