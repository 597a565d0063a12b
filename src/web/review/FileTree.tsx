import { useVirtualizer } from '@tanstack/react-virtual';
import { Check, ChevronRight } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import type { ChangedFile } from '../../protocol/git.ts';
import { t } from '../language/text.ts';
import { revealed } from '../ui/format.ts';
import { isTouchScreen } from '../ui/hooks.ts';
import { toggled } from '../ui/store.ts';
import { CHANGES } from './FileCard.tsx';

type Row = { name: string; path: string; depth: number; index?: number };

/** Builds the tree's rows from sorted `files`. A folder that contains only one folder shares a row with it. */
function rowsOf(files: ChangedFile[], closed: ReadonlySet<string>): Row[] {
  const rows: Row[] = [];
  const pathAt = (index: number) => files[index]?.path ?? '';
  function add(start: number, end: number, prefix: string, depth: number) {
    for (let at = start; at < end; ) {
      const path = pathAt(at);
      const folderFrom = (from: number) => path.slice(0, path.indexOf('/', from) + 1);
      let folder = folderFrom(prefix.length);
      let last = at;
      while (folder && last + 1 < end && pathAt(last + 1).startsWith(folder)) last++;
      while (folder && folderFrom(folder.length) && pathAt(last).startsWith(folderFrom(folder.length)))
        folder = folderFrom(folder.length);
      if (folder) rows.push({ name: folder.slice(prefix.length, -1), path: folder, depth });
      else rows.push({ name: path.slice(prefix.length), path, depth, index: at });
      if (folder && !closed.has(folder)) add(at, last + 1, folder, depth + 1);
      at = last + 1;
    }
  }
  add(0, files.length, '', 0);
  return rows;
}

export function FileTree({ files, onChoose }: { files: ChangedFile[]; onChoose(index: number): void }) {
  const scroller = useRef<HTMLElement>(null);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => rowsOf(files, closed), [files, closed]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => (isTouchScreen() ? 44 : 28),
    overscan: 5,
  });
  return (
    <nav ref={scroller} className="file-tree" aria-label={t('Files')}>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index: at, start, size }) => {
          const { name, path, depth, index } = rows[at] as Row;
          const change = index === undefined ? undefined : files[index]?.change;
          return (
            <button
              key={at}
              type="button"
              title={revealed(path)}
              style={{ top: start, height: size, paddingLeft: 6 + 12 * depth }}
              aria-expanded={change ? undefined : !closed.has(path)}
              onClick={() => (index === undefined ? setClosed(toggled(closed, path)) : onChoose(index))}
            >
              {change ? (
                <b aria-hidden className={`toned tone-${CHANGES[change].tone}`}>
                  {CHANGES[change].letter}
                </b>
              ) : (
                <ChevronRight className="chevron" />
              )}
              <span className="truncate">{revealed(name)}</span>
              {files[index ?? -1]?.viewed && <Check role="img" aria-label={t('Viewed')} />}
            </button>
          );
        })}
      </div>
    </nav>
  );
}
