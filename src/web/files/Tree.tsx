// The checkout's folders. Each is read when it is opened, so the size of the checkout does not matter.

import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronRight, File } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { FolderEntry, FolderListing } from '../../protocol/files.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { revealed } from '../ui/format.ts';
import { isTouchScreen } from '../ui/hooks.ts';
import { toggled } from '../ui/store.ts';
import { usePolling } from './usePolling.ts';

const REFRESH_MS = 5000;

/** A string is the reason why the folder cannot be listed. */
type Listings = Record<string, FolderListing | string>;
type Row = { name: string; path: string; depth: number; kind: FolderEntry['kind'] | 'note' };

/** A folder's key is its path with a slash before and after it. */
function rowsOf(listings: Listings, opened: ReadonlySet<string>, folder = '/', depth = 0): Row[] {
  const listing = listings[folder];
  const note = (name: string): Row[] => [{ name, path: `${folder}/`, depth, kind: 'note' }];
  if (typeof listing !== 'object') return note(listing ?? t('Loading…'));
  if (!listing.entries.length) return note(t('Empty'));
  const rows = listing.entries.flatMap(({ name, kind }) => {
    const path = kind === 'folder' ? `${folder}${name}/` : folder + name;
    return [{ name, path, depth, kind }, ...(opened.has(path) ? rowsOf(listings, opened, path, depth + 1) : [])];
  });
  return listing.more ? [...rows, ...note(t('There are more. Find them by name.'))] : rows;
}

export function Tree({ current }: { current?: string }) {
  const { threadId, pane } = useOpenThread();
  const scroller = useRef<HTMLElement>(null);
  const [opened, setOpened] = useState<ReadonlySet<string>>(new Set(['/']));
  const [listings, setListings] = useState<Listings>({});
  const rows = useMemo(() => rowsOf(listings, opened), [listings, opened]);
  useEffect(() => {
    const path = `/${current ?? ''}`;
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    setOpened((old) => new Set([...old, ...folders]));
  }, [current]);
  async function list(folder: string): Promise<void> {
    const listing = await client.call('listFiles', { threadId, path: `.${folder}` }).catch(messageOf);
    // A lost connection does not empty the tree.
    setListings((old) => (typeof listing === 'string' && old[folder] ? old : { ...old, [folder]: listing }));
  }
  usePolling(() => Promise.all([...opened].map(list)), REFRESH_MS, opened);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => (isTouchScreen() ? 44 : 28),
    overscan: 10,
  });
  return (
    <nav ref={scroller} className="files-list" aria-label={t('File tree')}>
      <div style={{ height: virtual.getTotalSize() }}>
        {virtual.getVirtualItems().map(({ index, start, size }) => {
          const { name, path, depth, kind } = rows[index] as Row;
          const isFolder = kind === 'folder';
          return (
            <button
              key={path}
              type="button"
              title={revealed(name)}
              style={{ position: 'absolute', top: start, height: size, paddingLeft: 6 + 12 * depth }}
              disabled={kind === 'note'}
              aria-expanded={isFolder ? opened.has(path) : undefined}
              aria-current={path.slice(1) === current || undefined}
              onClick={() =>
                isFolder ? setOpened(toggled(opened, path)) : pane.set({ kind: 'files', path: path.slice(1) })
              }
            >
              {isFolder ? <ChevronRight className="chevron" /> : kind !== 'note' && <File />}
              <span className="truncate">{revealed(name)}</span>
            </button>
          );
        })}
      </div>
    </nav>
  );
}
