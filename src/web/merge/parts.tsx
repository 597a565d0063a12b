import './merge.css';
import { Link } from 'wouter';
import { describeBranch, describeMerge, isAgentDone } from '../../client/merge.ts';
import type { BranchDetails, BranchStatus } from '../../protocol/merge.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t, tx } from '../language/text.ts';
import { threadPath } from '../shell/routes.ts';
import { revealed } from '../ui/format.ts';
import { Status, type Tone } from '../ui/marks.tsx';

const TONES: Record<BranchStatus['state'], Tone> = {
  unchanged: 'idle',
  ahead: 'idle',
  merged: 'good',
  conflict: 'bad',
};
const MAX_NAMED = 8;

/** The merge while it is under way, and otherwise how the branch stands. */
export function BranchWord({ thread }: { thread: ThreadSummary }) {
  const { merge, branchStatus } = thread;
  if (merge && !merge.endedAt)
    return <Status tone="running" word={revealed(describeMerge(merge, isAgentDone(thread)))} />;
  return branchStatus && <Status tone={TONES[branchStatus.state]} word={revealed(describeBranch(branchStatus))} />;
}

export function FileNames({ files, count = files.length }: { files: string[]; count?: number }) {
  const names = revealed(files.slice(0, MAX_NAMED).join(', '));
  return (
    <span className="mono" title={revealed(files.join(', '))}>
      {count > MAX_NAMED ? t('{names} and {count} more', { names, count: count - MAX_NAMED }) : names}
    </span>
  );
}

export function Conflicts({ details, withBase = true }: { details: BranchDetails; withBase?: boolean }) {
  const { base, conflicts, others } = details;
  return (
    <>
      {withBase && conflicts.length > 0 && (
        <p>
          {tx('Would conflict with {other} in {files}', {
            other: revealed(base),
            files: <FileNames files={conflicts} />,
          })}
        </p>
      )}
      {others.map(({ threadId, title, conflicts: files }) => (
        <p key={threadId}>
          {tx('Would conflict with {other} in {files}', {
            other: <Link href={threadPath(threadId)}>{title}</Link>,
            files: <FileNames files={files} />,
          })}
        </p>
      ))}
    </>
  );
}
