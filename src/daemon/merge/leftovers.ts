// The untracked files that a check leaves in a worktree. They are not the thread's work, so a merge does not commit them.
import path from 'node:path';
import type { RawPath } from '../../workspace/git.ts';
import { uncommittedIn } from '../../workspace/merge/in-the-way.ts';
import type { Repository } from '../../workspace/repository.ts';
import { statsAt, versionOf } from '../../workspace/shadow.ts';
import { inCheckout } from '../workspace/tool-writes.ts';
import { readNotes, writeNotes } from './job.ts';
import type { Parts } from './parts.ts';

const MAX_LEFTOVERS = 20_000;

/** A file that someone has written since is work again. Otherwise the next check could pass on a file that is not merged. */
export function leftoversIn(parts: Parts, threadId: string, { root }: Repository): Set<RawPath> {
  const known = readNotes(parts, threadId)?.leftByCheck ?? [];
  return new Set(known.flatMap(([file, version]) => (versionOf(statsAt(root, file)) === version ? file : [])));
}

/** Sorts what is uncommitted after a check that began at `since` into its leftovers, which are stored, and changed work. */
export async function sortAfterCheck(parts: Parts, threadId: string, repository: Repository, since: number) {
  const { root } = repository;
  const { cwd } = parts.engine.state(threadId).head;
  const files = await uncommittedIn(repository, 'all');
  const edits = parts.workspaces.notes.userEditsSince(threadId, since);
  const saved = new Set(edits.map((file) => inCheckout(root, path.resolve(cwd, file))));
  const unsaved = files.filter((file) => !saved.has(file.path));
  // Whoever changed a tracked file from outside may have made the new files too.
  const leftovers = unsaved.some(({ isTracked }) => isTracked) ? [] : unsaved.slice(0, MAX_LEFTOVERS);
  const leftByCheck = leftovers.map(({ path: file }): [RawPath, string] => [file, versionOf(statsAt(root, file))]);
  writeNotes(parts, threadId, { leftByCheck });
  return {
    leftovers: leftovers.map((file) => file.path),
    changed: files.flatMap((file) => (file.isTracked || saved.has(file.path) ? file.path : [])),
  };
}
