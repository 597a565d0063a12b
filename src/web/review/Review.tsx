import { ChevronDown, Columns2, ListTree, Maximize2, RotateCw, Space } from 'lucide-react';
import { useState } from 'react';
import type { Turn } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { t } from '../language/text.ts';
import { PullRequestPanel } from '../pull-request/PullRequestPanel.tsx';
import { ShipBar } from '../ship/ShipBar.tsx';
import { checkoutChanges } from '../thread/checkout-changes.ts';
import { type Reviewed, useOpenThread, useThread } from '../thread/context.ts';
import { useIsPaneBeside } from '../thread/sides.ts';
import { IconButton } from '../ui/Button.tsx';
import { formatTime } from '../ui/format.ts';
import { useIsNarrow } from '../ui/hooks.ts';
import { MenuButton, type MenuEntry } from '../ui/Menu.tsx';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { QuotedComments } from './CommentBox.tsx';
import { commentsOf, isOn } from './comments.ts';
import { DiffBody, Totals } from './DiffBody.tsx';
import { FileTree } from './FileTree.tsx';
import { SendComments } from './SendComments.tsx';
import { useDiff } from './useDiff.ts';

const VIEWS = { uncommitted: t('Uncommitted'), branch: t('Whole branch') };
const TURNS_LISTED = 15;
const whitespaceHidden = new Stored('hideWhitespace', false);
const splitChosen = new Stored('split', false);

function labelOf({ items, origin, startedAt }: Turn): string {
  const asked = firstChars(items.find((item) => item.kind === 'user')?.text ?? '', 60) || undefined;
  return (origin === 'agent' ? t('Continued by itself') : asked) || formatTime(startedAt);
}

export function Review({ of: chosen }: { of?: Reviewed }) {
  const { threadId, pane, shown } = useOpenThread();
  const hasWorktree = useThread(({ worktree }) => !!worktree);
  const isRemoved = useThread(({ worktree }) => !!worktree?.removed);
  const of = chosen ?? { view: hasWorktree ? 'branch' : 'uncommitted' };
  const lastTurn = useThread(({ turns }) => `${turns.at(-1)?.id} ${turns.at(-1)?.status}`);
  const stamp = `${lastTurn} ${useStore(checkoutChanges)}`;
  const title = useThread(({ turns }) => {
    if ('view' in of) return VIEWS[of.view];
    const turn = turns.find(({ id }) => id === of.turn);
    return turn ? t('Turn: {label}', { label: labelOf(turn) }) : t('Turn');
  });
  const { diff, error, loading, round, reload, markViewed } = useDiff(threadId, of, stamp);
  const outdated = useStore(commentsOf(threadId)).filter(
    (comment) => diff && !diff.files.some((file) => isOn(comment, file)),
  );
  const isNarrow = useIsNarrow();
  const isSplit = useStore(splitChosen) && !isNarrow;
  const ignoreWhitespace = useStore(whitespaceHidden);
  const [showsTree, setShowsTree] = useState(!isNarrow);
  const isBeside = useIsPaneBeside();
  const [isExpanded, setIsExpanded] = useState(false);
  const [target, setTarget] = useState<{ index: number }>();

  function entries(): MenuEntry[] {
    const entry = (label: string, to: Reviewed, description?: string) => ({
      label,
      description,
      checked: JSON.stringify(to) === JSON.stringify(of),
      run: () => pane.set({ kind: 'review', of: to }),
    });
    const { thread } = shown.getState();
    const turns = (thread?.turns ?? []).filter(({ changes, status }) => changes || status === 'running');
    const leavesOut = thread?.hasEarlierTurns || turns.length > TURNS_LISTED;
    const about = ({ changes, startedAt }: Turn) =>
      changes
        ? t('Turn at {time} · {count, plural, one {# file} other {# files}}', {
            time: formatTime(startedAt),
            count: changes.files,
          })
        : t('Turn at {time} · so far', { time: formatTime(startedAt) });
    return [
      entry(VIEWS.uncommitted, { view: 'uncommitted' }),
      entry(VIEWS.branch, { view: 'branch' }),
      ...turns
        .slice(-TURNS_LISTED)
        .reverse()
        .map((turn) => entry(labelOf(turn), { turn: turn.id }, about(turn))),
      ...(leavesOut ? [t('Earlier turns open from their place in the conversation.')] : []),
    ];
  }

  return (
    <div className={`review ${isExpanded ? 'expanded' : ''}`}>
      <div className="review-bar">
        <MenuButton look="plain" className="review-choice" label={t('Show')} entries={entries}>
          <span className="truncate">{title}</span>
          <ChevronDown />
        </MenuButton>
        <Totals diff={diff} />
        <IconButton
          icon={ListTree}
          label={t('File tree')}
          aria-pressed={showsTree}
          onClick={() => setShowsTree(!showsTree)}
        />
        <IconButton
          icon={Space}
          label={t('Hide whitespace')}
          aria-pressed={ignoreWhitespace}
          onClick={() => whitespaceHidden.set(!ignoreWhitespace)}
        />
        {!isNarrow && (
          <IconButton
            icon={Columns2}
            label={t('Split view')}
            aria-pressed={isSplit}
            onClick={() => splitChosen.set(!isSplit)}
          />
        )}
        {isBeside && (
          <IconButton
            icon={Maximize2}
            label={t('Full width')}
            aria-pressed={isExpanded}
            onClick={() => setIsExpanded(!isExpanded)}
          />
        )}
        <IconButton icon={RotateCw} label={t('Refresh')} aria-busy={loading} onClick={reload} />
      </div>
      {outdated.length > 0 && (
        <section className="outdated-comments" aria-label={t('Comments on other versions')} tabIndex={-1}>
          <p className="muted">{t('Your comments on other versions of these files')}</p>
          <QuotedComments threadId={threadId} comments={outdated} />
        </section>
      )}
      <div className="review-main">
        {showsTree && !!diff?.files.length && (
          <FileTree
            files={diff.files}
            onChoose={(index) => {
              setTarget({ index });
              if (isNarrow) setShowsTree(false);
            }}
          />
        )}
        <DiffBody
          {...{ threadId, diff, error, isSplit, ignoreWhitespace, of, isRemoved, target }}
          onViewed={(file, viewed) => attempt(markViewed(file, viewed))}
          takesComments
        />
      </div>
      <PullRequestPanel />
      <footer>
        <SendComments hidesThread={!isBeside || isExpanded} outdated={outdated} />
        <ShipBar stamp={`${stamp} ${round}`} />
      </footer>
    </div>
  );
}
