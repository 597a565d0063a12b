import { useEffect, useRef, useState } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Message } from '../../protocol/records.ts';
import { isSendPressed, KEYS } from '../commands/keys.ts';
import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { submitted } from '../ui/submitted.ts';
import { submit } from './outbox.ts';

const RENEW_MS = LIMITS.editingMs / 6;

/** Edits a queued message. While the dialog is open and the user keeps typing, the queue does not send the message. */
export function EditMessage({ threadId, message, close }: { threadId: string; message: Message; close(): void }) {
  const key = `message.${message.id}`;
  const [text, setText] = useFormDraft(key, message.text);
  const [problem, setProblem] = useState<unknown>();
  const sentAt = useRef(0);

  /** The client sends updates in order, so a late `editing: true` cannot pause the queue after the save. */
  function update(change: { text?: string; editing?: boolean }) {
    sentAt.current = Date.now();
    const options = change.text === undefined ? QUIETLY : undefined;
    return client.call('updateMessage', { threadId, messageId: message.id, ...change }, undefined, options);
  }

  const keepWaiting = () =>
    void (Date.now() - sentAt.current > RENEW_MS && update({ editing: true }).catch(setProblem));
  // biome-ignore lint/correctness/useExhaustiveDependencies: the dialog is about one message for all its life
  useEffect(() => {
    keepWaiting();
    // Errors are harmless: either the message was already sent, or the editing pause expires by itself.
    return () => void update({ editing: false }).catch(() => {});
  }, []);

  function finish(): void {
    close();
    clearFormDraft(key);
  }

  const isTooLate = hasCode(problem, 'already_closed');
  function save(): void {
    if (!isTooLate) return void update({ text }).then(finish, setProblem);
    submit({ threadId, text });
    finish();
  }

  return (
    <Dialog title={t('Edit the queued message')} onClose={close}>
      <form onSubmit={submitted(save)}>
        <textarea
          className="field"
          aria-label={t('Text')}
          data-autofocus
          rows={5}
          value={text}
          onChange={({ target }) => {
            setText(target.value);
            keepWaiting();
          }}
          onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
          onKeyDown={(event) => {
            if (!isSendPressed(event.nativeEvent)) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <div className="actions">
          <span role="alert" className="grow toned tone-bad">
            {problem !== undefined && messageOf(problem)}
          </span>
          <Button onClick={finish}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" keys={KEYS.send}>
            {isTooLate ? t('Send as a new message') : t('Save')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
