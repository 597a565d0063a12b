import type { Group, Reason } from '../../protocol/inbox.ts';
import { t } from '../language/text.ts';
import type { Tone } from '../ui/marks.tsx';

export const GROUP_NAMES: Record<Group, string> = {
  needs_you: t('Needs you'),
  review: t('Ready to review'),
  working: t('Working'),
  waiting: t('Waiting on something'),
  done: t('Done'),
};

/** A reason has no word if its group's name, or one of the row's facts, says it already. */
export const REASON_WORDS: Partial<Record<Reason, [word: string, tone: Tone]>> = {
  request: [t('Asks'), 'waiting'],
  question: [t('Asks'), 'waiting'],
  paused: [t('At a limit'), 'waiting'],
  held: [t('Queue paused'), 'waiting'],
  check_paused: [t('Check paused'), 'waiting'],
  goal_paused: [t('Goal paused'), 'waiting'],
  failed: [t('Failed'), 'bad'],
  interrupted: [t('Interrupted'), 'bad'],
  setup_failed: [t('Setup failed'), 'bad'],
  check_failed: [t('Check failed'), 'bad'],
  merge_failed: [t('Merge failed'), 'bad'],
  conflict: [t('Conflicts'), 'bad'],
  pull_request_conflict: [t('Conflicts'), 'bad'],
  pull_request_failed: [t('Checks failed'), 'bad'],
  changes_requested: [t('Changes requested'), 'waiting'],
  setting_up: [t('Setting up'), 'running'],
  running: [t('Running'), 'running'],
  checking: [t('Checking'), 'running'],
  merging: [t('Merging'), 'running'],
  background: [t('Background'), 'agent'],
  trigger: [t('Watching'), 'agent'],
  merge_queued: [t('Queued to merge'), 'agent'],
};
