// Shows pictures and Markdown as what they are, instead of as text.
import type { Text } from '@codemirror/state';
import { useMemo } from 'react';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { client } from '../connection/daemon.ts';
import { Markdown } from '../markdown/Markdown.tsx';
import { useOpenThread } from '../thread/context.ts';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { blobOf, useBlobUrl } from '../ui/pictures.tsx';
import { DocumentFolders } from './document.ts';

export const isRendered = (path: string) => /\.(md|markdown|mdx|svg)$/i.test(path);

export function Rendered({ path, root, doc }: { path: string; root: string; doc: Text }) {
  const text = useMemo(() => doc.toString(), [doc]);
  const folders = useMemo(() => ({ root, folder: `${root}/${path.slice(0, -baseName(path).length)}` }), [root, path]);
  // A data URL has no origin, so the picture's scripts cannot reach the app even if it is opened in a tab of its own.
  if (/\.svg$/i.test(path)) return <Shown path={path} url={`data:image/svg+xml,${encodeURIComponent(text)}`} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="file-rendered" tabIndex={0}>
      <DocumentFolders value={folders}>
        <Markdown text={text} />
      </DocumentFolders>
    </div>
  );
}

export function PictureFile({ path, stamp }: { path: string; stamp: string }) {
  const { threadId } = useOpenThread();
  const { value, error } = useAsync(
    async () => blobOf(await client.call('getFileBytes', { threadId, path }), pictureTypeOf(path) ?? ''),
    [path, stamp],
  );
  const url = useBlobUrl(value);
  return error ? <Problem text={error} /> : <Shown {...{ path, url }} />;
}

function Shown({ path, url }: { path: string; url?: string }) {
  return <div className="file-picture">{url && <img src={url} alt={baseName(path)} />}</div>;
}
