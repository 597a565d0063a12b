import './draft-files.css';
import { File as FileIcon, X } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { LIMITS } from '../../protocol/limits.ts';
import { isPicture } from '../../protocol/pictures.ts';
import { IconButton } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { useBlobUrl } from '../ui/pictures.tsx';
import type { Store } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import type { Draft } from './drafts.ts';
import { deleteFiles, type LocalFile, readFile, storeFile } from './files.ts';

/** Attaches files to a draft, including files that are dropped anywhere on the page. */
export function useAttaching(draft: Store<Draft>) {
  const [reading, setReading] = useState(0);
  const [isDropping, setIsDropping] = useState(false);

  function attach(files: Iterable<File>) {
    const room = LIMITS.attachmentsPerMessage - draft.getState().files.length - reading;
    const all = [...files];
    if (all.length > room)
      toast(`A message can have at most ${LIMITS.attachmentsPerMessage} files. Send the rest in another message.`);
    for (const file of all.slice(0, Math.max(0, room))) {
      setReading((count) => count + 1);
      const added = storeFile(file).then((kept) =>
        draft.set({ ...draft.getState(), files: [...draft.getState().files, kept] }),
      );
      attempt(added.finally(() => setReading((count) => count - 1)));
    }
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setIsDropping(event.type === 'dragover');
    if (event.type === 'drop') attach(event.dataTransfer.files);
  });
  useEffect(() => {
    const listeners = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => onDrag(event), { signal: listeners.signal });
    return () => listeners.abort();
  }, []);

  return { attach, isDropping, isReading: reading > 0 };
}

export function DraftFiles({ draft, files }: { draft: Store<Draft>; files: LocalFile[] }) {
  if (!files.length) return null;
  const remove = (file: LocalFile) => {
    draft.set({ ...draft.getState(), files: files.filter((other) => other !== file) });
    deleteFiles([file]);
  };
  return (
    <ul className="bare-list draft-files" aria-label="Attached files">
      {files.map((file) => (
        <li key={file.id}>
          <Preview file={file} />
          <span className="truncate">{file.name}</span>
          <IconButton className="small" icon={X} label={`Remove ${file.name}`} onClick={() => remove(file)} />
        </li>
      ))}
    </ul>
  );
}

function Preview({ file }: { file: LocalFile }) {
  const url = useBlobUrl(useAsync(() => (isPicture(file.mediaType) ? readFile(file) : undefined), [file.id]).value);
  return url ? <img src={url} alt="" /> : <FileIcon />;
}
