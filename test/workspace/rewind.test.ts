import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { begin, commitAll, git, inRepository, read, runs, standIn, turnOf, write } from './repos.ts';

const paths = (files) => files.map((file) => file.path);
const asks = (view) => outline(view).map(([, , asked]) => asked);
const refusal = (words: string) => ({ code: 'files_changed', message: expect.stringContaining(words) });
const held = (start, command: string) => [after(start, use(shell(command))), say('Done.')];

test('what a person changes while the agent waits stays, and a rewind does exactly what was chosen', async () => {
  const start = gate();
  const host = await startHost(
    {
      work: [
        after(start, use(tool('Write', { file_path: 'tool.txt', content: 'tool\n' }))),
        use(tool('Write', { file_path: 'out/key', content: 'new\n' })),
        use(shell('echo agent >> both.txt; echo 1 > one.txt; echo 2 > two.txt; rm private; echo new > .env')),
        say('Done.'),
      ],
    },
    inRepository(
      { 'both.txt': 'both\n', 'old.txt': 'old\n', '.gitignore': '.env\nout\n' },
      {
        setUp({ home }) {
          write(home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Write'] } }) });
        },
      },
    ),
  );
  write(host.cwd, { '.env': 'old\n', 'out/other': '', private: 'secret\n' }, 0o600);
  const thread = await host.thread();
  const turnId = await begin(thread, '##work', start);
  const { id: requestId } = await thread.request();
  await thread.call('getDiff', { turn: turnId });
  write(host.cwd, { 'essay.md': 'mine\n', 'README.md': 'mine\n', 'both.txt': 'both\nmine\n' });
  fs.rmSync(path.join(host.cwd, 'old.txt'));
  await thread.call('answerRequest', { requestId, decision: 'allow' });
  await thread.ended(1);

  const { files, leftOut, blocked } = await thread.call('previewRewind', { turnId });
  expect(files.map(({ path: file, by }) => `${file} ${by}`)).toEqual([
    'one.txt command',
    'private command',
    'tool.txt edit',
    'two.txt command',
  ]);
  expect(paths(leftOut.filter(({ reason }) => reason.includes('you edited it')))).toEqual([
    'README.md',
    'both.txt',
    'essay.md',
    'old.txt',
  ]);
  expect(leftOut.filter(({ by }) => by)).toEqual([]);
  const lost = leftOut.filter(({ reason }) => reason.includes('cannot be taken back'));
  expect([paths(lost).sort(), blocked]).toEqual([['.env', 'out/key'], []]);

  const only = [...files.slice(0, 3), leftOut[0]].map(({ path: file, version }) => ({ path: file, version }));
  write(host.cwd, { 'one.txt': 'after the preview\n' });
  await expect(thread.call('rewind', { turnId, only })).rejects.toMatchObject(refusal('one.txt: It has changed.'));
  write(host.cwd, { 'one.txt': '1\n' });
  await expect(thread.call('rewind', { turnId, only, lastTurnId: null })).rejects.toMatchObject(refusal('turns'));
  await thread.call('rewind', { turnId, only, lastTurnId: turnId });
  const names = ['one.txt', 'two.txt', 'tool.txt', 'essay.md', 'both.txt', 'old.txt'];
  const left = [undefined, '2\n', undefined, 'mine\n', 'both\nmine\nagent\n', undefined];
  expect(names.map((name) => read(host.cwd, name))).toEqual(left);
  expect(read(host.cwd, 'README.md')).not.toBe('mine\n');
  expect(fs.statSync(path.join(host.cwd, 'private')).mode & 0o777).toBe(0o600);
});

test('an undo brings back turns, files and the session after a resend and a restart, and can be undone', async () => {
  const start = gate();
  const host = await startHost(
    { first: held(start, 'echo first | tee a.txt b.txt; echo tool-$((6*7))'), second: runs('echo second > a.txt') },
    inRepository({ 'a.txt': 'a\n', 'b.txt': 'b\n' }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##first', start);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  const { turns } = await thread.load();
  const { sessionId } = await thread.call('getResumeCommand');
  const state = async () => [asks(await thread.load()), read(host.cwd, 'a.txt'), read(host.cwd, 'b.txt')];
  const found = async () => (await host.client.call('search', { q: 'tool-42' })).hits.length;

  await thread.call('rewind', { turnId, files: true, text: '##second' });
  await thread.until((view) => asks(view)[0] === '##second' && view.status === 'idle' && view.turns[0].changes);
  expect([await found(), thread.view.lastRewind]).toMatchObject([0, { turns: 1, files: 2, about: '##first' }]);
  write(host.cwd, { 'b.txt': 'mine\n' });
  await host.kill();
  await host.start();

  const undone = await host.cli(['rewind', thread.id, '--undo', '--keep', 'b.txt']);
  expect(undone.stdout).toContain('Brought back 1 turn and 1 file, in place of 1 later turn.');
  expect([await state(), await found()]).toEqual([[['##first'], 'first\n', 'mine\n'], 1]);
  expect([(await thread.load()).turns, await thread.call('getResumeCommand')]).toMatchObject([turns, { sessionId }]);
  const [undo, rest] = (await thread.call('listRewinds')).rewinds;
  expect([undo.kind, rest.state]).toEqual(['undo', 'partly_undone']);
  await thread.call('undoRewind', { rewindId: rest.id });
  expect(await state()).toEqual([['##first'], 'first\n', 'first\n']);
  expect((await thread.call('previewDelete')).endings).toEqual(
    ['b.txt', 'a.txt'].map((name) => ({ kind: 'version', name })),
  );
  await thread.call('undoRewind', { rewindId: (await thread.load()).lastRewind.id });
  await thread.call('undoRewind', { rewindId: undo.id });
  expect(await state()).toEqual([['##second'], 'second\n', 'mine\n']);

  await thread.call('undoRewind');
  await thread.until((view) => asks(view)[0] === '##first');
  await thread.send('##next');
  const text = JSON.stringify((await host.model.requested('next')).body);
  expect([text.includes('tool-42'), text.includes('##second')]).toEqual([true, false]);
});

test('a rewind on a full disk changes nothing, and one that is killed is finished at the next start', async () => {
  const faulty = `case "$*" in *checkout-index*)
    if [ -e ~/full ]; then (ulimit -f 8; trap '' XFSZ; /usr/bin/git "$@"); echo 'No space left on device' >&2; exit 1; fi
    if [ -e ~/stall ]; then /usr/bin/git "$@"; touch ~/stalled; while [ -e ~/stall ]; do sleep 0.05; done; exit; fi;;
  esac; exec /usr/bin/git "$@"`;
  const start = gate();
  const long = 'long\n'.repeat(20_000);
  const host = await startHost(
    { edit: held(start, 'echo new | tee a.txt b.txt c.txt made.txt') },
    inRepository(
      { 'a.txt': long, 'b.txt': 'b\n', 'c.txt': 'c\n' },
      { setUp: ({ home }) => standIn(home, 'git', faulty) },
    ),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##edit', start);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  const state = async () => [
    (await thread.load()).turns.length,
    ...['a.txt', 'b.txt', 'c.txt', 'made.txt'].map((name) => read(host.cwd, name)),
    fs.readdirSync(host.cwd).filter((name) => name.startsWith('.afterturn')),
  ];
  const edited = await state();
  const rewind = () => thread.call('rewind', { turnId, files: true });
  async function stalled() {
    fs.rmSync(path.join(host.home, 'stalled'), { force: true });
    write(host.home, { stall: '' });
    const outcome = rewind().catch((error) => error);
    await expect.poll(() => read(host.home, 'stalled')).toBe('');
    return { outcome, go: () => fs.rmSync(path.join(host.home, 'stall')) };
  }

  write(host.home, { full: '' });
  await expect(rewind()).rejects.toMatchObject({ code: 'disk_full' });
  expect([await state(), await thread.call('listRewinds')]).toEqual([edited, { rewinds: [] }]);
  fs.rmSync(path.join(host.home, 'full'));

  const overtaken = await stalled();
  write(host.cwd, { 'c.txt': 'typed meanwhile\n' });
  overtaken.go();
  expect(await overtaken.outcome).toMatchObject(refusal('c.txt: It has changed.'));
  write(host.cwd, { 'c.txt': 'new\n' });
  expect(await state()).toEqual(edited);

  const killed = await stalled();
  await host.kill();
  killed.go();
  await killed.outcome;
  write(host.cwd, { 'b.txt': 'b\n', 'c.txt': 'typed since\n' });
  await host.start();
  await expect.poll(state).toEqual([0, long, 'b\n', 'typed since\n', undefined, []]);
  expect((await rewind()).message.text).toBe('##edit');
  await thread.call('undoRewind');
  expect(await state()).toEqual([1, 'new\n', 'new\n', 'typed since\n', 'new\n', []]);
});

test("a person's edit stays even if the agent then reads and edits that file", async () => {
  const start = gate();
  const edit = tool('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' });
  const reading = use(tool('Read', { file_path: 'a.txt' }));
  const wasRead = gate();
  const host = await startHost(
    { edit: [after(start, reading), after(wasRead, use(edit)), say('Done.')] },
    inRepository({ 'a.txt': 'old\n' }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##edit', { ...start, open() {} });
  write(host.cwd, { 'a.txt': 'old\nmine\n' });
  start.open();
  await thread.until(({ turns }) =>
    turns[0].items.some(({ name, status }) => name === 'Read' && status === 'completed'),
  );
  wasRead.open();
  await thread.ended(1);
  const { files } = await thread.call('rewind', { turnId, files: true });
  expect([paths(files.leftOut), read(host.cwd, 'a.txt')]).toEqual([['a.txt'], 'new\nmine\n']);
});

test("a command's files are left to the thread that ran it", async () => {
  const start = gate();
  const wait = 'echo mine > mine.txt; touch ../waiting; until [ -e ../go ]; do sleep 0.05; done';
  const host = await startHost({ long: held(start, wait), theirs: runs('echo theirs > theirs.txt') }, inRepository());
  const [thread, other] = [await host.thread(), await host.thread({ title: 'Other' })];
  const turnId = await begin(thread, '##long', start);
  await expect.poll(() => read(host.home, 'waiting')).toBe('');
  await turnOf(other, '##theirs');
  write(host.home, { go: '' });
  await thread.ended(1);
  const { files } = await thread.call('rewind', { turnId, files: true });
  expect(files.leftOut).toMatchObject([{ path: 'theirs.txt', reason: 'The thread "Other" wrote it.' }]);
  expect([read(host.cwd, 'mine.txt'), read(host.cwd, 'theirs.txt')]).toEqual([undefined, 'theirs\n']);
});

test('files are not taken back across a checkout or a pull, but across a commit', async () => {
  const start = gate();
  const host = await startHost(
    {
      commit: held(start, 'git switch -qc work; echo new > made.txt; git add -A; git commit -qm Work'),
      switch: runs('git switch -q other'),
      pull: runs('git merge -q --ff-only ahead'),
    },
    inRepository({ 'a.txt': 'main\n' }),
  );
  for (const branch of ['other', 'ahead']) {
    git(host.cwd, 'switch', '-qc', branch);
    commitAll(host.cwd, { 'a.txt': `${branch}\n` });
  }
  git(host.cwd, 'switch', '-q', 'main');
  const thread = await host.thread();
  const turnId = await begin(thread, '##commit', start);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  const rewind = (id: string) => thread.call('rewind', { turnId: id, files: true });
  git(host.cwd, 'switch', '-q', 'other');
  await expect(rewind(turnId)).rejects.toMatchObject(refusal('HEAD has moved from main to other'));
  git(host.cwd, 'switch', '-q', 'work');
  expect(paths((await thread.call('previewRewind', { turnId })).files)).toEqual(['made.txt']);

  for (const play of ['##switch', '##pull']) {
    const { id } = await turnOf(thread, play);
    expect((await thread.call('getDiff', { turn: id })).gap.kind).toBe('moved');
    await expect(rewind(id)).rejects.toMatchObject(refusal('HEAD moved from'));
  }
  await expect(rewind(turnId)).rejects.toMatchObject(refusal('HEAD moved from work to other'));
  expect([read(host.cwd, 'a.txt'), (await thread.load()).turns.length]).toEqual(['ahead\n', 3]);
});

test('where one turn had a folder and another a file of the same name, only one of them can come back', async () => {
  const [first, second] = [gate(), gate()];
  const host = await startHost(
    { folder: held(first, 'rm -r part'), file: held(second, 'rm part') },
    inRepository({ 'part/in.txt': 'inner\n' }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##folder', first);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  write(host.cwd, { part: 'mine\n' });
  await begin(thread, '##file', second);
  await thread.ended(2);
  const { files, blocked } = await thread.call('previewRewind', { turnId });
  expect([paths(files), paths(blocked)]).toEqual([['part'], ['part/in.txt']]);
  const only = [{ path: 'part/in.txt' }, { path: 'part' }];
  await expect(thread.call('rewind', { turnId, only })).rejects.toMatchObject(refusal('in its place'));
  await thread.call('rewind', { turnId, only: only.slice(0, 1) });
  expect(read(host.cwd, 'part/in.txt')).toBe('inner\n');
});
