import { Archive, GitMerge } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { archive } from '../thread/actions.tsx';
import { Button } from '../ui/Button.tsx';
import { Problem } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { openMerge } from './open.ts';
import { BranchWord } from './parts.tsx';

/** Merges one of the compared threads, and then offers to archive the rest. */
export function KeepBar({ thread, group }: { thread: ThreadSummary; group: ThreadSummary[] }) {
  const { merge, branchStatus } = thread;
  const isMerged = branchStatus?.state === 'merged';
  const rest = group.filter((other) => other !== thread && other.branchStatus?.state !== 'merged');
  async function archiveRest() {
    for (const other of rest) await archive(other);
  }
  return (
    <div className="keep-bar">
      <span className="grow">
        <BranchWord thread={thread} />
      </span>
      {!isMerged && (
        <Button icon={GitMerge} disabled={!!merge && !merge.endedAt} onClick={() => openMerge(thread, true)}>
          {t('Keep this one')}
        </Button>
      )}
      {isMerged && rest.length > 0 && (
        <Button icon={Archive} onClick={() => attempt(archiveRest())}>
          {t('Archive the others')}
        </Button>
      )}
      <Problem text={merge?.state === 'failed' && !isMerged ? merge.problem?.message : undefined} />
    </div>
  );
}
