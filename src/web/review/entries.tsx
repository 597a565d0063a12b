// These are the buttons that open a review. The review itself loads on demand.
import './entries.css';
import { Columns3, FileDiff, TriangleAlert } from 'lucide-react';
import type { ThreadSummary, Turn } from '../../protocol/records.ts';
import { DiffStat } from '../code/Diffs.tsx';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { openComparison } from '../shell/routes.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { useStore } from '../ui/store.ts';

export function ChangesButtons({ thread }: { thread: ThreadSummary }) {
  const { pane } = useOpenThread();
  const isOpen = useStore(pane, (shown) => shown?.kind === 'review');
  const toggle = () => pane.set(isOpen ? undefined : { kind: 'review' });
  const group = thread.worktree?.group;
  useCommands([
    { label: t('Changes'), icon: FileDiff, keys: KEYS.changes, run: toggle },
    !!group && { label: t('Compare agents'), icon: Columns3, run: () => openComparison(group) },
  ]);
  return (
    <>
      {group && <IconButton icon={Columns3} label={t('Compare agents')} onClick={() => openComparison(group)} />}
      <IconButton icon={FileDiff} label={t('Changes')} keys={KEYS.changes} aria-pressed={isOpen} onClick={toggle} />
    </>
  );
}

export function TurnChangesLink({ turn: { id, changes } }: { turn: Turn }) {
  const { pane } = useOpenThread();
  if (!changes) return null;
  const { files, gap } = changes;
  return (
    <span className="turn-changes">
      <Button
        look="quiet"
        className="small"
        icon={gap ? TriangleAlert : FileDiff}
        title={gap?.text}
        onClick={() => pane.set({ kind: 'review', of: { turn: id } })}
      >
        {gap?.kind === 'missed'
          ? t('No snapshot')
          : t(
              '{files, plural, one {# file} other {# files}} changed{gap, select, late {, late snapshot} moved {, HEAD moved} other {}}',
              { files, gap: gap?.kind ?? 'none' },
            )}
        {files > 0 && <DiffStat diffs={[changes]} />}
      </Button>
    </span>
  );
}
