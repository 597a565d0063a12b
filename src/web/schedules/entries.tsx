// These components show schedules in a thread. The list and the dialogs load on demand.

import { CalendarClock } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useCommands } from '../commands/registry.ts';
import { draftOf } from '../composer/drafts.ts';
import { client, onConnected, onNews } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { isBusy, useOpenThread, useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useAsync, useIsNarrow } from '../ui/hooks.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { loadCronWords } from './cron-words.ts';

export const ScheduleList = onDemand(
  async () => (await Promise.all([import('./ScheduleList.tsx'), loadCronWords()]))[0].ScheduleList,
);
export const LimitActions = onDemand(async () => (await import('./LimitActions.tsx')).LimitActions);

export function useSchedules() {
  const { threadId } = useOpenThread();
  const [changes, setChanges] = useState(0);
  const { value } = useAsync(() => client.call('listSchedules', { threadId }), [threadId, changes]);
  useEffect(() => {
    const reload = () => setChanges((count) => count + 1);
    const ends = [
      onNews((news) => news.type === 'schedules' && news.threadId === threadId && reload()),
      onConnected(reload),
    ];
    return () => {
      for (const end of ends) end();
    };
  }, [threadId]);
  return value?.schedules ?? [];
}

export function SendLater() {
  const { threadId } = useOpenThread();
  const run = () => attempt(import('./ScheduleDialog.tsx').then(({ scheduleDraft }) => scheduleDraft(threadId)));
  useCommands([{ label: t('Schedule a message'), icon: CalendarClock, run }]);
  const hasDraft = useStore(draftOf(threadId), ({ text, files }) => text !== '' || files.length > 0);
  const busy = useThread(isBusy);
  // A phone's composer is narrow, so the button is shown only with a draft, and not beside Stop and Steer.
  if (useIsNarrow() && (busy || !hasDraft)) return null;
  return <IconButton className="send-later" icon={CalendarClock} label={t('Schedule a message')} onClick={run} />;
}
