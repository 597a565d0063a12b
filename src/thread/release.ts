// When a resting agent's process is ended, and when it comes back ahead of a message.
import { KEEPS, type Keep } from '../protocol/events.ts';
import type { Draft, Timing } from './draft.ts';
import { addItem } from './items.ts';
import { releaseIfIdle, startProcess } from './process.ts';
import type { Head, ThreadState } from './state.ts';
import { canRelease, hasReplied, waitingTriggers } from './status.ts';

const USUAL_RELEASE_MS = 10 * 60_000;
/** This is for an agent that nobody looks at. A visible page renews its claim twice in this time. */
const UNSEEN_RELEASE_MS = 45_000;
/** A trigger can wait for days, so its thread's agent goes almost at once. */
const WAITING_RELEASE_MS = 5000;
const OUTDATED_RELEASE_MS = 2000;
const KEPT_MS: Record<Keep, number> = { unknown: USUAL_RELEASE_MS, state: 60 * 60_000, work: Infinity };

export function releaseTime(state: ThreadState, timing: Timing): number | undefined {
  const { idleReleaseMs, isRunnerOutdated, seenAt } = timing;
  const { head, heardAt } = state;
  if (!head.run || !canRelease(state)) return undefined;
  const { keep, warmedAfter } = head.run;
  let at = heardAt + (idleReleaseMs ?? (keep ? KEPT_MS[keep] : USUAL_RELEASE_MS));
  const holdsNothingKnown = !keep || keep === 'unknown';
  if (isRunnerOutdated && holdsNothingKnown) at = Math.min(at, heardAt + OUTDATED_RELEASE_MS);
  if (warmedAfter !== (head.lastTurn?.id ?? '')) {
    const unseenAt = (seenAt?.(head.id) ?? -Infinity) + UNSEEN_RELEASE_MS;
    if (!keep && idleReleaseMs === undefined) at = Math.min(at, Math.max(heardAt + UNSEEN_RELEASE_MS, unseenAt));
    if (holdsNothingKnown && hasReplied(state) && waitingTriggers(state).length)
      at = Math.min(at, Math.max(heardAt + WAITING_RELEASE_MS, head.doneAt ?? 0, unseenAt));
  }
  return at < Infinity ? at : undefined;
}

/**
 * The agents to release so that `starting` more fit: those with the least to lose, and then the longest idle. Those
 * that hold work have a bound of their own, so that a burst of other threads cannot end them.
 */
export function releasedForRoom(running: ThreadState[], starting: number, maxLiveAgents: number): ThreadState[] {
  const loss = ({ head }: ThreadState) => (head.run?.keep ? KEEPS.indexOf(head.run.keep) : -1);
  const idle = running.filter(canRelease).sort((a, b) => loss(a) - loss(b) || a.heardAt - b.heardAt);
  return idle.filter(({ head }, gone) =>
    head.run?.keep === 'work'
      ? idle.length - gone > 2 * maxLiveAgents
      : running.length + starting - gone > maxLiveAgents,
  );
}

/** The user did not ask for this release, so the thread says if something may have ended with it. */
export function releaseForRoom(draft: Draft): void {
  const { run } = draft.head;
  releaseIfIdle(draft);
  if (run?.keep !== 'work' || draft.head.run === run) return;
  const text =
    'Too many idle agents were kept, so this one was ended. Any "Always allow", schedule or process that only it had has ended too. To keep more, raise `maxLiveAgents`.';
  const id = `released-${run.id}`;
  addItem(draft, { id, kind: 'notice', status: 'completed', level: 'warning', text }, { atOnce: true });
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
