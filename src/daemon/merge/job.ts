// What the queue stores about a merge besides the record that clients see.
import type { RawPath } from '../../workspace/git.ts';
import type { Parts } from './parts.ts';

export interface JobNotes {
  /** Merges with the same lane run one at a time. */
  lane: string;
  message?: string;
  isCancelled?: boolean;
  /** Set while the thread's branch is at the commit that the base is to move to. */
  candidate?: {
    commit: string;
    ref: string;
    from: string;
    /** The commit of the base that it was made on. */
    onto: string;
    madeAt: number;
    lastTurnId?: string;
    note?: string;
    /** The branch goes back to `from` even if it is merged. */
    keepsCommits?: boolean;
  };
  /** Untracked files that appeared while the check ran, each with its version then. */
  leftByCheck?: [RawPath, string][];
  /** The end of the latest check's output. */
  output?: string;
}

export const readNotes = ({ workspaces }: Parts, threadId: string) => workspaces.notes.get<JobNotes>(threadId, 'merge');

export function writeNotes(parts: Parts, threadId: string, change: Partial<JobNotes>): void {
  parts.workspaces.notes.set(threadId, 'merge', { ...readNotes(parts, threadId), ...change });
}

/** Marks the git processes of a merge. */
export const ownerOf = (threadId: string) => `merge/${threadId}`;
