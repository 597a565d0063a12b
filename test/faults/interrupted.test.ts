// Operations of several steps, with the daemon killed in the middle of them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CleanupStore } from '../../src/store/cleanup-store.ts';
import { Database } from '../../src/store/database.ts';
import { startHost } from '../support/host.ts';
import { addSubmodule, git, inRepository, read, standIn, write } from '../workspace/repos.ts';

/** A git that kills the daemon at the command that `~/countdown` counts down to, and then does its work all the same. */
const killingGit = ({ home }) =>
  standIn(
    home,
    'git',
    `HOME=${home}
if [ -f ~/countdown ] && [ "$PPID" = "$(cat ~/daemon-pid)" ] && echo "$*" | grep -qE "$(cat ~/pattern)"; then
  left=$(($(cat ~/countdown) - 1)); echo $left > ~/countdown
  if [ $left = 0 ]; then rm ~/countdown; kill -9 $PPID; fi
fi
exec /usr/bin/git "$@"`,
  );

/** Kills the daemon at the first matching git command of `operation`, then at the second, until it comes through. */
async function atEveryStep(
  host,
  pattern: string,
  prepare: () => Promise<() => Promise<unknown>>,
  check: () => unknown,
) {
  for (let step = 1; ; step++) {
    const operation = await prepare();
    write(host.home, { pattern, 'daemon-pid': String(host.daemon.pid), countdown: String(step) });
    const exited = new Promise((resolve) => host.daemon.once('exit', resolve));
    await operation().catch((error) => expect(error.code).toBe('daemon_unavailable'));
    if (read(host.home, 'countdown') !== undefined) {
      fs.rmSync(path.join(host.home, 'countdown'));
      return step - 1;
    }
    await exited;
    await host.start();
    await check();
  }
}

test('a worktree thread that is killed while it is made or deleted leaves nothing behind', async () => {
  const host = await startHost({}, inRepository({}, { setUp: killingGit }));
  addSubmodule(host.cwd, 'lib', path.join(host.home, 'lib'));
  const nothingLeft = async () =>
    expect([
      (await host.client.call('listThreads')).threads,
      fs.readdirSync(host.paths.worktrees),
      git(host.cwd, 'branch'),
      git(host.cwd, 'worktree', 'list').split('\n').length,
    ]).toEqual([[], [], '* main', 1]);
  const create = () => host.client.call('createThread', { cwd: host.cwd, worktree: true });
  expect(await atEveryStep(host, ' (branch|worktree|clone|checkout) ', async () => create, nothingLeft)).toBe(4);

  async function prepare() {
    const { id, cwd } = (await host.client.call('listThreads')).threads[0] ?? (await create());
    write(cwd, { 'discarded.txt': '' });
    return () => host.client.call('deleteThread', { threadId: id, worktree: 'discard' });
  }
  expect(await atEveryStep(host, ' (patch-id|stash|worktree remove|branch) ', prepare, nothingLeft)).toBe(3);
  await nothingLeft();
});

test('a demo that is killed while its sample is made leaves no folder', async () => {
  const host = await startHost({}, { setUp: killingGit });
  write(host.home, { pattern: 'commit', 'daemon-pid': String(host.daemon.pid), countdown: '1' });
  const exited = new Promise((resolve) => host.daemon.once('exit', resolve));
  await expect(host.client.call('startDemo')).rejects.toMatchObject({ code: 'daemon_unavailable' });
  await exited;
  await expect.poll(() => host.processes()).toEqual([]);
  await host.start();
  expect(fs.readdirSync(host.paths.demos)).toEqual([]);
});

test('the next start removes half an upload and the pictures of an import that made no thread', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const whole = await thread.call('uploadAttachment', { name: 'a.txt', mediaType: 'text/plain' }, Buffer.from('a'));
  await host.kill();
  // Neither can be killed at a chosen step, so this is the state in which a kill leaves them.
  const key = '0123456789abcdef';
  const db = new Database(host.paths.database);
  new CleanupStore(db).add({ kind: 'upload', threadId: thread.id, key });
  new CleanupStore(db).add({ kind: 'thread', threadId: 'imported' });
  db.close();
  write(host.paths.attachments, { [`${thread.id}/${key}-b.txt`]: 'ha', [`imported/${key}-c.png`]: '' });
  await host.start();
  expect(fs.readdirSync(host.paths.attachments, { recursive: true })).toEqual([thread.id, `${thread.id}/${whole.id}`]);
});

test('a backup that is killed does not open, and the next start clears it away', async () => {
  const host = await startHost();
  const restored = await startHost({}, { start: false });
  await host.thread();
  // Many files keep it at work until the kill.
  const many = path.join(host.paths.attachments, 'many');
  fs.mkdirSync(many, { recursive: true });
  execFileSync('sh', ['-c', 'seq 5000 | xargs touch'], { cwd: many });
  const watcher = fs.watch(restored.paths.folder);
  const begun = new Promise((resolve) => watcher.on('change', (_, name) => name === 'attachments' && resolve(name)));
  const backup = host.client.call('backUp', { path: restored.paths.folder }).catch(({ code }) => code);
  await begun;
  await host.kill();
  watcher.close();
  expect([await backup, fs.existsSync(restored.paths.database)]).toEqual(['daemon_unavailable', false]);
  expect((await restored.cli(['ls'])).stderr).toContain('is a backup that was not finished');

  await host.start();
  expect(fs.readdirSync(restored.paths.folder)).toEqual([]);
});
