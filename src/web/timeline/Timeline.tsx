import { useMemo } from 'react';
import { useAgent } from '../agents/agents.ts';
import { useShortPath } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { lastSubmitted } from '../outbox/outbox.ts';
import { usePlacedMessages } from '../outbox/placement.ts';
import { useLoadChosenHit } from '../search/chosen-hit.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { useStore } from '../ui/store.ts';
import { RowList, useRowBuilder } from './RowList.tsx';
import type { Row } from './rows.ts';
import { unreadStart } from './unread.ts';
import { useUnread } from './useUnread.ts';

export function Timeline() {
  const { threadId, follower, place } = useOpenThread();
  const turns = useThread((thread) => thread.turns);
  const hasEarlierTurns = useThread((thread) => thread.hasEarlierTurns);
  const gaps = useThread((thread) => thread.gaps);
  const { leaving } = usePlacedMessages();
  const range = useUnread();
  const start = range && unreadStart({ turns, gaps, hasEarlierTurns }, range);
  const { builder, folds, toggle } = useRowBuilder(place, start?.id);
  const submitted = useStore(lastSubmitted, (message) => (message?.threadId === threadId ? message : undefined));
  useLoadChosenHit();

  const rows = useMemo(() => {
    const all: Row[] = turns.flatMap((turn, at): Row[] => {
      const own = builder.ofTurn(turn, folds);
      if (!gaps?.includes(turn.id)) return own;
      const after = turns[at - 1]?.seq ?? 0;
      return [{ kind: 'gap', key: `gap ${after} ${turn.seq}`, after, before: turn.seq }, ...own];
    });
    if (!leaving || all.some(({ key }) => key === leaving.id)) return all;
    all.push({ kind: 'user', key: leaving.id, message: leaving, note: 'sending' });
    if (turns.at(-1)?.status !== 'running') all.push({ kind: 'working', key: 'starting' });
    return all;
  }, [turns, gaps, leaving, builder, folds]);

  if (!rows.length) return <NoTurns />;
  const loadEarlier = hasEarlierTurns ? () => follower.loadEarlierTurns() : undefined;
  return (
    <RowList
      label={t('Conversation')}
      jumpOn={submitted}
      unread={start && range}
      {...{ rows, toggle, loadEarlier, place }}
    />
  );
}

function NoTurns() {
  const { label } = useAgent(useThread(({ agent }) => agent));
  const cwd = useShortPath()(useThread((thread) => thread.cwd));
  return (
    <div className="empty">
      <h2>{t('Nothing here yet')}</h2>
      <p className="plain-text">{t('Send a message, and {label} starts in {cwd}.', { label, cwd })}</p>
    </div>
  );
}
