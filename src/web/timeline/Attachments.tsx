import { File as FileIcon } from 'lucide-react';
import { isPicture } from '../../protocol/pictures.ts';
import type { Attachment } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { blobOf, Thumbnail } from '../ui/pictures.tsx';
import { attempt } from '../ui/Toasts.tsx';

async function fetchBlob(threadId: string, { id, mediaType }: Attachment): Promise<Blob> {
  const bytes = await client.call('getAttachment', { threadId, attachmentId: id });
  return blobOf(bytes, isPicture(mediaType) ? mediaType : 'application/octet-stream');
}

export function Attachments({ attachments }: { attachments: Attachment[] }) {
  if (!attachments.length) return null;
  return (
    <div className="attachments">
      {attachments.map((attachment) => (
        <AttachmentView key={attachment.id} attachment={attachment} />
      ))}
    </div>
  );
}

function AttachmentView({ attachment }: { attachment: Attachment }) {
  const { threadId } = useOpenThread();
  const { id, name, mediaType } = attachment;
  const { value: blob, error } = useAsync(
    () => (isPicture(mediaType) ? fetchBlob(threadId, attachment) : undefined),
    [id],
  );

  async function save() {
    const href = URL.createObjectURL(await fetchBlob(threadId, attachment));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  if (!isPicture(mediaType) || error) {
    return (
      <Button icon={FileIcon} title={t('Save {name}', { name })} onClick={() => attempt(save())}>
        <span className="truncate">{name}</span>
      </Button>
    );
  }
  return <Thumbnail {...{ name, blob }} />;
}
