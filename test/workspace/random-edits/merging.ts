// Merges and updates, into the checkout in which the person works and out of it.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { git, write } from '../repos.ts';
import { blobId, differing, filesIn, idsIn } from './oracle.ts';
import { until, type World } from './world.ts';

const MERGE_COMMANDS = ['merge-tree', 'afterturn-commit', 'no-overwrite-ignore', 'update-ref', 'afterturn-merge'];
const REFUSALS = /would overwrite|conflicts with/;

export async function merge(world: World): Promise<void> {
  const { worktree } = await world.call('getThread', { threadId: world.threads[0] });
  await (worktree ? outOfWorktree(world) : intoCheckout(world));
}

/** Another thread's branch comes into the person's checkout, which has the base. */
async function intoCheckout(world: World) {
  const { root, oracle } = world;
  const { id: threadId, cwd } = await world.call('createThread', { cwd: root, worktree: true });
  writeElsewhere(world, cwd);
  const [base, index, before] = [git(root, 'rev-parse', 'HEAD'), idsIn(root), oracle.files];
  const committed = idsIn(root, base);
  const { state } = await carryOut(world, 'merge', threadId);

  const merged = differing(committed, idsIn(root, 'HEAD'));
  expect([differing(before, filesIn(root)), differing(index, idsIn(root))]).toEqual([merged, merged]);
  expect(git(root, 'rev-parse', 'HEAD') !== base).toBe(state === 'done');
  const isPersons = (file: string) =>
    index.get(file) !== committed.get(file) ||
    (before.has(file) ? blobId(before.get(file)) : undefined) !== committed.get(file);
  expect(merged.filter(isPersons), 'files that the person had changed').toEqual([]);
  oracle.accept();
  await world.call('deleteThread', { threadId, worktree: 'discard' });
}

/** The base moves, and the worktree in which the person works is updated from it or merged into it. */
async function outOfWorktree(world: World) {
  const { root, oracle, random, host } = world;
  const threadId = world.threads[0];
  await world.call('updateThread', { threadId, archived: false });
  writeElsewhere(world, host.cwd);
  git(host.cwd, 'commit', '-qm', 'Meanwhile');
  const [before, base] = [oracle.files, git(root, 'rev-parse', 'main')];
  const start = git(root, 'merge-base', 'HEAD', base);
  const fromBase = differing(idsIn(root, start), idsIn(root, base));
  const name = random.pick(['merge', 'updateFromBase']);
  const hadWork = differing(idsIn(root, start), new Map([...before].map(([file, text]) => [file, blobId(text)]))).some(
    (file) => file !== '.env',
  );
  const { state, commit } = await carryOut(world, name, threadId);

  const now = filesIn(root);
  expect(state === 'done' ? fromBase : []).toEqual(expect.arrayContaining(differing(before, now)));
  const inGit = git(root, 'log', '--reflog', '-p', '--format=');
  const gone = [...before.values()]
    .flatMap((text) => text.match(/person-\d+\n/g) ?? [])
    .filter((line) => ![...now.values()].join().includes(line));
  expect(
    gone.filter((line) => !`${inGit}\n`.includes(line)),
    'lines that are neither on disk nor in git',
  ).toEqual([]);
  if (name === 'merge' && state === 'done' && (commit || hadWork))
    expect(differing(now, filesIn(host.cwd)).filter((file) => file !== '.env')).toEqual([]);
  else expect(git(root, 'rev-parse', 'main')).toBe(base);
  expect(git(host.cwd, 'status', '--porcelain')).toBe('');
  oracle.accept();
}

/** Stages a new line in a file that the person may be using, ignored or not, or in one that they never use. */
function writeElsewhere(world: World, root: string): void {
  const file = world.random.chance(0.7) ? world.pickPath() : world.newName('other-');
  const isFile = (name: string) => fs.statSync(path.join(root, name), { throwIfNoEntry: false })?.isFile();
  const old = isFile(path.dirname(file)) ? '' : isFile(file) ? fs.readFileSync(path.join(root, file), 'utf8') : '';
  fs.rmSync(path.join(root, isFile(path.dirname(file)) ? path.dirname(file) : file), { recursive: true, force: true });
  write(root, { [file]: `${world.newName('elsewhere-')}\n${old}` });
  git(root, 'add', '--all');
  git(root, 'add', '--force', '--', file);
  world.note(`another branch writes ${file}`);
}

/** Now and then the daemon is killed at one of the merge's git commands, and the next one must finish it. */
async function carryOut(world: World, name: string, threadId: string) {
  const { random, host } = world;
  const method = name === 'merge' ? random.pick(['merge', 'squash', 'rebase']) : undefined;
  const fuse = random.chance(0.5) && `${random.upTo(3)} ${random.pick(MERGE_COMMANDS)}`;
  const { id } = await world.call(name, { threadId, method });
  if (fuse) write(host.home, { fuse: `${host.daemon.pid} ${fuse}\n` });
  const ended = async () => {
    const latest = await world.call('getMerge', { threadId });
    return latest.id === id && latest.endedAt && latest;
  };
  if (fuse) {
    await until(() => ended().catch(() => host.daemon.signalCode));
    await world.restart();
  }
  const result = await until(ended);
  world.note(`${name} ${method ?? ''} ${fuse || ''}: ${result.problem?.message ?? result.state}`);
  if (result.state !== 'done') expect(result.problem.message).toMatch(REFUSALS);
  return result;
}
