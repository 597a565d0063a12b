// Shows side by side the branches of several threads that were given the same prompt.

import { Ellipsis } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { threadList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { KeepBar } from '../merge/KeepBar.tsx';
import { outbox } from '../outbox/outbox.ts';
import { PendingMessages } from '../outbox/PendingMessages.tsx';
import { openThread } from '../shell/routes.ts';
import { TopBar } from '../shell/TopBar.tsx';
import { threadActions } from '../thread/actions.tsx';
import { StatusWord } from '../thread/status.tsx';
import { Button } from '../ui/Button.tsx';
import { MenuButton } from '../ui/Menu.tsx';
import { useStore } from '../ui/store.ts';
import { DiffBody, Totals } from './DiffBody.tsx';
import { useDiff } from './useDiff.ts';

export function Compare({ group }: { group: string }) {
  const all = useStore(threadList, ({ threads }) => threads);
  const threads = all?.filter(({ worktree }) => worktree?.group === group).sort((a, b) => a.createdAt - b.createdAt);
  const refused = useStore(outbox).filter(({ newThread, refusal }) => refusal && newThread?.group === group);
  return (
    <div className="page">
      <TopBar>
        <div className="thread-heading">
          <h1 className="truncate">{threads?.[0]?.title}</h1>
        </div>
      </TopBar>
      <div className="compare">
        {threads?.map((thread) => (
          <Column key={thread.id} thread={thread} group={threads} />
        ))}
        {threads?.length === 0 && <div className="empty">{t('These threads were deleted or archived.')}</div>}
      </div>
      <div className="tray">
        <PendingMessages messages={refused} />
      </div>
    </div>
  );
}

function Column({ thread, group }: { thread: ThreadSummary; group: ThreadSummary[] }) {
  const { id: threadId, status, updatedAt } = thread;
  const { label } = useAgent(thread.agent);
  const { diff, error } = useDiff(threadId, { view: 'branch' }, `${status} ${updatedAt}`, true);
  return (
    <section aria-label={t('{label} on {branch}', { label, branch: thread.worktree?.branch })}>
      <div className="review-bar">
        <h2>{label}</h2>
        <StatusWord thread={thread} />
        <Totals diff={diff && { ...diff, base: undefined }} />
        <Button onClick={() => openThread(threadId)}>{t('Open')}</Button>
        <MenuButton icon={Ellipsis} label={t('Thread actions')} entries={() => threadActions(thread)} />
      </div>
      <KeepBar thread={thread} group={group} />
      <DiffBody {...{ threadId, diff, error }} isSplit={false} />
    </section>
  );
}
