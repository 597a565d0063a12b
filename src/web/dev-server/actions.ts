// Starts a thread's dev server from a menu or a button.

import { Play } from 'lucide-react';
import { isUp } from '../../protocol/is-serving.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { attempt } from '../ui/Toasts.tsx';

export function runDevServer(threadId: string, restart?: true): void {
  attempt(import('./run.tsx').then(({ run }) => run(threadId, { restart })));
}

export function runActions(thread: ThreadSummary) {
  const action = { label: t('Run the dev server'), icon: Play, run: () => runDevServer(thread.id) };
  return isUp(thread.devServer) || thread.archived ? [] : [action];
}
