import { LIMITS } from '../../protocol/limits.ts';
import { splitPastes } from '../../protocol/pastes.ts';
import { firstChars } from '../../protocol/text.ts';
import { t } from '../language/text.ts';
import './outbox.css';
import { Paperclip, Pencil, RotateCw, X } from 'lucide-react';
import { CopyButton, IconButton } from '../ui/Button.tsx';
import { type Pending, retry, takeOut } from './outbox.ts';

export function MessageText({ text, files }: { text: string; files: { name: string }[] }) {
  const { typed, pastes } = splitPastes(text, LIMITS.attachmentsPerMessage);
  const names = [...files.map(({ name }) => name), ...pastes.map(() => t('Pasted text'))];
  return (
    <p className="waiting-text">
      {firstChars(typed, 500)}
      {names.length > 0 && (
        <span className="muted">
          {' '}
          <Paperclip /> {names.join(', ')}
        </span>
      )}
    </p>
  );
}

interface Props {
  messages: Pending[];
  /** The messages' thread was deleted, so they can be copied but not edited in its composer. */
  orphaned?: boolean;
  onRetry?(message: Pending): void;
}

export function PendingMessages({ messages, orphaned, onRetry = retry }: Props) {
  if (!messages.length) return null;
  return (
    <ul className="bare-list waiting" aria-label={t('Pending messages')}>
      {messages.map((message) => (
        <li key={message.id}>
          <span className={`badge ${message.refusal ? 'tone-bad' : 'tone-waiting'}`}>
            {message.refusal ? t('Not sent') : message.recalled ? t('Taking back') : t('Pending')}
          </span>
          <MessageText {...message} />
          <div className="waiting-actions">
            {message.refusal && (
              <IconButton className="small" icon={RotateCw} label={t('Try again')} onClick={() => onRetry(message)} />
            )}
            {orphaned || message.recalled ? (
              <CopyButton label={t('Copy')} text={message.text} />
            ) : (
              <IconButton className="small" icon={Pencil} label={t('Edit')} onClick={() => takeOut(message, 'edit')} />
            )}
            {!message.recalled && (
              <IconButton className="small" icon={X} label={t('Discard')} onClick={() => takeOut(message, 'discard')} />
            )}
          </div>
          {message.recalled && !message.refusal && (
            <p className="waiting-note muted">{t('The message may have arrived. Waiting for Afterturn to confirm.')}</p>
          )}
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
