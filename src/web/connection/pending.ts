// Shows a toast while the daemon has not answered an action, and then reports the action's result.
import { type AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { CallName } from '../../protocol/routes.ts';
import { markPressedBusy } from '../ui/double-click.ts';
import { lastingToast, toast } from '../ui/Toasts.tsx';

const SUBJECTS: Partial<Record<CallName, string>> = {
  answerRequest: 'Your answer',
  stop: 'Stop',
  stopTask: 'Stop',
  withdrawMessage: 'Withdraw',
  deleteThread: 'Delete',
  forkThread: 'The fork',
  rewind: 'The rewind',
  commit: 'The commit',
  push: 'The push',
  createPullRequest: 'The pull request',
};

/** Actions with the same subject share one toast, which stays until the last of them ends. */
const shown = new Map<string, { actions: Set<AbortController>; hide(): void }>();

function showPending(subject: string, action: AbortController, canTakeBack: boolean): void {
  const actions = (shown.get(subject)?.actions ?? new Set()).add(action);
  const takeBack = () => {
    for (const each of actions) each.abort();
    showPending(subject, action, false);
  };
  const next = action.signal.aborted
    ? 'It is cancelled unless it has already arrived.'
    : 'Afterturn has not answered yet.';
  shown.get(subject)?.hide();
  const hide = lastingToast(
    `${subject} is pending. ${next}`,
    canTakeBack ? { label: 'Take back', run: takeBack } : undefined,
  );
  shown.set(subject, { actions, hide });
}

function hidePending(subject: string, action: AbortController): void {
  const { actions, hide } = shown.get(subject) ?? {};
  if (!actions?.delete(action) || actions.size) return;
  hide?.();
  shown.delete(subject);
}

/** Runs an action and shows its progress. A retried action can outlast its dialog, so a toast reports its result. */
export async function showProgress<Answer>(
  name: CallName,
  run: (takenBack: AbortSignal, onLate: (lost?: AfterturnError) => void) => Promise<Answer>,
): Promise<Answer> {
  const subject = SUBJECTS[name] ?? 'Your change';
  const takingBack = new AbortController();
  const release = markPressedBusy();
  let wasLost = false;
  try {
    const answer = await run(takingBack.signal, (lost) => {
      if (wasLost) return;
      wasLost = !!lost;
      showPending(subject, takingBack, wasLost);
    });
    if (wasLost) toast(`${subject} ${takingBack.signal.aborted ? 'had already arrived' : 'went through'}.`);
    return answer;
  } catch (error) {
    if (wasLost) toast(messageOf(error));
    throw error;
  } finally {
    hidePending(subject, takingBack);
    release();
  }
}
