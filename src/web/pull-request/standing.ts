import { type Standing, standingOf } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { t } from '../language/text.ts';
import type { Tone } from '../ui/marks.tsx';
import { Store } from '../ui/store.ts';

/** Whether the Changes pane shows the pull request's checks and comments, or only its heading. */
export const isPanelOpen = new Store(false);

const TONES: Record<Standing, Tone> = {
  failed: 'bad',
  conflicts: 'bad',
  'changes requested': 'waiting',
  'not up to date': 'waiting',
  checking: 'running',
  passed: 'good',
  approved: 'good',
  merged: 'agent',
  open: 'idle',
  draft: 'idle',
  closed: 'idle',
};

export const toneOf = (pullRequest: PullRequest) => TONES[standingOf(pullRequest)];

const WORDS: Record<Standing, string> = {
  failed: t('failed'),
  conflicts: t('conflicts'),
  'changes requested': t('changes requested'),
  'not up to date': t('not up to date'),
  checking: t('checking'),
  passed: t('passed'),
  approved: t('approved'),
  merged: t('merged'),
  open: t('open'),
  draft: t('draft'),
  closed: t('closed'),
};

export const wordOf = (pullRequest: PullRequest) => WORDS[standingOf(pullRequest)];
