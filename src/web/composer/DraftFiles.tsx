import './draft-files.css';
import { File as FileIcon, X } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { LIMITS } from '../../protocol/limits.ts';
import { PASTE_TYPE } from '../../protocol/pastes.ts';
import { isPicture } from '../../protocol/pictures.ts';
import { t } from '../language/text.ts';
import { threadAt } from '../thread/sides.ts';
import { IconButton } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { useBlobUrl } from '../ui/pictures.tsx';
import { attempt, toast } from '../ui/Toasts.tsx';
import { appendToDraft, draftOf, NEW_THREAD, removeFromDraft } from './drafts.ts';
import { type LocalFile, readFile, storeFile } from './files.ts';
import { isLongPaste, linesIn, loadPasteDialog, PasteButton, pasteFile } from './pastes.tsx';

/** Attaches files to a draft, including files that are dropped anywhere on the page. */
export function useAttaching(draftKey: string) {
  const draft = draftOf(draftKey);
  const [reading, setReading] = useState(0);
  const [isDropping, setIsDropping] = useState(false);

  const roomLeft = () => LIMITS.attachmentsPerMessage - draft.getState().files.length - reading;

  function add(file: File, lines?: number): Promise<void> {
    setReading((count) => count + 1);
    return storeFile(file)
      .then((kept) => draft.set({ ...draft.getState(), files: [...draft.getState().files, { ...kept, lines }] }))
      .finally(() => setReading((count) => count - 1));
  }

  /** Attaches a long paste. Returns false if the text should go into the field as usual. */
  function fold(text: string): boolean {
    if (!isLongPaste(text) || roomLeft() < 1) return false;
    const file = pasteFile(text);
    const added = add(file, linesIn(text));
    // A browser that cannot store files still takes the text.
    attempt(file.size > LIMITS.attachmentBytes ? added : added.catch(() => appendToDraft(draftKey, text)));
    return true;
  }

  function attach(files: Iterable<File>) {
    const room = roomLeft();
    const all = [...files];
    if (all.length > room)
      toast(
        t('A message can have at most {attachmentsPerMessage} files. Send the rest in another message.', {
          attachmentsPerMessage: LIMITS.attachmentsPerMessage,
        }),
      );
    for (const file of all.slice(0, Math.max(0, room))) attempt(add(file));
  }

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    const isHere = (threadAt(event.target) ?? NEW_THREAD) === draftKey;
    setIsDropping(isHere && event.type === 'dragover');
    if (isHere && event.type === 'drop') attach(event.dataTransfer.files);
  });
  useEffect(() => {
    const listeners = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, (event) => onDrag(event), { signal: listeners.signal });
    return () => listeners.abort();
  }, []);

  return { attach, fold, isDropping, isReading: reading > 0 };
}

export function DraftFiles({ draftKey, files }: { draftKey: string; files: LocalFile[] }) {
  if (!files.length) return null;
  const show = (file: LocalFile) =>
    attempt(loadPasteDialog().then(({ showDraftPaste }) => showDraftPaste(draftKey, file)));
  return (
    <ul className="bare-list draft-files" aria-label={t('Attached files')}>
      {files.map((file) => (
        <li key={file.id}>
          {file.mediaType === PASTE_TYPE ? (
            <PasteButton look="quiet" lines={file.lines} onClick={() => show(file)} />
          ) : (
            <>
              <Preview file={file} />
              <span className="truncate">{file.name}</span>
            </>
          )}
          <IconButton
            className="small"
            icon={X}
            label={t('Remove {name}', { name: file.name })}
            onClick={() => removeFromDraft(draftKey, file)}
          />
        </li>
      ))}
    </ul>
  );
}

function Preview({ file }: { file: LocalFile }) {
  const url = useBlobUrl(useAsync(() => (isPicture(file.mediaType) ? readFile(file) : undefined), [file.id]).value);
  return url ? <img src={url} alt="" /> : <FileIcon />;
}
