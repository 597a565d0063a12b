// Moves the base forward to a commit, together with the files of the checkout that has it: whole, or not at all.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { positionOf } from '../commit-preview.ts';
import type { Change } from '../diff.ts';
import { joinNul, onDisk, parentsOf, splitNul } from '../git.ts';
import { commitOf } from '../repository.ts';
import { ABSENT, indexInfo, statsAt } from '../shadow.ts';
import { type Base, isAncestor } from './base.ts';
import { changesFrom, refuseOverwrite } from './in-the-way.ts';
import type { TrustedCheckout } from './trusted-checkout.ts';
import { refuseOperation } from './update.ts';

/**
 * One process, which finishes even if the daemon is killed. Its output goes to a variable, because a write to the
 * daemon's closed pipe would end git between the files and the branch. It exits with 3 if the checkout has moved.
 */
const FAST_FORWARD = `
test "$(git rev-parse HEAD --symbolic-full-name HEAD)" = "$AFTERTURN_POSITION" || exit 3
said=$(git merge --quiet --ff-only --commit --no-squash --no-autostash --no-overwrite-ignore "$AFTERTURN_TARGET" 2>&1) && exit
printf '%s\\n' "$said" >&2
exit 1
`;

/** Rejects if the checkout that has the base cannot take these changes. */
export async function requireReady(holder: TrustedCheckout, changes: Change[]): Promise<void> {
  refuseOperation(holder);
  await refuseOverwrite(holder.repository, changes);
}

/** For a base that no checkout has. Returns false if it has moved. */
export async function advanceRef({ repository, run }: TrustedCheckout, base: Base, commit: string): Promise<boolean> {
  try {
    await run(['update-ref', '-m', 'afterturn: merge', base.ref, commit, base.tip]);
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
  const env = {
    AFTERTURN_POSITION: `${base.tip}\n${base.ref}`,
    AFTERTURN_TARGET: commit,
    GIT_REFLOG_ACTION: 'afterturn: merge',
  };
  try {
    // An alias runs in git's own shell, which Windows has too.
    await run(['-c', `alias.afterturn-merge=!${FAST_FORWARD}`, 'afterturn-merge'], { env });
    return true;
  } catch (error) {
    // A post-merge hook can run past the time limit, after the base has moved.
    if (await isAncestor(repository, commit, base.ref)) return true;
    if (await hasMoved()) return false;
    await undoFiles(holder, changes, startedAt);
    throw error;
  }
}

/**
 * Git writes the files before it moves the branch, and leaves them if a filter, a hook or a lock stops it.
 * None of these files had changes of the user's a moment ago. One that holds anything but the new version is left alone.
 */
async function undoFiles({ repository, run }: TrustedCheckout, all: Change[], startedAt: number): Promise<void> {
  const { root, gitFolder } = repository;
  const changes = all.filter(({ before, after }) => before.mode !== SUBMODULE && after.mode !== SUBMODULE);
  const added = changes.map(({ after }) => after).filter(({ mode }) => mode !== ABSENT);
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
  const originals = all.map(({ before }) => before);
  // Removals come first, because a file may take the place of a folder.
  originals.sort((a, b) => Number(b.mode === ABSENT) - Number(a.mode === ABSENT));
  await run(['update-index', '-z', '--index-info'], { input: indexInfo(originals) });
  const missing = originals.filter((entry) => entry.mode !== ABSENT && !statsAt(root, entry.path));
  await run(['checkout-index', '--index', '-z', '--stdin'], { input: joinNul(missing.map((entry) => entry.path)) });
}
