import './outbox.css';
import { Paperclip, Pencil, RotateCw, X } from 'lucide-react';
import { draftOf, NEW_THREAD } from '../composer/drafts.ts';
import { forgetFiles } from '../composer/files.ts';
import { CopyButton, IconButton } from '../ui/Button.tsx';
import { type Pending, retry, takeOut } from './outbox.ts';

export function MessageText({ text, files }: { text: string; files: { name: string }[] }) {
  return (
    <p className="waiting-text">
      {text.slice(0, 500)}
      {files.length > 0 && (
        <span className="muted">
          {' '}
          <Paperclip /> {files.map(({ name }) => name).join(', ')}
        </span>
      )}
    </p>
  );
}

function backToDraft(message: Pending): void {
  const draft = draftOf(message.newThread ? NEW_THREAD : message.threadId);
  const { text, files } = draft.getState();
  draft.set({ text: [message.text, text].filter(Boolean).join('\n\n'), files: [...message.files, ...files] });
  takeOut(message);
}

function discard(message: Pending): void {
  takeOut(message);
  forgetFiles(message.files);
}

/** With `orphaned`, their thread is gone, so there is no composer to go back to. */
export function PendingMessages({ messages, orphaned }: { messages: Pending[]; orphaned?: boolean }) {
  if (!messages.length) return null;
  return (
    <ul className="bare-list waiting" aria-label="Pending messages">
      {messages.map((message) => (
        <li key={message.id}>
          <span className={`badge ${message.refusal ? 'tone-bad' : 'tone-waiting'}`}>
            {message.refusal ? 'Not sent' : 'Pending'}
          </span>
          <MessageText {...message} />
          <div className="waiting-actions">
            {message.refusal && (
              <IconButton className="small" icon={RotateCw} label="Try again" onClick={() => retry(message)} />
            )}
            {orphaned ? (
              <CopyButton label="Copy" text={message.text} />
            ) : (
              <IconButton className="small" icon={Pencil} label="Edit" onClick={() => backToDraft(message)} />
            )}
            <IconButton className="small" icon={X} label="Discard" onClick={() => discard(message)} />
          </div>
          {message.refusal && (
            <p role="alert" className="waiting-note toned tone-bad">
              {message.refusal}
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}
