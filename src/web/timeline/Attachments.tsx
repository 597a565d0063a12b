import { File as FileIcon } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { Attachment } from '../../protocol/records.ts';
import { client } from '../session/daemon.ts';
import { useOpenThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { useAsync } from '../ui/hooks.ts';
import { attempt } from '../ui/Toasts.tsx';

/** A blob has this page's origin, so one that a browser could open as a document (SVG, HTML) is only ever saved. */
export function isPicture(mediaType: string): boolean {
  return /^image\/(png|jpeg|gif|webp|avif)$/.test(mediaType);
}

export function useBlobUrl(blob?: Blob): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!blob) return;
    const made = URL.createObjectURL(blob);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [blob]);
  return url;
}

async function fetchBlob(threadId: string, { id, mediaType }: Attachment): Promise<Blob> {
  const bytes = await client.call('getAttachment', { threadId, attachmentId: id });
  return new Blob([bytes as Uint8Array<ArrayBuffer>], {
    type: isPicture(mediaType) ? mediaType : 'application/octet-stream',
  });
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
  const url = useBlobUrl(blob);

  async function save() {
    const href = URL.createObjectURL(await fetchBlob(threadId, attachment));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }

  if (!isPicture(mediaType) || error) {
    return (
      <Button icon={FileIcon} title={`Save ${name}`} onClick={() => attempt(save())}>
        <span className="truncate">{name}</span>
      </Button>
    );
  }
  const enlarge = () => showDialog((close) => <Enlarged {...{ name, blob, close }} />);
  return (
    <button type="button" className="thumbnail" aria-label={`Enlarge ${name}`} onClick={enlarge}>
      {url && <img src={url} alt={name} />}
    </button>
  );
}

function Enlarged({ name, blob, close }: { name: string; blob?: Blob; close(): void }) {
  return (
    <Dialog title={name} className="enlarged" onClose={close}>
      <img src={useBlobUrl(blob)} alt={name} />
    </Dialog>
  );
}
