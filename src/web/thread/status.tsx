import { placementOf } from '../../protocol/inbox.ts';
import { isServing } from '../../protocol/is-serving.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { REASON_WORDS } from '../inbox/words.ts';
import { t } from '../language/text.ts';
import { Status, type Tone } from '../ui/marks.tsx';

function endedBadly({ lastTurnStatus, check }: ThreadSummary): boolean {
  return check?.state === 'gave_up' || lastTurnStatus === 'failed' || lastTurnStatus === 'interrupted';
}

export function needsUser(thread: ThreadSummary): boolean {
  return !thread.unreachable && placementOf(thread).group === 'needs_you';
}

export function statusOf(thread: ThreadSummary): [string, Tone] {
  if (thread.unreachable) return [t('Unreachable'), 'idle'];
  if (thread.status === 'waiting') return [t('Needs you'), 'waiting'];
  if (thread.status === 'running') return [t('Running'), 'running'];
  if (thread.heldMessages || thread.unattended?.pause) return [t('Paused'), 'waiting'];
  if (placementOf(thread).reason === 'question') return [t('Asks you'), 'waiting'];
  if (thread.check?.state === 'checking') return [t('Checking'), 'running'];
  if (thread.status === 'background' && thread.agentAtRest) return [t('Watching'), 'agent'];
  if (thread.status === 'background') return [t('Background'), 'agent'];
  if (thread.check?.state === 'gave_up') return [t('Check failed'), 'bad'];
  if (endedBadly(thread)) return [thread.lastTurnStatus === 'failed' ? t('Failed') : t('Interrupted'), 'bad'];
  const { group, reason } = placementOf(thread);
  const word = (group === 'needs_you' || group === 'working') && REASON_WORDS[reason];
  if (word) return word;
  return isServing(thread) ? [t('Serving'), 'good'] : [t('Idle'), 'idle'];
}

export function StatusWord({ thread }: { thread: ThreadSummary }) {
  const [word, tone] = statusOf(thread);
  return <Status word={word} tone={tone} />;
}
