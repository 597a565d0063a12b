// The words in which both front ends say what archiving or deleting a thread would cost.
import type { Ending, Work } from '../protocol/removal.ts';

export const ENDING_LABELS: Record<Ending['kind'], string> = {
  turn: 'The running turn',
  setup: 'Setup command',
  task: 'Task',
  delegated: 'Delegated thread',
  message: 'Unsent message',
  schedule: 'Scheduled message',
  terminal: 'Terminal program',
  version: 'The undo that keeps a replaced version of',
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
