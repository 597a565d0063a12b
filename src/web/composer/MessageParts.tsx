// What the conversation shows of a user's message besides its text: folded pastes, and ways to reuse it.
import './message-parts.css';
import { BookmarkPlus } from 'lucide-react';
import { t } from '../language/text.ts';
import { savePromptFrom } from '../prompts/entries.ts';
import { useThread } from '../thread/context.ts';
import { CopyButton, IconButton } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { linesIn, loadPasteDialog, PasteButton } from './pastes.tsx';

export function SentPastes({ pastes }: { pastes: string[] }) {
  if (!pastes.length) return null;
  return (
    <div className="attachments">
      {pastes.map((text, index) => (
        <PasteButton
          // biome-ignore lint/suspicious/noArrayIndexKey: the same text can be pasted twice
          key={index}
          lines={linesIn(text)}
          onClick={() => attempt(loadPasteDialog().then(({ showPaste }) => showPaste(text)))}
        />
      ))}
    </div>
  );
}

export function MessageActions({ text }: { text: string }) {
  const cwd = useThread((thread) => thread.cwd);
  return (
    <div className="message-actions">
      <IconButton
        className="small"
        icon={BookmarkPlus}
        label={t('Save as a prompt')}
        onClick={() => savePromptFrom(text, cwd)}
      />
      <CopyButton label={t('Copy message')} text={text} />
    </div>
  );
}
