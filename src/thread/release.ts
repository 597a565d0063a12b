// When a resting agent's process is ended, and when it comes back ahead of a message.
import { KEEPS, type Keep } from '../protocol/events.ts';
import type { Draft, Timing } from './draft.ts';
import { releaseIfIdle, startProcess } from './process.ts';
import type { Head, ThreadState } from './state.ts';
import { canRelease, hasReplied, waitingTriggers } from './status.ts';

const USUAL_RELEASE_MS = 10 * 60_000;
/** This is for an agent that nobody looks at. A visible page renews its claim twice in this time. */
const UNSEEN_RELEASE_MS = 45_000;
/** A trigger can wait for days, so its thread's agent goes almost at once. */
const WAITING_RELEASE_MS = 5000;
const KEPT_MS: Record<Keep, number> = { unknown: USUAL_RELEASE_MS, state: 60 * 60_000, work: Infinity };

export function releaseTime(state: ThreadState, { idleReleaseMs, seenAt }: Timing): number | undefined {
  const { head, heardAt } = state;
  if (!head.run || !canRelease(state)) return undefined;
  const { keep, warmedAfter } = head.run;
  let at = heardAt + (idleReleaseMs ?? (keep ? KEPT_MS[keep] : USUAL_RELEASE_MS));
  if (warmedAfter !== (head.lastTurn?.id ?? '')) {
    const unseenAt = (seenAt?.(head.id) ?? -Infinity) + UNSEEN_RELEASE_MS;
    if (!keep && idleReleaseMs === undefined) at = Math.min(at, Math.max(heardAt + UNSEEN_RELEASE_MS, unseenAt));
    if ((!keep || keep === 'unknown') && hasReplied(state) && waitingTriggers(state).length)
      at = Math.min(at, Math.max(heardAt + WAITING_RELEASE_MS, head.doneAt ?? 0, unseenAt));
  }
  return at < Infinity ? at : undefined;
}

/**
 * The agents to release so that `starting` more fit: those with the least to lose, and then the longest idle. An agent
 * that holds work goes only at twice the limit, so that their number has a bound.
 */
export function releasedForRoom(running: ThreadState[], starting: number, maxLiveAgents: number): ThreadState[] {
  const loss = ({ head }: ThreadState) => (head.run?.keep ? KEEPS.indexOf(head.run.keep) : -1);
  const idle = running.filter(canRelease).sort((a, b) => loss(a) - loss(b) || a.heardAt - b.heardAt);
  const limitFor = ({ head }: ThreadState) => maxLiveAgents * (head.run?.keep === 'work' ? 2 : 1);
  return idle.filter((state, gone) => running.length + starting - gone > limitFor(state));
}

export function noteKeep(draft: Draft, keep?: Keep): void {
  const { run } = draft.head;
  if (run && run.keep !== keep) draft.edit({ run: { ...run, keep } });
}

export function releaseUntilOpened(draft: Draft): void {
  releaseIfIdle(draft);
  if (draft.head.run?.closing === 'release') draft.edit({ startsWhenOpened: true });
}

/** An agent that was stopped, or has never run, is not started by looking at its thread. */
export const startsWhenOpened = (head: Head) =>
  !!head.startsWhenOpened && !head.run && !head.archived && !!head.sessionId;

export function startIfReleased(draft: Draft): void {
  if (startsWhenOpened(draft.head)) startProcess(draft);
}
