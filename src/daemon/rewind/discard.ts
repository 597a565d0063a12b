// Discards a file's change, or one hunk of it. A discard is a step like a rewind of files, so it is kept and undone in the
// same way. It leaves the turns alone, so it does not wait for the agent.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import { isSameChange } from '../../protocol/file-version.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import { unmergedIn } from '../../workspace/conflicts.ts';
import { describeChange } from '../../workspace/diff.ts';
import { changedSinceShown, planDiscard } from '../../workspace/discard.ts';
import { listDiff } from '../diffs/diffs.ts';
import { requireFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import type { Parts } from './parts.ts';
import { type Candidates, planFor, refuseStale } from './plan.ts';
import { carryOut, newStep } from './steps.ts';

export async function discard(parts: Parts, threadId: string, input: Input<'discard'>): Promise<Output<'discard'>> {
  const { file, hunk, ignoreWhitespace, ...source } = input;
  const cwd = requireFolder(parts.engine.state(threadId).head);
  const { checkout } = parts.workspaces.trackerOf(threadId);
  const snapshots = await checkout.snapshots();
  const { repository } = snapshots.shadow;
  const [{ changes, skipped }, unmerged] = await Promise.all([
    listDiff(parts, threadId, { ...source, counts: false }),
    unmergedIn(repository),
  ]);
  const change = changes.find((each) => isSameChange(describeChange(each), file));
  if (skipped.includes(file.path))
    throw new AfterturnError('too_large', `${file.path} is too large to keep for an undo, so it was not discarded.`);
  if (!change) throw changedSinceShown(file.path);
  const { before, after } = change;
  if ([before.mode, after.mode].includes(SUBMODULE))
    throw new AfterturnError('unsupported', `${file.path} is a submodule. Reset it with git in a terminal.`);
  if (unmerged.includes(before.path) || unmerged.includes(after.path))
    throw new AfterturnError('unsupported', `${file.path} is in conflict. Resolve it, or abort the merge, first.`);

  const requireTrust = () => requireGitTrust(parts.store, repository, cwd, 'checkout');
  const request = { change, hunk, ignoreWhitespace, isExact: source.turn !== undefined, requireTrust };
  const { files, staged } = await planDiscard(snapshots, request);
  if (staged.length && existsSync(path.join(repository.gitFolder, 'index.lock')))
    throw new AfterturnError('git_failed', 'Another git command is running, so nothing was discarded. Try again.');
  const candidates: Candidates = new Map(
    files.map((each) => [each.after.path, { target: each.after, expected: [each.before] }]),
  );
  const plan = await checkout.queue(() => planFor(checkout, candidates, 'blocked'));
  refuseStale([...plan.preview.blocked, ...plan.preview.leftOut]);
  if (!plan.changes.size) throw changedSinceShown(file.path);

  const step = newStep('discard', {}, plan);
  Object.assign(step.summary, { isDiscard: true, about: file.path });
  step.details.staged = staged;
  const done = await carryOut(parts, threadId, step, plan);
  if (!done?.files.length) throw changedSinceShown(file.path);
  return { rewindId: step.summary.id, paths: done.files.map((each) => each.path) };
}
