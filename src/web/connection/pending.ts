// Shows a toast while the daemon has not answered an action, and then reports the action's result.

import { type AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { CallName } from '../../protocol/routes.ts';
import { t } from '../language/text.ts';
import { markPressedBusy } from '../ui/double-click.ts';
import { lastingToast, toast } from '../ui/Toasts.tsx';

const SUBJECTS: Partial<Record<CallName, string>> = {
  answerRequest: t('Your answer'),
  stop: t('Stop'),
  stopTask: t('Stop'),
  withdrawMessage: t('Withdraw'),
  deleteThread: t('Delete'),
  forkThread: t('The fork'),
  rewind: t('The rewind'),
  commit: t('The commit'),
  push: t('The push'),
  createPullRequest: t('The pull request'),
};

/** Actions with the same subject share one toast, which stays until the last of them ends. */
const shown = new Map<string, { actions: Set<AbortController>; hide(): void }>();

function showPending(subject: string, action: AbortController, canTakeBack: boolean): void {
  const actions = (shown.get(subject)?.actions ?? new Set()).add(action);
  const takeBack = () => {
    for (const each of actions) each.abort();
    showPending(subject, action, false);
  };
  const text = action.signal.aborted
    ? t('{subject} is pending. It is cancelled unless it has already arrived.', { subject })
    : t('{subject} is pending. Afterturn has not answered yet.', { subject });
  shown.get(subject)?.hide();
  const hide = lastingToast(text, canTakeBack ? { label: t('Take back'), run: takeBack } : undefined);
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
  const subject = SUBJECTS[name] ?? t('Your change');
  const takingBack = new AbortController();
  const release = markPressedBusy();
  let wasLost = false;
  try {
    const answer = await run(takingBack.signal, (lost) => {
      if (wasLost) return;
      wasLost = !!lost;
      showPending(subject, takingBack, wasLost);
    });
    if (wasLost)
      toast(
        takingBack.signal.aborted
          ? t('{subject} had already arrived.', { subject })
          : t('{subject} went through.', { subject }),
      );
    return answer;
  } catch (error) {
    if (wasLost) toast(messageOf(error));
    throw error;
  } finally {
    hidePending(subject, takingBack);
    release();
  }
}
