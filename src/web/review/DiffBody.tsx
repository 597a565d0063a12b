import './review.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { TriangleAlert } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { ChangedFile, Conflict, FileList } from '../../protocol/git.ts';
import { DiffStat } from '../code/Diffs.tsx';
import { t } from '../language/text.ts';
import { revealed } from '../ui/format.ts';
import { Sentence } from '../ui/marks.tsx';
import { toggled } from '../ui/store.ts';
import { FileCard, type Viewing } from './FileCard.tsx';

interface Props extends Viewing {
  diff?: FileList & { key: string };
  error?: string;
  target?: { index: number };
  onViewed?(file: ChangedFile, viewed: boolean): void;
}

const MAX_NAMED_FILES = 5;

function totalsOf({ files: { length: count }, base: whole }: FileList, viewed?: number): string {
  const base = whole?.replace(/^([0-9a-f]{8})[0-9a-f]{32,}$/, '$1');
  const files = base
    ? t('{count, plural, one {# file} other {# files}} since {base}', { count, base })
    : t('{count, plural, one {# file} other {# files}}', { count });
  return viewed ? t('{files}, {viewed} viewed', { files, viewed }) : files;
}

function naming(paths: string[], sentence: (files: string) => string): string | undefined {
  const [names, count] = [revealed(paths.slice(0, MAX_NAMED_FILES).join(', ')), paths.length - MAX_NAMED_FILES];
  return paths.length ? sentence(count > 0 ? t('{names} and {count} more', { names, count }) : names) : undefined;
}

export function Totals({ diff }: { diff?: FileList }) {
  const viewed = diff?.files.filter((file) => file.viewed).length;
  const isCounted = diff?.files.some(({ added }) => added !== undefined);
  return (
    <span className="grow truncate muted totals">
      {diff && isCounted && <DiffStat diffs={diff.files} />}
      {diff && totalsOf(diff, viewed)}
    </span>
  );
}

export function DiffBody({ diff, error, ...rest }: Props) {
  if (!diff)
    return (
      <div className="empty" role="status">
        {error && (
          <p>
            <Sentence text={error} />
          </p>
        )}
      </div>
    );
  const { gap, skipped, files, conflicts = [] } = diff;
  const pathsOf = (kind: Conflict['kind']) => conflicts.flatMap((each) => (each.kind === kind ? each.path : []));
  const warnings = [
    gap?.text,
    naming(pathsOf('unmerged'), (files) => t('In conflict, until you resolve and stage them: {files}', { files })),
    naming(pathsOf('markers'), (files) => t('Conflict markers are left in: {files}', { files })),
    naming(skipped, (files) => t('Too large or unreadable, and left out: {files}', { files })),
  ].filter(Boolean);
  return (
    <div className="diff-body">
      {warnings.length > 0 && (
        <div className="callout tone-waiting">
          <TriangleAlert />
          <p>{warnings.join('\n')}</p>
        </div>
      )}
      {files.length > 0 && <Files key={diff.key} {...{ files, conflicts }} {...rest} />}
      {!files.length && !warnings.length && <div className="empty">{t('No changes.')}</div>}
    </div>
  );
}

/** Only the files near the screen are drawn, and only those fetch their lines. */
function Files({
  files,
  conflicts,
  target,
  onViewed,
  ...viewing
}: Omit<Props, 'diff'> & Pick<FileList, 'files' | 'conflicts'>) {
  const scroller = useRef<HTMLElement>(null);
  /** The files that the user folded, and the viewed ones that they opened again. */
  const [flipped, setFlipped] = useState<ReadonlySet<string>>(new Set());
  const virtual = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 180,
    overscan: 2,
    paddingEnd: 12,
    gap: 12,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each choice is a new object
  useEffect(() => {
    if (target) virtual.scrollToIndex(target.index, { align: 'start' });
  }, [target]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className="file-list" aria-label={t('Changed files')} tabIndex={0} data-scrolls>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const file = files[index] as ChangedFile;
          const flipKey = `${!!file.viewed} ${file.path}`;
          return (
            <div key={index} ref={virtual.measureElement} data-index={index} style={{ top: start }}>
              <FileCard
                key={`${file.path} ${file.before?.id} ${file.after?.id}`}
                {...viewing}
                file={file}
                conflict={conflicts?.find(({ path }) => path === file.path)?.kind}
                isFolded={flipped.has(flipKey) !== !!file.viewed}
                onFold={() => setFlipped(toggled(flipped, flipKey))}
                onViewed={(viewed) => {
                  setFlipped(new Set([...flipped].filter((key) => key !== `${viewed} ${file.path}`)));
                  onViewed?.(file, viewed);
                }}
              />
            </div>
          );
        })}
      </div>
    </section>
  );
}
