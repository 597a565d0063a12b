// Shows the images in Markdown. Nothing here is loaded from another host.

import { ImageOff } from 'lucide-react';
import { use } from 'react';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { client } from '../connection/daemon.ts';
import { DocumentFolders, pathIn } from '../files/document.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Link } from '../ui/Link.tsx';
import { blobOf, Thumbnail } from '../ui/pictures.tsx';

interface Props {
  href: string;
  alt: string;
}

/** Remote images are not loaded: the request would leak whatever the agent put in the URL to that host. */
export function Picture({ href, alt }: Props) {
  if (/^data:image\//i.test(href)) return <img src={href} alt={alt} />;
  const path = pathIn(href, use(DocumentFolders));
  const type = path && pictureTypeOf(path);
  return type ? <FilePicture {...{ href, alt, path, type }} /> : <NotLoaded {...{ href, alt }} />;
}

function FilePicture({ href, alt, path, type }: Props & { path: string; type: string }) {
  const { threadId } = useOpenThread();
  const { value, error } = useAsync(
    async () => blobOf(await client.call('getPicture', { threadId, path }), type),
    [path],
  );
  if (error) return <NotLoaded {...{ href, alt }} why={error} />;
  return <Thumbnail name={alt || baseName(path)} blob={value} />;
}

function NotLoaded({ href, alt, why }: Props & { why?: string }) {
  return (
    <Link href={href}>
      <ImageOff role="img" aria-label={t('Image, not loaded:')} aria-hidden={false} />{' '}
      <span title={why && `${href}: ${why}`}>{alt || href}</span>
    </Link>
  );
}
