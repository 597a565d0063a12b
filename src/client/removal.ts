// The web app and the command line use these labels to list what archiving or deleting a thread would end or lose.

import type { Ending, Work } from '../protocol/removal.ts';
import { t } from '../protocol/wording.ts';

export const ENDING_LABELS: Record<Ending['kind'], string> = {
  turn: t('The running turn'),
  setup: t('Setup command'),
  merge: t('The queued merge or update with'),
  task: t('Task'),
  server: t('Dev server'),
  delegated: t('Delegated thread'),
  message: t('Unsent message'),
  schedule: t('Scheduled message'),
  terminal: t('Terminal program'),
  version: t('The undo history with an earlier version of'),
};

export const WORK_LABELS: Record<Work['kind'], string> = {
  uncommitted: t('Uncommitted'),
  overlooked: t('Hidden from git'),
  worktree: t('Worktree'),
  repository: t('Repository'),
  operation: t('Unfinished'),
  commit: t('Unmerged commit'),
  ignored: t('Ignored file'),
};
