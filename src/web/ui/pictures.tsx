import './pictures.css';
import { useEffect, useState } from 'react';
import { t } from '../language/text.ts';
import { Dialog, showDialog } from './Dialog.tsx';

export function blobOf(bytes: Uint8Array, type: string): Blob {
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type });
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

export function Thumbnail({ name, blob }: { name: string; blob?: Blob }) {
  const url = useBlobUrl(blob);
  const enlarge = () => showDialog((close) => <Enlarged {...{ name, blob, close }} />);
  return (
    <button type="button" className="thumbnail" aria-label={t('Enlarge {name}', { name })} onClick={enlarge}>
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
