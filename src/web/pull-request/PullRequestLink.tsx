import { GitPullRequest } from 'lucide-react';
import { standingOf } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { Dot } from '../ui/marks.tsx';
import { isPanelOpen, toneOf } from './standing.ts';

export function PullRequestLink({ pullRequest }: { pullRequest: PullRequest }) {
  const { pane } = useOpenThread();
  const name = `Pull request #${pullRequest.number}: ${standingOf(pullRequest)}`;
  function show() {
    isPanelOpen.set(true);
    if (pane.getState()?.kind !== 'review') pane.set({ kind: 'review' });
  }
  return (
    <Button look="quiet" icon={GitPullRequest} aria-label={name} title={name} onClick={show}>
      #{pullRequest.number}
      <Dot tone={toneOf(pullRequest)} />
    </Button>
  );
}
