// A pull request's checks and comments. Strangers write both, so they are shown as plain text and load nothing.

import { type ReactNode, useState } from 'react';
import { placeOfComment } from '../../protocol/pull-request-state.ts';
import type { Check, PullRequestDetails } from '../../protocol/pull-requests.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { formatTime, revealed } from '../ui/format.ts';
import { Status, type Tone } from '../ui/marks.tsx';

export type Send = (what: { checks?: string[]; comments?: string[] }) => void;

interface Props {
  sent: Set<string>;
  send: Send;
}

const WORDS: Record<Check['status'], string> = {
  passed: t('Passed'),
  failed: t('Failed'),
  pending: t('Pending'),
  skipped: t('Skipped'),
};
const TONES: Record<Check['status'], Tone> = { passed: 'good', failed: 'bad', pending: 'running', skipped: 'idle' };
const FIRST_CHECKS = 5;
const COMMENTS_PER_PAGE = 30;

export function ForgeLink({ url, children }: { url?: string; children: ReactNode }) {
  if (!url) return children;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function SendButton({ what, isSent, onClick }: { what: string; isSent: boolean; onClick(): void }) {
  const verb = isSent ? t('Send again') : t('Send to agent');
  return (
    <Button
      className="small"
      aria-label={isSent ? t('Send again: {what}', { what }) : t('Send to agent: {what}', { what })}
      onClick={onClick}
    >
      {verb}
    </Button>
  );
}

export function Checks({ checks, sent, send }: Props & { checks: Check[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = checks.filter(({ status }, at) => showsAll || at < FIRST_CHECKS || status === 'failed');
  if (!checks.length) return <p className="muted">{t('No checks.')}</p>;
  return (
    <ul className="bare-list" aria-label={t('Checks')}>
      {shown.map(({ id, name, status, cancelled, url }) => (
        <li key={id ?? name} className="pull-request-row pull-request-check">
          <Status word={cancelled ? t('Not run') : WORDS[status]} tone={TONES[status]} />
          <span className="truncate grow">
            <ForgeLink url={url}>{revealed(name)}</ForgeLink>
          </span>
          {status === 'failed' && id && (
            <SendButton
              what={t('the log of {name}', { name })}
              isSent={sent.has(id)}
              onClick={() => send({ checks: [id] })}
            />
          )}
        </li>
      ))}
      {shown.length < checks.length && (
        <li>
          <Button look="quiet" className="small" onClick={() => setShowsAll(true)}>
            {t('Show {count, plural, one {# more check} other {# more checks}}', {
              count: checks.length - shown.length,
            })}
          </Button>
        </li>
      )}
    </ul>
  );
}

export function Comments({ comments, sent, send }: Props & Pick<PullRequestDetails, 'comments'>) {
  const [count, setCount] = useState(COMMENTS_PER_PAGE);
  const [showsResolved, setShowsResolved] = useState(false);
  const wanted = comments.filter(({ isResolved }) => showsResolved || !isResolved).reverse();
  if (!comments.length) return null;
  return (
    <>
      <ul className="bare-list" aria-label={t('Comments, newest first')}>
        {wanted.slice(0, count).map((comment) => {
          const { id, author, at, text, url, verdict, isBot, isOutdated, isResolved, mayWake } = comment;
          const marks = [
            verdict && (verdict === 'approved' ? t('Approved') : t('Changes requested')),
            isBot ? t('Bot') : mayWake === false && t('No write access'),
            isOutdated && t('Outdated'),
            isResolved && t('Resolved'),
          ];
          return (
            <li key={id} className="pull-request-comment">
              <div className="pull-request-row">
                <span className="grow">
                  <strong>{revealed(author)}</strong>{' '}
                  <span className="muted">
                    <ForgeLink url={url}>{formatTime(at)}</ForgeLink>
                    {marks.map((mark) => mark && ` · ${mark}`)}
                  </span>
                </span>
                {text.trim() && (
                  <SendButton
                    what={t('the comment by {author}', { author })}
                    isSent={sent.has(id)}
                    onClick={() => send({ comments: [id] })}
                  />
                )}
              </div>
              {comment.path && <div className="mono muted">{revealed(placeOfComment(comment))}</div>}
              {text.trim() && <blockquote>{text.split(/\r?\n/).map(revealed).join('\n')}</blockquote>}
            </li>
          );
        })}
      </ul>
      <div className="pull-request-row">
        {wanted.length > count && (
          <Button look="quiet" className="small" onClick={() => setCount(count + COMMENTS_PER_PAGE)}>
            {t('Show earlier comments ({count})', { count: wanted.length - count })}
          </Button>
        )}
        {wanted.length < comments.length && (
          <Button look="quiet" className="small" onClick={() => setShowsResolved(true)}>
            {t('Show {count, plural, one {# resolved comment} other {# resolved comments}}', {
              count: comments.length - wanted.length,
            })}
          </Button>
        )}
      </div>
    </>
  );
}
