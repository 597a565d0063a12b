import './ship.css';
import { ArrowUp, GitBranch, GitCommitHorizontal, GitPullRequest, TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { isOpen } from '../../protocol/pull-request-state.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { useAsync } from '../ui/hooks.ts';
import { CommitDialog } from './CommitDialog.tsx';
import { PullRequestDialog, PushDialog } from './PushDialogs.tsx';
import { type Step, type StepProps, useStep } from './ShipForm.tsx';

export function ShipBar({ stamp }: { stamp: string }) {
  const cwd = useThread((thread) => thread.cwd);
  const machine = useThread((thread) => thread.machine);
  const title = useThread((thread) => thread.title);
  const hasOpen = useThread(({ pullRequest }) => isOpen(pullRequest));
  // If git is not available here, the bar is hidden, and the diff above it shows the reason.
  const { value: state } = useAsync(() => client.call('getRepository', { cwd, machine }), [cwd, stamp]);
  if (!state) return null;
  const { branch, remote, unpushed, isPushed } = state;
  const lack = !branch ? t('No branch is checked out') : !remote ? t('The repository has no remote') : undefined;
  return (
    <>
      <span className="ship-branch muted" title={branch}>
        <GitBranch />
        <span className="truncate">{branch ?? t('No branch')}</span>
      </span>
      <div className="actions">
        <StepButton step="commit" icon={GitCommitHorizontal} dialog={(props) => <CommitDialog {...props} />}>
          {t('Commit')}
        </StepButton>
        <StepButton
          step="push"
          icon={ArrowUp}
          title={lack}
          disabled={!!lack || (isPushed && !unpushed)}
          dialog={(props) => <PushDialog {...props} {...{ cwd, machine }} />}
        >
          {!remote
            ? t('Push')
            : unpushed
              ? t('Push {unpushed} to {remote}', { unpushed, remote })
              : t('Push to {remote}', { remote })}
        </StepButton>
        {!hasOpen && (
          <StepButton
            step="pull request" // not translated: it is an id
            icon={GitPullRequest}
            title={lack}
            disabled={!!lack}
            dialog={(props) => <PullRequestDialog {...props} {...{ cwd, machine, title }} />}
          >
            {t('Pull request')}
          </StepButton>
        )}
      </div>
    </>
  );
}

type StepButtonProps = Omit<ComponentProps<typeof Button>, 'step'> & {
  step: Step;
  dialog(props: StepProps): ReactNode;
};

/** Opens a step's dialog. The button shows a warning icon while the step has a failure that was not dismissed. */
function StepButton({ step, dialog, ...button }: StepButtonProps) {
  const { threadId } = useOpenThread();
  const { isWorking, failure } = useStep(threadId, step);
  const mark = failure && { icon: TriangleAlert, className: 'ship-failed', title: failure, disabled: false };
  return (
    <Button
      {...button}
      {...mark}
      aria-busy={isWorking}
      onClick={() => showDialog((close) => dialog({ threadId, close: () => close() }))}
    />
  );
}
