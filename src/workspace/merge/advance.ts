// Moves the base forward to a commit, together with the files of the checkout that has it: whole, or not at all.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { positionOf } from '../commit-preview.ts';
import type { Change } from '../diff.ts';
import { joinNul, onDisk, parentsOf, type RawPath, splitNul } from '../git.ts';
import { commitOf } from '../repository.ts';
import { ABSENT, indexInfo, statsAt } from '../shadow.ts';
import { type Base, isAncestor } from './base.ts';
import { changesFrom, refuseOverwrite } from './in-the-way.ts';
import { runMerge, type TrustedCheckout } from './trusted-checkout.ts';
import { refuseOperation } from './update.ts';

/** File systems keep times as coarsely as this. */
const TIME_STEP_MS = 2000;

/** Rejects if the checkout that has the base cannot take these changes. */
export async function requireReady(holder: TrustedCheckout, changes: Change[]): Promise<void> {
  refuseOperation(holder);
  await refuseOverwrite(holder.repository, changes);
}

/** For a base that no checkout has. Returns false if it has moved. */
export async function advanceRef({ repository, run }: TrustedCheckout, base: Base, commit: string): Promise<boolean> {
  try {
    await run(['update-ref', '-m', 'merge by Afterturn', base.ref, commit, base.tip]);
    return true;
  } catch (error) {
    if ((await commitOf(repository, base.ref)) === base.tip) throw error;
    return false;
  }
}

/** Returns false if the base has moved, or the checkout has left it. */
export async function advanceCheckout(holder: TrustedCheckout, base: Base, commit: string): Promise<boolean> {
  const { repository, run } = holder;
  const hasMoved = async () => {
    const { head, ref } = await positionOf(repository);
    return head !== base.tip || ref !== base.ref;
  };
  if (await hasMoved()) return false;
  const changes = await changesFrom(run, base.tip, commit);
  await requireReady(holder, changes);
  const lock = path.join(repository.gitFolder, 'index.lock');
  if (existsSync(lock))
    throw new AfterturnError(
      'git_failed',
      `Another git command is running. Wait for it, or remove ${lock} if none is.`,
    );
  const startedAt = Date.now();
  try {
    await runMerge(holder, { head: base.tip, ref: base.ref }, ['--ff-only', commit]);
    return true;
  } catch (error) {
    // A post-merge hook can run past the time limit, after the base has moved.
    if (await isAncestor(repository, commit, base.ref)) return true;
    if (await hasMoved()) return false;
    // Git writes the files and then the index, before it moves the branch. A filter, a hook or a lock can stop it anywhere.
    const staged = new Set(splitNul(await run(['diff-index', '--cached', '-z', '--name-only', base.tip, '--'])));
    if (changes.every(({ after }) => staged.has(after.path))) await run(['read-tree', '-m', '-u', commit, base.tip]);
    else await undoFiles(holder, changes, startedAt);
    throw error;
  }
}

/** None of these files had changes of the user's a moment ago. One that holds anything but the new version is left alone. */
async function undoFiles({ repository, run }: TrustedCheckout, all: Change[], startedAt: number): Promise<void> {
  const { root, gitFolder } = repository;
  const changes = all.filter(({ before, after }) => before.mode !== SUBMODULE && after.mode !== SUBMODULE);
  const isFresh = (file: RawPath) => (statsAt(root, file)?.ctimeMs ?? 0) > startedAt - TIME_STEP_MS;
  const added = changes.map(({ after }) => after).filter((entry) => entry.mode !== ABSENT && isFresh(entry.path));
  const env = { GIT_INDEX_FILE: path.join(gitFolder, `afterturn-index-${startedAt}`) };
  const onScratch = (args: string[], input?: Buffer) => run(['-c', 'core.splitIndex=false', ...args], { env, input });
  let differing: Set<string>;
  try {
    await onScratch(['update-index', '-z', '--index-info'], indexInfo(added));
    await onScratch(['update-index', '-q', '--refresh']);
    differing = new Set(splitNul(await onScratch(['diff-files', '-z', '--name-only'])));
  } finally {
    await fs.rm(env.GIT_INDEX_FILE, { force: true });
  }
  for (const { path: file } of added.filter((entry) => !differing.has(entry.path))) {
    await fs.rm(onDisk(root, file), { force: true });
    for (const parent of parentsOf(file)) await fs.rmdir(onDisk(root, parent)).catch(() => {});
  }
  const paths = new Set(changes.map(({ before }) => before.path));
  const missing = splitNul(await run(['ls-files', '-z', '--deleted'])).filter((file) => paths.has(file));
  if (missing.length) await run(['checkout-index', '--index', '-z', '--stdin'], { input: joinNul(missing) });
}
