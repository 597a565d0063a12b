import type { Notification } from '../../protocol/notifications.ts';
import { t } from '../language/text.ts';

/** The words with which the daemon begins a notification's text. */
export const OPENINGS: Record<Notification['kind'], string> = {
  request: t('Needs you'),
  failed: t('Failed'),
  done: t('Done'),
  replied: t('Replied'),
  paused: t('Paused'),
  extra_usage: t('Extra cost'),
  pull_request: t('Pull request'),
  test: t('Test'),
};

/** Puts the opening in the page's language, as public/service-worker.js does for a push. The rest is mostly the agent's. */
export const textOf = ({ kind, text }: Notification) => text.replace(/^[^:.]+/, (english) => OPENINGS[kind] ?? english);
