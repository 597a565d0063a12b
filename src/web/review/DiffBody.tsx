import './review.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { TriangleAlert } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import type { ChangedFile, FileList } from '../../protocol/git.ts';
import { DiffStat } from '../code/Diffs.tsx';
import { plural, revealed } from '../ui/format.ts';
import { Sentence } from '../ui/marks.tsx';
import { toggled } from '../ui/store.ts';
import { FileCard, type Viewing } from './FileCard.tsx';

interface Props extends Viewing {
  diff?: FileList & { key: string };
  error?: string;
  target?: { index: number };
}

const MAX_SKIPPED_NAMED = 5;

export function Totals({ diff }: { diff?: FileList }) {
  const isCounted = diff?.files.some(({ added }) => added !== undefined);
  return (
    <span className="grow truncate muted totals">
      {diff && isCounted && <DiffStat diffs={diff.files} />}
      {diff && plural(diff.files.length, 'file')}
      {diff?.base && ` since ${/^[0-9a-f]{40,}$/.test(diff.base) ? diff.base.slice(0, 8) : diff.base}`}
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
  const { gap, skipped, files } = diff;
  const more = skipped.length > MAX_SKIPPED_NAMED ? ` and ${skipped.length - MAX_SKIPPED_NAMED} more` : '';
  const leftOut = `Too large or unreadable, and left out: ${revealed(skipped.slice(0, MAX_SKIPPED_NAMED).join(', '))}${more}`;
  const warnings = [gap?.text, skipped.length > 0 && leftOut].filter(Boolean);
  return (
    <div className="diff-body">
      {warnings.length > 0 && (
        <div className="callout tone-waiting">
          <TriangleAlert />
          <p>{warnings.join('\n')}</p>
        </div>
      )}
      {files.length > 0 && <Files key={diff.key} files={files} {...rest} />}
      {!files.length && !warnings.length && <div className="empty">No changes.</div>}
    </div>
  );
}

/** Only the files near the screen are drawn, and only those fetch their lines. */
function Files({ files, target, ...viewing }: Omit<Props, 'diff'> & { files: ChangedFile[] }) {
  const scroller = useRef<HTMLElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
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
    <section ref={scroller} className="file-list" aria-label="Changed files" tabIndex={0} data-scrolls>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start }) => {
          const file = files[index] as ChangedFile;
          return (
            <div key={index} ref={virtual.measureElement} data-index={index} style={{ top: start }}>
              <FileCard
                key={`${file.path} ${file.before?.id} ${file.after?.id}`}
                {...viewing}
                file={file}
                isFolded={folded.has(file.path)}
                onFold={() => setFolded(toggled(folded, file.path))}
              />
            </div>
          );
        })}
      </div>
    </section>
  );
}
