// The pull request in the Changes pane. The daemon follows it, so this only shows what is stored.
import './pull-request.css';
import { ChevronDown, ChevronRight, GitMerge, RotateCw, ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { isOpen } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { humanized, revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem, Status } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { KeepGreenDialog, MergeDialog } from './dialogs.tsx';
import { Checks, Comments, ForgeLink, type Send } from './Feedback.tsx';
import { isPanelOpen, toneOf, wordOf } from './standing.ts';

const REVIEWS = { approved: t('Approved'), changes_requested: t('Changes requested'), required: t('Needs a review') };

export function PullRequestPanel() {
  const pullRequest = useThread((thread) => thread.pullRequest);
  const isShown = useStore(isPanelOpen);
  if (!pullRequest) return null;
  return (
    <section className="pull-request" aria-label={t('Pull request')}>
      <button
        type="button"
        className="pull-request-heading"
        aria-expanded={isShown}
        onClick={() => isPanelOpen.set(!isShown)}
      >
        {isShown ? <ChevronDown /> : <ChevronRight />}
        <span className="truncate grow">
          #{pullRequest.number} {revealed(pullRequest.title)}
        </span>
        <Status word={humanized(wordOf(pullRequest))} tone={toneOf(pullRequest)} />
      </button>
      {isShown && <Details pullRequest={pullRequest} />}
    </section>
  );
}

function Details({ pullRequest }: { pullRequest: PullRequest }) {
  const { threadId } = useOpenThread();
  const cwd = useThread((thread) => thread.cwd);
  const machine = useThread((thread) => thread.machine);
  const task = useThread(({ tasks }) =>
    tasks.find(({ trigger, status }) => trigger?.on === 'pull_request' && status === 'running'),
  );
  const [round, setRound] = useState(0);
  const reload = () => setRound((count) => count + 1);
  const version = JSON.stringify([pullRequest, task?.progress, round]);
  const { value: details, error } = useAsync(() => client.call('getPullRequest', { threadId }), [threadId, version]);
  const { url, state, checks, base, hasConflicts, review, comments, problem } = pullRequest;
  const send: Send = (what) => {
    const sent = client.call('sendPullRequestFeedback', { threadId, ...what });
    attempt(sent.then(() => toast(t('Sent to the agent.'))).finally(reload));
  };
  const feedback = { sent: new Set(details?.sent), send };
  const facts = [
    state === 'draft' && t('Draft'),
    base && t('Into {base}', { base }),
    hasConflicts && isOpen(pullRequest) && t('Has conflicts'),
    review && REVIEWS[review],
    !!comments && t('{comments, plural, one {# comment} other {# comments}}', { comments }),
  ];
  const ship = { threadId, cwd, machine, pullRequest };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="pull-request-details" tabIndex={0}>
      <div className="pull-request-row">
        <span className="soft grow">
          {revealed(facts.filter(Boolean).join(' · '))}{' '}
          <ForgeLink url={url}>{t('Open on {host}', { host: URL.canParse(url) ? new URL(url).host : '' })}</ForgeLink>
        </span>
        <IconButton
          icon={RotateCw}
          label={t('Look up the pull request')}
          onClick={() => attempt(client.call('refreshPullRequest', { threadId }).then(reload))}
        />
      </div>
      <Problem text={error ?? (problem && t('This is not up to date. {problem}', { problem }))} />
      {isOpen(pullRequest) && (
        <div className="pull-request-row">
          {task ? (
            <Button icon={ShieldCheck} onClick={() => attempt(client.call('stopTask', { threadId, taskId: task.id }))}>
              {t('Stop keeping it green')}
            </Button>
          ) : (
            <Button
              icon={ShieldCheck}
              onClick={() => showDialog((close) => <KeepGreenDialog {...ship} close={() => close()} />)}
            >
              {t('Keep it green…')}
            </Button>
          )}
          <Button
            icon={GitMerge}
            disabled={state === 'draft' || !pullRequest.headCommit}
            onClick={() => showDialog((close) => <MergeDialog {...ship} close={() => close()} />)}
          >
            {t('Merge #{number}…', { number: pullRequest.number })}
          </Button>
        </div>
      )}
      {task && (
        <p className="soft" role="status">
          {task.detail} {task.progress && <strong>{revealed(task.progress)}</strong>}
        </p>
      )}
      <Checks checks={checks} {...feedback} />
      {details && <Comments comments={details.comments} {...feedback} />}
    </div>
  );
}
