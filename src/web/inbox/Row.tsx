import { Check, Ellipsis, Pin, Reply, Undo2 } from 'lucide-react';
import { memo } from 'react';
import { Link } from 'wouter';
import { gistOf, placementOf, type Reason } from '../../protocol/inbox.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { agentList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { outbox } from '../outbox/outbox.ts';
import { threadPath } from '../shell/routes.ts';
import { threadActions, updateThread } from '../thread/actions.tsx';
import { Boundary } from '../ui/Boundary.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { useMinutes } from '../ui/clock.tsx';
import { formatAge, placeName, titleOf } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Sentence, Status, type Tone } from '../ui/marks.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { useStore } from '../ui/store.ts';
import { Approval } from './Approval.tsx';
import { Facts } from './Facts.tsx';
import { act, offers } from './offers.ts';
import { REASON_WORDS } from './words.ts';

const Details = onDemand(async () => (await import('./Details.tsx')).Details, t('The reply'));

interface Props {
  thread: ThreadSummary;
  isSelected: boolean;
  isOpen: boolean;
  select(id: string): void;
  open(id?: string): void;
}

function useWord(thread: ThreadSummary): [string, Tone] | undefined {
  const unsent = useStore(outbox, (all) => all.find(({ threadId }) => threadId === thread.id));
  if (unsent?.refusal) return [t('Not sent'), 'bad'];
  if (thread.unreachable) return [t('Unreachable'), 'idle'];
  if (unsent) return [t('Sending'), 'idle'];
  const kind = thread.status === 'running' ? thread.activity?.kind : undefined;
  if (kind === 'retrying' || kind === 'rate_limited') return [t('Retrying'), 'waiting'];
  if (kind === 'silent') return [t('Silent'), 'waiting'];
  return REASON_WORDS[placementOf(thread).reason];
}

export const Row = memo(function Row({ thread, isSelected, isOpen, select, open }: Props) {
  const { id, title, approval, unreachable } = thread;
  const [word, tone = 'idle'] = useWord(thread) ?? [];
  const showsApproval = !!approval && !isOpen && !unreachable;
  const toggle = () => open(isOpen ? undefined : id);
  const entries = () => [
    { label: thread.status === 'waiting' ? t('Show the request') : t('Reply'), icon: Reply, run: () => open(id) },
    ...(offers('dismiss', thread)
      ? [{ label: t('Mark as done'), icon: Check, run: () => act('dismiss', [thread]) }]
      : []),
    ...(thread.dismissed
      ? [{ label: t('Mark as not done'), icon: Undo2, run: () => updateThread(id, { dismissed: false }) }]
      : []),
    ...threadActions(thread),
  ];
  return (
    <li
      className={`inbox-row ${thread.unread ? 'unread' : ''} ${isOpen ? 'open' : ''} ${showsApproval ? 'asks' : ''}`}
      data-row={id}
      data-asks={`${approval?.id} ${placementOf(thread).reason}`}
    >
      <label className="inbox-select">
        <input
          type="checkbox"
          aria-label={t('Select {title}', { title })}
          checked={isSelected}
          onChange={() => select(id)}
        />
      </label>
      <div className="inbox-title">
        <Link className="truncate" href={threadPath(id)}>
          {titleOf({ title })}
        </Link>
        {thread.unread && <span className="sr-only">{t('Unread')}</span>}
        {thread.pinned && <Pin role="img" aria-label={t('Pinned')} />}
        <Origin thread={thread} />
      </div>
      <Facts thread={thread} said={word} />
      {showsApproval ? (
        <Approval thread={thread} />
      ) : (
        <p className="inbox-gist">
          {word && <Status word={word} tone={tone} />} {!isOpen && <Gist thread={thread} />}
        </p>
      )}
      <div className="inbox-actions" data-settles>
        {showsApproval ? (
          // The key drops the focus when another request takes this one's place.
          <div key={approval.id} className="inbox-decision">
            <Button className="small" onClick={() => act('deny', [thread])}>
              {t('Deny')}
            </Button>
            <Button look="primary" className="small" onClick={() => act('allowShown', [thread])}>
              {t('Allow once')}
            </Button>
          </div>
        ) : (
          <NextStep thread={thread} isOpen={isOpen} toggle={toggle} />
        )}
        <MenuButton
          className="small inbox-menu"
          icon={Ellipsis}
          label={t('Actions for {title}', { title })}
          entries={entries}
        />
      </div>
      {isOpen && (
        <div className="inbox-details" data-settles>
          <Boundary what={t('The reply')}>
            <Details threadId={id} close={open} />
          </Boundary>
        </div>
      )}
    </li>
  );
});

/** With these reasons the gist is the daemon's sentence. Other gists may be commands, whose backticks must stay. */
const SAID_BY_DAEMON: Reason[] = ['paused', 'setup_failed', 'check_failed', 'check_paused', 'merge_failed', 'conflict'];

function Gist({ thread }: { thread: ThreadSummary }) {
  const text = gistOf(thread) ?? thread.worktree?.branch ?? '';
  return SAID_BY_DAEMON.includes(placementOf(thread).reason) ? <Sentence text={text} hasLinks={false} /> : text;
}

/** The agent is named only where it tells threads apart. */
function Origin({ thread }: { thread: ThreadSummary }) {
  const { label } = useAgent(thread.agent);
  const isUsualAgent = useStore(agentList, (list) => !list || list.defaultAgent === thread.agent);
  const parts = [
    placeName(thread),
    (!isUsualAgent || thread.worktree?.group) && label,
    thread.parentId && t('Delegated'),
    formatAge(thread.updatedAt, useMinutes()),
  ];
  return <span className="muted truncate">{parts.filter(Boolean).join(' · ')}</span>;
}

const OPENERS: Partial<Record<Reason, string>> = { request: t('Answer…'), held: t('Resume…'), paused: t('Go on…') };

function NextStep({ thread, isOpen, toggle }: { thread: ThreadSummary; isOpen: boolean; toggle(): void }) {
  const { reason, group } = placementOf(thread);
  const isMergeNext = offers('merge', thread) && ['unmerged', 'conflict', 'merge_failed'].includes(reason);
  return (
    <>
      {offers('dismiss', thread) && (
        <IconButton
          className="small optional"
          icon={Check}
          label={t('Mark as done')}
          onClick={() => act('dismiss', [thread])}
        />
      )}
      {isMergeNext && !isOpen ? (
        <Button className="small" onClick={() => act('merge', [thread])}>
          {t('Merge…')}
        </Button>
      ) : (
        <Button
          className={`small ${group === 'needs_you' || isOpen ? '' : 'optional'}`}
          aria-expanded={isOpen}
          onClick={toggle}
        >
          {isOpen ? t('Close') : (OPENERS[reason] ?? t('Reply'))}
        </Button>
      )}
    </>
  );
}
