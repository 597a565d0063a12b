import { totalsOf } from '../../client/review.ts';
import type { Diff } from '../../protocol/records.ts';
import { NotShown } from '../ui/Boundary.tsx';
import { relativeTo, revealed } from '../ui/format.ts';
import { useModule } from '../ui/hooks.ts';
import { CodeFrame } from './CodeBlock.tsx';

const loadLines = () => import('./DiffLines.tsx');
const CHANGES = { add: 'New', delete: 'Deleted', edit: '' };

export function DiffStat({ diffs }: { diffs: Partial<Pick<Diff, 'added' | 'removed'>>[] }) {
  const { added, removed } = totalsOf(diffs);
  return (
    <span className="diff-stat figure">
      <span className="toned tone-good">+{added}</span> <span className="toned tone-bad">−{removed}</span>
    </span>
  );
}

/** With `untitled`, the caller has already named the one file. */
export function Diffs({ diffs, cwd, untitled }: { diffs: Diff[]; cwd: string; untitled?: boolean }) {
  const { value, error } = useModule(loadLines);
  const linesOf = (diff: Diff) =>
    value ? <value.DiffLines diff={diff} /> : <NotShown what="The diff" error={error} />;
  return diffs.map((diff) =>
    untitled ? (
      <div key={diff.path} className="code-frame">
        {linesOf(diff)}
      </div>
    ) : (
      <CodeFrame
        key={diff.path}
        title={<span className="mono diff-path">{revealed(relativeTo(cwd, diff.path))}</span>}
        actions={
          <>
            {CHANGES[diff.change]}
            <DiffStat diffs={[diff]} />
          </>
        }
      >
        {linesOf(diff)}
      </CodeFrame>
    ),
  );
}
