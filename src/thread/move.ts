import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { requireIdle } from './rewind.ts';
import type { Head } from './state.ts';

export type Move = { type: 'moved' } & Pick<Head, 'cwd' | 'worktree'>;

/** A process cannot change its folder, so the agent is released and the next message starts it in the new one. */
export function move(draft: Draft, { cwd, worktree }: Move): void {
  requireIdle(draft.state);
  releaseIfIdle(draft);
  draft.edit({ cwd, worktree });
}
