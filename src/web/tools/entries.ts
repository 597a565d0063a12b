// The way in to a thread's tools. Its content loads on demand.
import { Plug } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { attempt } from '../ui/Toasts.tsx';

export function toolsActions(thread: ThreadSummary) {
  const run = () => attempt(import('./ToolsDialog.tsx').then(({ showTools }) => showTools(thread)));
  return thread.archived ? [] : [{ label: t('Tools and skills…'), icon: Plug, run }];
}
