import { GitPullRequest } from 'lucide-react';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { Dot } from '../ui/marks.tsx';
import { isPanelOpen, toneOf, wordOf } from './standing.ts';

export function PullRequestLink({ pullRequest }: { pullRequest: PullRequest }) {
  const { pane } = useOpenThread();
  const name = t('Pull request #{number}: {standing}', { number: pullRequest.number, standing: wordOf(pullRequest) });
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
