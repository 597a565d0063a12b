// The web app and the command line use these labels to list what archiving or deleting a thread would end or lose.
import type { Ending, Work } from '../protocol/removal.ts';

export const ENDING_LABELS: Record<Ending['kind'], string> = {
  turn: 'The running turn',
  setup: 'Setup command',
  merge: 'The queued merge or update with',
  task: 'Task',
  server: 'Dev server',
  delegated: 'Delegated thread',
  message: 'Unsent message',
  schedule: 'Scheduled message',
  terminal: 'Terminal program',
  version: 'The undo history with an earlier version of',
};

export const WORK_LABELS: Record<Work['kind'], string> = {
  uncommitted: 'Uncommitted',
  overlooked: 'Hidden from git',
  worktree: 'Worktree',
  repository: 'Repository',
  operation: 'Unfinished',
  commit: 'Unmerged commit',
  ignored: 'Ignored file',
};
