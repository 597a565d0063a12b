import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { requireIdle } from './rewind.ts';
import type { Head } from './state.ts';

export type Move = { type: 'moved' } & Pick<Head, 'cwd' | 'worktree'>;

/** The agent's process stays where it was started, so the next message starts another. */
export function move(draft: Draft, { cwd, worktree }: Move): void {
  requireIdle(draft.state);
  releaseIfIdle(draft);
  draft.edit({ cwd, worktree });
}
