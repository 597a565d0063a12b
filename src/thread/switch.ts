import type { Settings } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { requireIdle } from './rewind.ts';
import type { Head, SwitchedFrom } from './state.ts';

/** `fork` and `handOver` give the new agent's session the conversation so far. */
export interface AgentSwitch extends Pick<Head, 'fork' | 'handOver'> {
  agent: string;
  settings: Settings;
  /** The text that marks the switch in the timeline. */
  notice: string;
}

/** Switching back to the earlier agent before a turn has begun undoes the switch. */
export function switchAgent(draft: Draft, { agent, settings, fork, handOver, notice }: AgentSwitch): void {
  requireIdle(draft.state);
  releaseIfIdle(draft);
  draft.edit({ wakesHeld: undefined });
  const from = draft.head.switchedFrom ?? keptOf(draft.head);
  if (from.noticeId && draft.find('item', from.noticeId)) draft.removeItem(from.noticeId);
  const fresh = { sessionId: undefined, fork, handOver, context: undefined, notices: [] };
  draft.edit({ agent, settings, resolved: {}, account: undefined, goal: undefined, switchedFrom: undefined, ...fresh });
  if (agent !== from.agent) return draft.edit({ switchedFrom: { ...from, noticeId: mark(draft, notice) } });
  draft.edit({ resolved: stillResolved(from, settings) });
  // JSON drops undefined fields, so `from.session` may lack these two. They must not keep the values from `fresh`.
  if (from.lastTurnId === draft.head.lastTurn?.id)
    draft.edit({ fork: undefined, handOver: undefined, ...from.session });
}

/** Drops the value that the agent reported for each setting that the user has now changed. */
export function stillResolved({ settings: old, resolved }: Pick<Head, 'settings' | 'resolved'>, settings: Settings) {
  const keys = Object.keys(resolved) as (keyof Settings)[];
  return Object.fromEntries(keys.filter((key) => old[key] === settings[key]).map((key) => [key, resolved[key]]));
}

function keptOf({ agent, settings, resolved, lastTurn, ...head }: Head): SwitchedFrom {
  const { sessionId, fork, handOver, context, notices } = head;
  const session = { sessionId, fork, handOver, context, notices };
  return { agent, settings, resolved, lastTurnId: lastTurn?.id, session };
}

function mark(draft: Draft, text: string): string | undefined {
  const turnId = draft.head.lastTurn?.id;
  if (!turnId) return undefined;
  const seq = draft.nextSeq();
  const id = `switch-${seq}`;
  const times = { startedAt: draft.now, endedAt: draft.now };
  draft.put('item', { id, seq, turnId, kind: 'notice', level: 'info', text, status: 'completed', ...times });
  return id;
}
