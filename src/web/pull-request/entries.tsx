// The ways into pull requests and issues. The rest is loaded on demand.

import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { wordOf } from './standing.ts';

export function IssueButton(place: { cwd: string; machine?: string }) {
  return (
    <Button
      look="quiet"
      className="issue-choice"
      onClick={() => attempt(import('./IssueDialog.tsx').then((dialog) => dialog.startFromIssue(place)))}
    >
      {t('From an issue')}
    </Button>
  );
}

/** For a thread's row in the sidebar. */
export const pullRequestWord = ({ pullRequest }: ThreadSummary) =>
  pullRequest && `#${pullRequest.number} ${wordOf(pullRequest)}`;
