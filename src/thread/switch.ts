import type { Settings } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { requireIdle } from './rewind.ts';

export interface AgentSwitch {
  agent: string;
  settings: Settings;
  /** Goes ahead of the next message. */
  handOver?: string;
  /** Marks the place in the timeline. */
  notice: string;
}

export function switchAgent(draft: Draft, { agent, settings, handOver, notice }: AgentSwitch): void {
  requireIdle(draft.state);
  releaseIfIdle(draft);
  draft.edit({
    agent,
    settings,
    handOver,
    resolved: {},
    sessionId: undefined,
    fork: undefined,
    context: undefined,
    notices: [],
  });
  const turnId = draft.head.lastTurn?.id;
  if (!turnId) return;
  const seq = draft.nextSeq();
  const times = { startedAt: draft.now, endedAt: draft.now };
  draft.put('item', {
    id: `switch-${seq}`,
    seq,
    turnId,
    kind: 'notice',
    level: 'info',
    text: notice,
    status: 'completed',
    ...times,
  });
}
