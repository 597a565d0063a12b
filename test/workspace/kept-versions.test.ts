// A version of the person's that a rewind has replaced is kept by its undo alone.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate, say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { begin, git, inRepository, read, standIn, write } from './repos.ts';

/** Once `a.txt` is back, git waits for as long as `~/stall` exists. */
const STALLING = `if [ -e ~/stall ] && [ "$(cat ~/project/a.txt)" = a ]; then
  touch ~/stalled; while [ -e ~/stall ]; do sleep 0.05; done
fi; exec /usr/bin/git "$@"`;

async function editedAfterATurn() {
  const start = gate();
  const host = await startHost(
    { edit: [after(start, use(shell('echo agent > a.txt'))), say('Done.')] },
    inRepository({ 'a.txt': 'a\n' }, { setUp: ({ home }) => standIn(home, 'git', STALLING) }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##edit', start);
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  write(host.cwd, { 'a.txt': 'mine\n' });
  const rewind = () => thread.call('rewind', { turnId, conversation: false, only: [{ path: 'a.txt' }] });
  return { host, thread, rewind };
}

test('it can be brought back when the daemon was killed just after replacing it, and the file was edited again', async () => {
  const { host, thread, rewind } = await editedAfterATurn();
  write(host.home, { stall: '' });
  const cutOff = rewind().catch(() => {});
  await expect.poll(() => read(host.home, 'stalled')).toBe('');
  await host.kill();
  await cutOff;
  fs.rmSync(path.join(host.home, 'stall'));
  write(host.cwd, { 'a.txt': 'later\n' });
  await host.start();
  await thread.call('undoRewind');
  expect(read(host.cwd, 'a.txt')).toBe('mine\n');

  const { endings, versionsId } = await thread.call('previewDelete');
  expect(endings).toEqual([{ kind: 'version', name: 'a.txt' }]);
  expect([await thread.call('deleteThread', { versionsId }), fs.existsSync(host.paths.savedVersions)]).toEqual([
    {},
    false,
  ]);
});

test('it outlasts a fork, git gc, a backup and a moved project, and a deletion that did not name it saves it', async () => {
  const { host, thread, rewind } = await editedAfterATurn();
  await rewind();
  const fork = await thread.call('forkThread');
  expect(await host.client.call('deleteThread', { threadId: fork.id })).toEqual({});
  git(host.cwd, 'gc', '--quiet', '--prune=now');
  const backup = path.join(host.home, 'backup');
  await host.client.call('backUp', { path: backup });
  await host.kill();
  fs.rmSync(host.paths.snapshots, { recursive: true });
  fs.renameSync(path.join(backup, 'snapshots'), host.paths.snapshots);
  await host.start();
  const moved = path.join(host.home, 'moved');
  fs.renameSync(host.cwd, moved);
  await thread.call('moveThread', { cwd: moved });
  await thread.call('undoRewind');
  expect(read(moved, 'a.txt')).toBe('mine\n');

  await rewind();
  const { versionsId } = await thread.call('previewDelete');
  write(moved, { 'a.txt': 'mine again\n' });
  await rewind();
  fs.rmSync(moved, { recursive: true });
  const { savedVersions } = await thread.call('deleteThread', { versionsId });
  const saved = fs.readdirSync(savedVersions).map((step) => read(savedVersions, `${step}/a.txt`));
  // The first is from before the turn. The undo replaced it, and it could be the person's too.
  expect([saved, fs.readdirSync(host.paths.snapshots)]).toEqual([['a\n', 'mine\n', 'mine again\n'], []]);
});

test("a file that the person saved during one of the agent's commands is saved when the thread is deleted", async () => {
  const start = gate();
  const command = 'touch ~/running; until [ -e ~/saved ]; do sleep 0.05; done';
  const host = await startHost(
    { wait: [after(start, use(shell(command))), say('Done.')] },
    inRepository({ 'a.txt': 'a\n' }),
  );
  const thread = await host.thread();
  const turnId = await begin(thread, '##wait', start);
  await expect.poll(() => read(host.home, 'running')).toBe('');
  write(host.cwd, { 'a.txt': 'mine\n' });
  write(host.home, { saved: '' });
  await thread.until(({ status, turns }) => status === 'idle' && turns[0].changes);
  expect((await thread.call('previewRewind', { turnId })).files).toMatchObject([{ path: 'a.txt', by: 'command' }]);
  await thread.call('rewind', { turnId, files: true });

  expect((await thread.call('previewDelete')).endings).toEqual([{ kind: 'version', name: 'a.txt' }]);
  const { savedVersions } = await thread.call('deleteThread');
  expect([read(host.cwd, 'a.txt'), read(savedVersions, '1/a.txt')]).toEqual(['a\n', 'mine\n']);
});
