import { totalsOf } from '../../client/review.ts';
import type { Diff } from '../../protocol/records.ts';
import { firstChangedLine, inFolder, OpenFileButton } from '../files/entries.tsx';
import { t } from '../language/text.ts';
import { relativeTo, revealed } from '../ui/format.ts';
import { useModule } from '../ui/hooks.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { WhenNear } from '../ui/WhenNear.tsx';
import { CodeFrame } from './CodeBlock.tsx';

const loadDiffLines = async () => (await import('./DiffLines.tsx')).DiffLines;
const DiffLines = onDemand(loadDiffLines, t('The diff'));
const FILES_ALWAYS_DRAWN = 10;
const CHANGES = { add: t('New'), delete: t('Deleted'), edit: '' };

export function DiffStat({ diffs }: { diffs: Partial<Pick<Diff, 'added' | 'removed'>>[] }) {
  const { added, removed } = totalsOf(diffs);
  return (
    <span className="diff-stat figure">
      <span className="toned tone-good">+{added}</span> <span className="toned tone-bad">−{removed}</span>
    </span>
  );
}

/** Shows a diff for each file. Set `untitled` if there is one file and the caller already shows its name. */
export function Diffs({ diffs, cwd, untitled }: { diffs: Diff[]; cwd: string; untitled?: boolean }) {
  const isLoading = !useModule(loadDiffLines).value;
  return diffs.map((diff, index) => {
    const { path, patch, change } = diff;
    const lines = <DiffLines {...{ path, patch }} />;
    if (untitled) {
      return (
        <div key={path} className="code-frame">
          {lines}
        </div>
      );
    }
    const title = <span className="mono diff-path">{revealed(relativeTo(cwd, path))}</span>;
    const actions = (
      <>
        {CHANGES[change]}
        <DiffStat diffs={[diff]} />
        {change !== 'delete' && (
          <OpenFileButton path={inFolder(cwd, path.replace(/^.* → /, ''))} line={firstChangedLine(patch)} />
        )}
      </>
    );
    const frame = (
      <CodeFrame key={path} {...{ title, actions }}>
        {lines}
      </CodeFrame>
    );
    if (index < FILES_ALWAYS_DRAWN) return frame;
    return (
      <WhenNear key={path} height="100px" isLoading={isLoading} text={`${path}\n${patch}`}>
        {frame}
      </WhenNear>
    );
  });
}
