// Where schedules show in a thread. All but the question whether it has any loads on demand.

import { CalendarClock } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Failure } from '../../protocol/records.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { useCommands } from '../commands/registry.ts';
import { draftOf } from '../composer/drafts.ts';
import { client, onConnected, onNews } from '../session/daemon.ts';
import { isBusy, useOpenThread, useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useAsync, useIsNarrow, useModule } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { ownChanges } from './changes.ts';

const loadList = () => import('./ScheduleList.tsx');
const loadCarryOn = () => import('./CarryOn.tsx');

export function Schedules() {
  const { threadId } = useOpenThread();
  const [changes, setChanges] = useState(0);
  // Another machine's news does not come here, but the turn that a run begins does.
  const remoteTurn = useThread(({ machine, turns }) => machine && turns.at(-1)?.id);
  const own = useStore(ownChanges);
  const { value } = useAsync(() => client.call('listSchedules', { threadId }), [threadId, changes, own, remoteTurn]);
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
  return value?.schedules.length ? <Listed schedules={value.schedules} /> : null;
}

function Listed({ schedules }: { schedules: Schedule[] }) {
  const { value } = useModule(loadList);
  return value ? <value.ScheduleList schedules={schedules} /> : null;
}

export function SendLater() {
  const { threadId } = useOpenThread();
  const run = () => attempt(import('./ScheduleDialog.tsx').then(({ scheduleDraft }) => scheduleDraft(threadId)));
  useCommands([{ label: 'Schedule a message', icon: CalendarClock, run }]);
  const hasText = useStore(draftOf(threadId), ({ text }) => text !== '');
  const busy = useThread(isBusy);
  // A phone's composer has room for it only when it is of use, and not beside Stop and Steer.
  if (useIsNarrow() && (busy || !hasText)) return null;
  return <IconButton icon={CalendarClock} label="Schedule a message" onClick={run} />;
}

export function LimitOffer({ failure }: { failure: Failure }) {
  const { value } = useModule(loadCarryOn);
  return value ? <value.CarryOn resetsAt={failure.resetsAt} /> : null;
}
