import { GitPullRequest } from 'lucide-react';
import { useEffect } from 'react';
import { verdictOf } from '../../client/review.ts';
import type { Check } from '../../protocol/git.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { humanized } from '../ui/format.ts';
import { useIsPageVisible } from '../ui/hooks.ts';
import { MenuButton, type MenuEntry } from '../ui/Menu.tsx';
import { Dot, type Tone } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';

const TONES: Record<Check['status'], Tone> = { passed: 'good', failed: 'bad', pending: 'waiting', skipped: 'idle' };
const PENDING_POLL_MS = 30_000;
const SETTLED_POLL_MS = 180_000;

const visit = (url: string) => () => void window.open(url, '_blank', 'noopener,noreferrer');

export function PullRequestLink({ thread: { id: threadId, pullRequest } }: { thread: ThreadSummary }) {
  const isWatched = useIsPageVisible() && (pullRequest?.state === 'open' || pullRequest?.state === 'draft');
  const isSettled = !!pullRequest?.checks.length && pullRequest.checks.every(({ status }) => status !== 'pending');
  useEffect(() => {
    if (!isWatched) return;
    // A failed poll is ignored. Opening the menu refreshes again and shows any error.
    const refresh = () => void client.call('refreshPullRequest', { threadId }).catch(() => {});
    const timer = setInterval(refresh, isSettled ? SETTLED_POLL_MS : PENDING_POLL_MS);
    refresh();
    return () => clearInterval(timer);
  }, [threadId, isWatched, isSettled]);
  if (!pullRequest) return null;

  const { number, title, state, url, checks } = pullRequest;
  const verdict = state === 'open' || state === 'draft' ? verdictOf(checks) : undefined;
  const entries = (): MenuEntry[] => [
    { label: title || url, description: `${humanized(state)} pull request`, icon: GitPullRequest, run: visit(url) },
    checks.length ? 'Checks' : 'No checks',
    ...checks.map((check) => ({
      label: check.name,
      description: humanized(check.status),
      danger: check.status === 'failed',
      run: visit(check.url ?? url),
    })),
  ];
  return (
    <MenuButton
      label="Pull request"
      icon={GitPullRequest}
      entries={entries}
      onOpen={() => attempt(client.call('refreshPullRequest', { threadId }))}
    >
      #{number}
      {state !== 'open' && ` ${state}`}
      {verdict && <Dot tone={TONES[verdict]} />}
      {verdict && <span className="sr-only"> checks {verdict}</span>}
    </MenuButton>
  );
}
