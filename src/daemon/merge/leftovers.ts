// The untracked files that a check leaves in a worktree. They are not the thread's work, so a merge does not commit them.
import path from 'node:path';
import { isInside } from '../../system/paths.ts';
import type { RawPath } from '../../workspace/git.ts';
import { uncommittedIn } from '../../workspace/merge/in-the-way.ts';
import type { Repository } from '../../workspace/repository.ts';
import { statsAt, versionOf } from '../../workspace/shadow.ts';
import { changedAt } from '../../workspace/snapshots.ts';
import { START_LAG_MS } from '../workspace/authors.ts';
import { inCheckout } from '../workspace/tool-writes.ts';
import { readNotes, writeNotes } from './job.ts';
import type { Parts } from './parts.ts';

const MAX_LEFTOVERS = 20_000;

/** A file that someone has written since is work again. Otherwise the next check could pass on a file that is not merged. */
export function leftoversIn(parts: Parts, threadId: string, { root }: Repository): Set<RawPath> {
  const known = readNotes(parts, threadId)?.leftByCheck ?? [];
  return new Set(known.flatMap(([file, version]) => (versionOf(statsAt(root, file)) === version ? file : [])));
}

/** The earliest time after `since` at which an agent can have written in the worktree. Agents write only through tools. */
export function agentsBeganAt(
  { engine, workspaces: { notes } }: Parts,
  threadId: string,
  root: string,
  since: number,
): number {
  const starts = [...new Set([threadId, ...notes.threadsActiveSince(since)])].flatMap((id) => {
    const { head, turn, items } = engine.state(id);
    if (!isInside(root, head.cwd)) return [];
    const calls = [...notes.closedSince(id, since).items, ...items].filter(
      ({ kind, startedAt }) => kind === 'tool' && startedAt >= since,
    );
    // A call can be reported late, but it does not run before its turn.
    const turnStartOf = (turnId = '') => engine.findRecord(id, 'turn', turnId)?.startedAt ?? since;
    const unreported = turn ? [{ startedAt: Date.now(), turnId: turn.id }] : [];
    return [...calls, ...unreported].map(({ startedAt, turnId }) =>
      Math.max(startedAt - START_LAG_MS, turnStartOf(turnId)),
    );
  });
  return starts.reduce((earliest, time) => Math.min(earliest, time), Infinity);
}

/**
 * Sorts what is uncommitted after a check that began at `since` into its leftovers, which are stored, and changed work.
 * If a message has interrupted the check, what the agent may have written since is neither.
 */
export async function sortAfterCheck(parts: Parts, threadId: string, repository: Repository, since: number) {
  const { root } = repository;
  const { cwd } = parts.engine.state(threadId).head;
  const uncommitted = await uncommittedIn(repository, 'all');
  const until = agentsBeganAt(parts, threadId, root, since);
  const files = uncommitted.filter(({ path: file }) => changedAt(root, file, statsAt(root, file)) < until);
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
