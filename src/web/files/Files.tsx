// The file pane. It shows the tree and the file side by side if it has room, and otherwise one of them.
import './files.css';
import { Pencil } from 'lucide-react';
import { useEffect, useState } from 'react';
import { isComposing } from '../commands/keys.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { type Pane, useOpenThread } from '../thread/context.ts';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { unsavedPaths } from './drafts.ts';
import { shownKey } from './entries.tsx';
import { FileView } from './FileView.tsx';
import { useFoundFiles } from './search.ts';
import { Tree } from './Tree.tsx';

export function Files({ shown }: { shown: Extract<Pane, { kind: 'files' }> }) {
  const thread = useOpenThread();
  const { threadId, pane } = thread;
  const [query, setQuery] = useState('');
  const { found, isLoading } = useFoundFiles(thread, query);
  const path = useOwnPath(threadId, shown.path);
  useEffect(() => {
    sessionStorage.setItem(shownKey(threadId), JSON.stringify(shown));
    return () => sessionStorage.removeItem(shownKey(threadId));
  }, [threadId, shown]);
  const unsaved = unsavedPaths(threadId).filter((other) => other !== path);
  return (
    <div className={`files ${shown.path ? 'with-file' : ''}`}>
      <div className="files-browser">
        <input
          className="field"
          type="search"
          aria-label={t('Find a file')}
          placeholder={t('Find a file')}
          autoCapitalize="off"
          spellCheck={false}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={({ key, nativeEvent }) =>
            key === 'Enter' && !isComposing(nativeEvent) && !isLoading && found[0]?.open()
          }
        />
        {unsaved.length > 0 && (
          <nav className="files-list unsaved" aria-label={t('Unsaved files')}>
            {unsaved.map((other) => (
              <button key={other} type="button" onClick={() => pane.set({ kind: 'files', path: other })}>
                <Pencil />
                <span className="truncate">{revealed(other)}</span>
                <span className="muted">{t('Unsaved')}</span>
              </button>
            ))}
          </nav>
        )}
        {query.trim() ? (
          <nav className="files-list" aria-label={t('Found files')}>
            {found.map(({ id, icon: Icon, label, detail, open }) => (
              <button key={id} type="button" title={detail + label} onClick={open}>
                <Icon />
                <span className="truncate">
                  {label} <span className="muted">{detail}</span>
                </span>
              </button>
            ))}
            {!found.length && !isLoading && <p className="muted">{t('No file matches.')}</p>}
          </nav>
        ) : (
          <Tree current={path} />
        )}
      </div>
      {path && <FileView key={path} {...{ path, shown }} />}
    </div>
  );
}

/** Turns an absolute path into one from the root, so that a file has one editor and one draft however it is named. */
function useOwnPath(threadId: string, given = ''): string | undefined {
  const isAbsolute = /^(\/|\\|\w:[\\/])/.test(given);
  const { value, error } = useAsync(() => {
    if (!isAbsolute) return undefined;
    return client
      .call('locateFiles', { threadId, names: [given], exact: true })
      .then(({ files }) => ({ given, path: files[0]?.path }));
  }, [given]);
  if (!isAbsolute || error) return given || undefined;
  return value?.given === given ? (value.path ?? given) : undefined;
}
