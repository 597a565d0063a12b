import { isUp } from '../../protocol/is-serving.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { branchWord } from '../merge/open.ts';
import { pullRequestWord } from '../pull-request/entries.tsx';
import { formatCost, formatNumber } from '../ui/format.ts';

const MAX_PORTS = 2;

export function Facts({ thread, said }: { thread: ThreadSummary; said?: string }) {
  const { changes, worktree, check, ports, devServer, costUsd } = thread;
  const branch = worktree && branchWord(thread);
  const checkWord =
    check &&
    {
      passed: t('Check passed'),
      gave_up: t('Check failed'),
      paused: t('Check paused'),
      stopped: t('Check stopped'),
      checking: t('Checking'),
      working: t('Check: round {round, number}', { round: check.round }),
    }[check.state];
  const served = ports?.slice(0, MAX_PORTS) ?? (devServer && isUp(devServer) ? [devServer] : []);
  return (
    <p className="inbox-facts figure">
      {changes && (
        <span title={t('{count, plural, one {# file} other {# files}} changed', { count: changes.files })}>
          +{formatNumber(changes.added)} −{formatNumber(changes.removed)}
        </span>
      )}
      {branch && branch !== said && <span title={worktree.branch}>{branch}</span>}
      {checkWord && checkWord !== said && <span>{checkWord}</span>}
      {thread.pullRequest && <span title={thread.pullRequest.title}>{pullRequestWord(thread)}</span>}
      {served.map(({ port }) => (
        <span key={port} className="toned tone-good" title={t('Dev server')}>
          :{port}
        </span>
      ))}
      {!served.length && devServer?.status === 'exited' && <span>{t('Server exited')}</span>}
      {!!costUsd && <span>{formatCost(costUsd)}</span>}
    </p>
  );
}
