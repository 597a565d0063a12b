import { useEffect, useRef, useState } from 'react';
import type { Thread } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { useThread } from './context.ts';

const ENDS = {
  completed: t('The agent has replied.'),
  cancelled: t('The turn ended: cancelled.'),
  failed: t('The turn ended: failed.'),
  interrupted: t('The turn ended: interrupted.'),
};

function announcementOf({ requests, turns }: Thread): string {
  const turn = turns.at(-1);
  if (requests.length) return t('The agent is waiting for your answer.');
  if (!turn) return '';
  if (turn.status === 'running')
    return turn.origin === 'agent' ? t('The agent began a turn.') : t('The agent is working.');
  return ENDS[turn.status];
}

/** Tells a screen reader what happens; the timeline itself changes too fast to be a live region. */
export function Announcer() {
  const latest = useThread(announcementOf);
  const known = useRef(latest);
  const [spoken, setSpoken] = useState('');
  useEffect(() => {
    if (latest !== known.current) setSpoken(latest);
    known.current = latest;
  }, [latest]);
  return (
    <div className="sr-only" role="status">
      {spoken}
    </div>
  );
}
