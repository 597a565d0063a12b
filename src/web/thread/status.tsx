import { isServing } from '../../protocol/is-serving.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { Status, type Tone } from '../ui/marks.tsx';

function endedBadly({ lastTurnStatus, check }: ThreadSummary): boolean {
  return check?.state === 'gave_up' || lastTurnStatus === 'failed' || lastTurnStatus === 'interrupted';
}

export function needsUser(thread: ThreadSummary): boolean {
  if (thread.unreachable) return false;
  if (thread.status === 'waiting' || thread.unattended?.pause) return true;
  return thread.status !== 'running' && (thread.heldMessages > 0 || (thread.unread && endedBadly(thread)));
}

function statusOf(thread: ThreadSummary): [string, Tone] {
  if (thread.unreachable) return ['Unreachable', 'idle'];
  if (thread.status === 'waiting') return ['Needs you', 'waiting'];
  if (thread.status === 'running') return ['Running', 'running'];
  if (thread.heldMessages || thread.unattended?.pause) return ['Paused', 'waiting'];
  if (thread.check?.state === 'checking') return ['Checking', 'running'];
  if (thread.status === 'background' && thread.agentAtRest) return ['Watching', 'agent'];
  if (thread.status === 'background') return ['Background', 'agent'];
  if (thread.check?.state === 'gave_up') return ['Check failed', 'bad'];
  if (endedBadly(thread)) return [thread.lastTurnStatus === 'failed' ? 'Failed' : 'Interrupted', 'bad'];
  return isServing(thread) ? ['Serving', 'good'] : ['Idle', 'idle'];
}

export function StatusWord({ thread }: { thread: ThreadSummary }) {
  const [word, tone] = statusOf(thread);
  return <Status word={word} tone={tone} />;
}
