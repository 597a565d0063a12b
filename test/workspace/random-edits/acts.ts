// What the person asks of Afterturn, and what must hold after each.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { git } from '../repos.ts';
import { discard } from './discarding.ts';
import { merge } from './merging.ts';
import { blobId, differing, idsIn } from './oracle.ts';
import { save } from './saving.ts';
import { Turn } from './turns.ts';
import { ifGone, type World } from './world.ts';

type Act = (world: World, threadId: string) => Promise<unknown>;

const ACTS: Record<string, Act> = { turn, rewind, discard, undo, commit, merge, archive, remove, kill, collectGarbage };
const AT_REST = {
  edit: 4,
  save: 3,
  turn: 5,
  rewind: 6,
  discard: 4,
  undo: 3,
  commit: 3,
  merge: 3,
  archive: 1,
  remove: 2,
  kill: 1,
  collectGarbage: 1,
};
const IN_A_TURN = { edit: 8, save: 6, turn: 1, rewind: 1, discard: 2, undo: 1, commit: 1, kill: 2 };
const RESTORE_COMMANDS = ['ls-files', 'checkout-index', 'checkout-index', 'checkout-index'];

const pathsOf = (files) => files.map((file) => file.path);
const choicesIn = ({ files, leftOut, blocked }) => [...files, ...leftOut, ...blocked].filter(({ action }) => action);
const bound = (files) => files.map(({ path: file, version }) => ({ path: file, version }));
const overlaps = (one: string, other: string) => `${one}/`.startsWith(`${other}/`) || other.startsWith(`${one}/`);

/** One random act. `file` is what an agent at work is about. */
export async function step(world: World, file?: string): Promise<void> {
  const { random, oracle } = world;
  const threadId = random.pick(world.threads.filter((id) => !world.busy.has(id)).flatMap(moreOftenFirst));
  const name = threadId ? random.pick(random.someOf(file ? IN_A_TURN : AT_REST, 1)) : 'edit';
  if (name === 'edit') world.personEdits(file ? [file] : []);
  else if (name === 'save') await save(world, file);
  else await ACTS[name](world, threadId);
  oracle.expectUntouched();
  oracle.expectNoneLost();
}

const moreOftenFirst = (id: string, at: number) => (at ? [id] : [id, id]);

async function turn(world: World, threadId: string) {
  const next = new Turn(world, threadId);
  await world.call('sendMessage', { threadId, text: next.text });
  await next.play((file) => step(world, file));
}

function kill(world: World) {
  return world.restart(() => world.personEdits());
}

async function collectGarbage(world: World) {
  world.note('git gc');
  git(world.root, 'gc', '--quiet', '--prune=now');
}

async function archive(world: World, threadId: string) {
  await world.attempt('updateThread', { threadId, archived: true }, ['']);
  // A worktree that was merged and clean is gone, and must come back with the same bytes.
  if (world.random.chance(0.5) || !fs.existsSync(world.root))
    await world.call('updateThread', { threadId, archived: false });
}

async function rewind(world: World, threadId: string) {
  const { random } = world;
  const { turns } = await world.call('getThread', { threadId });
  if (!turns.length) return turn(world, threadId);
  const turnId = random.pick(turns).id;
  const how = random.pick(['previewed', 'previewed', 'previewed', 'previewed', 'blind', 'blind', 'no files']);
  const resent = random.chance(0.25) ? new Turn(world, threadId) : undefined;
  const conversation = how === 'no files' || !!resent || random.chance(0.6);
  const preview = how === 'previewed' ? await world.call('previewRewind', { threadId, turnId }) : undefined;
  const args = { threadId, turnId, files: how !== 'no files', conversation, text: resent?.text };
  await restore(world, 'rewind', args, preview);
  const isSent = resent && JSON.stringify(await world.call('getThread', { threadId })).includes(`"${resent.text}"`);
  if (isSent) await resent.play((file) => step(world, file));
}

async function undo(world: World, threadId: string) {
  const { rewinds } = await world.call('listRewinds', { threadId });
  if (!rewinds.length) return rewind(world, threadId);
  const { id: rewindId, isDiscard } = world.random.pick(rewinds);
  const args = { threadId, rewindId };
  const preview = world.random.chance(0.6) ? await world.call('previewUndo', args).catch(ifOutOfOrder) : undefined;
  await restore(world, 'undoRewind', args, preview, isDiscard);
}

/** The turns of one rewind can follow those of another, which must then be undone first. */
function ifOutOfOrder(error): undefined {
  if (error.code !== 'unsupported') throw error;
}

/** A rewind or an undo. With a preview, some of its files are chosen, and the person may edit before confirming. */
async function restore(world: World, name: string, args, preview, isDiscard = false) {
  const { random, oracle, root } = world;
  const chosen = preview && choicesIn(preview).filter(() => random.chance(0.8));
  const shown = oracle.files;
  if (preview && random.chance(0.25)) world.personEdits(pathsOf(chosen));
  const stale = chosen ? differing(shown, oracle.files).filter((file) => pathsOf(chosen).includes(file)) : [];
  let index = idsIn(root);
  const isAgents = (file: string) => name === 'rewind' && (!preview || pathsOf(preview.files).includes(file));
  const changed = new Set<string>();
  const look = () => {
    for (const file of oracle.afterRestore(args.threadId, isAgents)) changed.add(file);
    // The undo of a discard also stages again what that took out of the index.
    const restaged = differing(index, idsIn(root)).filter((file) => !(isDiscard && changed.has(file)));
    expect(restaged, 'changes to the index').toEqual([]);
  };
  const only = chosen && bound(chosen);
  const { answer, error } = await world.attempt(name, { ...args, only }, RESTORE_COMMANDS, () => {
    look();
    if (random.chance(0.6)) world.personEdits([...changed, ...pathsOf(chosen ?? [])]);
    index = idsIn(root);
  });
  look();

  if (error) expect(error.code, error.message).toMatch(/^(files_changed|unsupported)$/);
  if (error || stale.length || args.files === false) expect([...changed]).toEqual([]);
  if (chosen) expect(pathsOf(chosen)).toEqual(expect.arrayContaining([...changed]));
  if (!answer) return;
  const done = pathsOf((name === 'rewind' ? answer.files : answer)?.files ?? []).sort();
  expect([...changed].sort()).toEqual(done);
  if (chosen) expect(done).toEqual(pathsOf(chosen).sort());
}

async function commit(world: World, threadId: string) {
  const { random, oracle, root } = world;
  const listed = await world.call('getDiff', { threadId });
  if (!listed.files.length) return world.personEdits();
  const some = listed.files.filter(() => random.chance(0.5));
  const isPartial = some.length > 0 && random.chance(0.6);
  const chosen = isPartial ? some : listed.files;
  const paths = chosen.flatMap(({ path: file, oldPath }) => (oldPath ? [oldPath, file] : file));
  const head = git(root, 'rev-parse', 'HEAD');
  const [shown, expected] = [oracle.files, idsIn(root, head)];
  for (const file of paths) expected.delete(file);
  for (const { path: file, after, change } of chosen) {
    if (change === 'delete') continue;
    expect(after.id, `the preview of ${file}`).toBe(blobId(shown.get(file)));
    expected.set(file, after.id);
  }
  if (random.chance(0.5)) world.personEdits();
  const isChosen = (file: string) => paths.some((other) => overlaps(file, other));
  const index = idsIn(root);
  const args = { threadId, message: 'Work', previewId: listed.commit.previewId, paths: isPartial ? paths : undefined };
  const { answer, error } = await world.attempt('commit', args, ['cat-file', 'write-tree', 'afterturn-commit']);

  const isMade = git(root, 'rev-parse', 'HEAD') !== head;
  if (answer || error) expect(isMade).toBe(!!answer);
  const isStale = differing(shown, oracle.files).some(isChosen);
  if (error && !(isPartial && error.message.includes('replaces')))
    expect([error.code, isStale], error.message).toEqual(['files_changed', true]);
  const indexNow = idsIn(root);
  const disturbed = differing(index, indexNow).filter((file) => !isMade || !isChosen(file));
  expect(disturbed, 'changes to the index').toEqual([]);
  if (!isMade) return;
  expect([git(root, 'rev-parse', 'HEAD^'), differing(expected, idsIn(root, 'HEAD'))]).toEqual([head, []]);
  // What the person staged after the preview stays staged.
  const behind = differing(expected, indexNow).filter((file) => paths.includes(file) && !isStale);
  expect(behind, 'committed files that the index has otherwise').toEqual([]);
}

/** The second thread goes before the one that made their worktree, so that the worktree can go too. */
async function remove(world: World, threadId: string) {
  const isOwner = world.root !== world.host.cwd && threadId === world.threads[0];
  for (const id of isOwner ? world.threads.toReversed() : [threadId]) await deleteThread(world, id);
  await world.fillThreads();
}

export async function deleteThread(world: World, threadId: string) {
  const { random, oracle, root } = world;
  const preview = random.chance(0.5) ? await world.call('previewDelete', { threadId }) : undefined;
  const { worktree, endings = [], versionsId } = preview ?? {};
  const discard = worktree?.version && random.chance(0.6) ? { worktree: 'discard', version: worktree.version } : {};
  const shown = oracle.files;
  if (random.chance(0.3)) world.personEdits();
  const changedSince = differing(shown, oracle.files);
  const args = { threadId, versionsId, ...discard };
  const { answer, error } = await world.attempt('deleteThread', args, ['', 'ls-files', 'worktree remove']);
  if (error) return expect([error.code, changedSince.length > 0], error.message).toEqual(['files_changed', true]);
  if ((await world.call('getThread', { threadId }).catch(ifGone)).id) {
    expect(answer).toBeUndefined();
    return;
  }
  world.threads = world.threads.filter((id) => id !== threadId);
  const named = (entries, ...kinds: string[]) =>
    entries.flatMap(({ kind, name }) => (kinds.includes(kind) ? name : []));
  oracle.afterDeletion(threadId, named(endings, 'version'));
  oracle.elsewhere.add(answer?.savedVersions ?? path.join(world.host.paths.savedVersions, threadId));
  if (fs.existsSync(root)) {
    if (root !== world.host.cwd && (!answer || answer.keptWorktree)) world.keptWorktrees.add(root);
  } else {
    const work = discard.version ? worktree.work : [];
    const files = named(work, 'uncommitted', 'ignored').filter((file) => !changedSince.includes(file));
    const commits = named(work, 'commit').map((name) => name.split(' ')[0]);
    oracle.giveUp(files, commits);
    oracle.enter(world.host.cwd);
    world.keptWorktrees.delete(root);
    world.root = world.host.cwd;
  }
  oracle.expectNoneLost();
}

/** Undoes, newest first, until each line that only an undo had has been on disk again. */
export async function proveUndos(world: World): Promise<void> {
  const { oracle } = world;
  let missing = oracle.missing();
  for (const threadId of world.threads) {
    const { rewinds } = await world.call('listRewinds', { threadId });
    for (const { id: rewindId } of rewinds) {
      if (!missing.length) return;
      const args = { threadId, rewindId };
      const { leftOut } = await world.call('previewUndo', args);
      for (const { path: file } of leftOut) moveAside(world, file);
      await world.call('undoRewind', { ...args, only: bound(choicesIn(await world.call('previewUndo', args))) });
      world.note(`undid ${rewindId} for ${missing}`);
      oracle.afterRestore(threadId, () => false);
      const still = oracle.missing();
      missing = missing.filter((line) => still.includes(line));
    }
  }
  expect(missing, 'lines of the person that no undo brings back').toEqual([]);
}

/** Clears the place of a file that an undo is to bring back. */
function moveAside(world: World, file: string): void {
  const blocker = path.join(world.root, world.inTheWayOf(file) ?? file);
  if (fs.existsSync(blocker)) fs.renameSync(blocker, path.join(world.host.home, world.newName('aside')));
  world.oracle.accept();
}
