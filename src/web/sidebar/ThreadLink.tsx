import './thread-link.css';
import { Ellipsis } from 'lucide-react';
import { type MouseEvent, memo } from 'react';
import { Link } from 'wouter';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { agentList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { branchWord } from '../merge/open.ts';
import { pullRequestWord } from '../pull-request/entries.tsx';
import { openThread, threadPath } from '../shell/routes.ts';
import { threadActions } from '../thread/actions.tsx';
import { StatusWord, statusOf } from '../thread/status.tsx';
import { useMinutes } from '../ui/clock.tsx';
import { formatAge, placeName, titleOf } from '../ui/format.ts';
import { MenuButton } from '../ui/Menu.tsx';
import { Dot } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';

interface Props {
  thread: ThreadSummary;
  namesProject: boolean;
  isOpen: boolean;
}

export const ThreadLink = memo(function ThreadLink({ thread, namesProject, isOpen }: Props) {
  const now = useMinutes();
  const { scripted, label } = useAgent(thread.agent);
  const isUsualAgent = useStore(agentList, (list) => !list || list.defaultAgent === thread.agent);
  const [status] = statusOf(thread);
  const details = [
    thread.ports
      ?.slice(0, 2)
      .map(({ port }) => `:${port}`)
      .join(' '),
    pullRequestWord(thread),
    namesProject && placeName(thread),
    scripted ? t('Scripted') : (!isUsualAgent || thread.worktree?.group) && label,
    thread.parentId ? t('Delegated') : thread.worktree && branchWord(thread),
    formatAge(thread.updatedAt, now),
  ];
  const openMenu = (event: MouseEvent) => {
    event.preventDefault();
    event.currentTarget.parentElement?.querySelector('button')?.click();
  };
  return (
    <>
      <Link
        href={threadPath(thread.id)}
        aria-current={isOpen ? 'page' : undefined}
        className={thread.unread ? 'unread' : undefined}
        onClick={(event) => {
          event.preventDefault();
          openThread(thread.id);
        }}
        onContextMenu={openMenu}
      >
        <span className="thread-title">
          <span className="truncate">{titleOf(thread)}</span>
          {thread.unread && (
            <>
              <Dot tone="agent" />
              <span className="sr-only">{t('Unread')}</span>
            </>
          )}
        </span>
        <span className="thread-details">
          <StatusWord thread={thread} />
          <span className="truncate">· {details.filter((each) => each && each !== status).join(' · ')}</span>
        </span>
      </Link>
      <MenuButton
        className="small on-hover"
        icon={Ellipsis}
        label={t('Actions for {title}', { title: thread.title })}
        entries={() => threadActions(thread)}
      />
    </>
  );
});
