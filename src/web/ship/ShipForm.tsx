// The form for a commit, push or pull request. Git hooks can take minutes, so the work continues if it is closed.

import { type ReactNode, useEffect } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { Output } from '../code/Output.tsx';
import { t } from '../language/text.ts';
import { noteCheckoutChange } from '../thread/checkout-changes.ts';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft, writeFormDraft } from '../ui/form-drafts.ts';
import { Store, useStore } from '../ui/store.ts';
import { submitted } from '../ui/submitted.ts';
import { attempt, lastingToast } from '../ui/Toasts.tsx';

export type Step = 'commit' | 'push' | 'pull request' | 'merge' | 'start of Keep it green';

export interface StepProps {
  threadId: string;
  close(): void;
}

interface Props extends StepProps {
  step: Step;
  title: string;
  verb: string;
  disabled?: boolean;
  run(): Promise<unknown>;
  /** Loads the preview again, after the daemon has refused it as out of date. */
  reload(): void;
  children: ReactNode;
}

const MAX_TOAST_CHARS = 300;
const NO_OUTCOME = t('This step started, but the page did not get its result. Check whether it went through.');
const FAILURES: Record<Step, (reason: string) => string> = {
  commit: (reason) => t('The commit failed: {reason}', { reason }),
  push: (reason) => t('The push failed: {reason}', { reason }),
  'pull request': (reason) => t('The pull request failed: {reason}', { reason }),
  merge: (reason) => t('The merge failed: {reason}', { reason }),
  'start of Keep it green': (reason) => t('The start of Keep it green failed: {reason}', { reason }),
};
const running = new Store<Record<string, boolean>>({});
const openForms = new Map<string, Pick<Props, 'close' | 'reload'>>();
const toastEnds = new Map<string, () => void>();

const keyOf = (threadId: string, step: Step) => `outcome.${step}.${threadId}`;

export function useStep(threadId: string, step: Step) {
  const key = keyOf(threadId, step);
  const isWorking = useStore(running, (all) => !!all[key]);
  const [failure] = useFormDraft(key, '');
  return { isWorking, failure: isWorking ? '' : failure };
}

async function perform({ threadId, step, run }: Props): Promise<void> {
  const key = keyOf(threadId, step);
  running.set({ ...running.getState(), [key]: true });
  // This text is replaced when the step ends. If the page is closed first, the user sees it next time.
  writeFormDraft(key, NO_OUTCOME);
  try {
    await withTrust({ threadId }, run);
    clearFormDraft(key);
    openForms.get(key)?.close();
  } catch (error) {
    const [form, reason] = [openForms.get(key), messageOf(error)];
    writeFormDraft(key, reason);
    if (hasCode(error, 'files_changed', 'invalid_input')) form?.reload();
    const end = reason.length > MAX_TOAST_CHARS ? `…${reason.slice(-MAX_TOAST_CHARS)}` : reason;
    if (!form) toastEnds.set(key, lastingToast(FAILURES[step](end)));
  } finally {
    running.set({ ...running.getState(), [key]: false });
    noteCheckoutChange();
  }
}

/** A failure shows the output of `git` or `gh`, and is kept until the user has seen it and closed the dialog. */
export function ShipForm(props: Props) {
  const { threadId, step, close, reload, title, verb, disabled, children } = props;
  const key = keyOf(threadId, step);
  const { isWorking, failure } = useStep(threadId, step);
  useEffect(() => {
    openForms.set(key, { close, reload });
    toastEnds.get(key)?.();
    toastEnds.delete(key);
    return () => void openForms.delete(key);
  }, [key, close, reload]);

  function dismiss() {
    if (failure) clearFormDraft(key);
    close();
  }
  return (
    <Dialog title={title} className="wide-dialog" onClose={dismiss}>
      <form onSubmit={submitted(() => attempt(perform(props)))}>
        {children}
        {failure && (
          <div role="alert" className="code-frame ship-failure">
            <Output text={failure} live={false} />
          </div>
        )}
        <div className="actions">
          <Button onClick={dismiss}>{isWorking ? t('Close') : t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={isWorking || disabled}>
            {isWorking ? t('Working…') : verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
