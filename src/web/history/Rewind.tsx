import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { submitted } from '../ui/submitted.ts';
import './history.css';
import { useState } from 'react';
import type { ThreadView } from '../../client/thread-view.ts';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { splitPastes } from '../../protocol/pastes.ts';
import type { Message } from '../../protocol/records.ts';
import type { RewindPreview } from '../../protocol/rewind.ts';
import { draftOf } from '../composer/drafts.ts';
import { storeFile } from '../composer/files.ts';
import { linesIn, pasteFile } from '../composer/pastes.tsx';
import { client } from '../connection/daemon.ts';
import type { OpenThread } from '../thread/context.ts';
import { Endings } from '../thread/Removal.tsx';
import { withTrust } from '../trust/trust.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { FileChoices, useFileChoices } from './FileChoices.tsx';
import { useInTheWay } from './useInTheWay.ts';

interface Props {
  open: OpenThread;
  turnId: string;
  /** The text of the message to edit and resend. Without it, the dialog only rewinds. */
  original?: string;
  close(): void;
}

export async function showRewind(open: OpenThread, turnId: string, edits: boolean): Promise<void> {
  const { threadId } = open;
  const [first] = edits ? (await client.call('listOpenings', { threadId, turnId })).turns : [];
  const asked = first && (await client.call('getItem', { threadId, itemId: first.itemId ?? '' }));
  const original = asked?.kind === 'user' ? asked.text : undefined;
  await showDialog((close) => <Rewind {...{ open, turnId, original, close }} />);
}

function Rewind({ open: { threadId, follower }, turnId, original, close }: Props) {
  const edits = original !== undefined;
  const draftKey = `resend.${threadId}.${turnId}`;
  const [text, setText] = useFormDraft(draftKey, original ?? '');
  const [conversation, setConversation] = useState(true);
  const [wantsFiles, setWantsFiles] = useState(false);
  const [problem, setProblem] = useState<string>();
  const [isPending, setPending] = useState(false);
  const [tries, setTries] = useState(0);
  const { isFree, endings } = useInTheWay(
    threadId,
    useStore(follower, ({ thread }) => thread),
  );
  const lastTurnId = useStore(follower, ({ thread }) => thread?.turns.at(-1)?.id);
  const removed = useStore(follower, ({ thread }) => thread && turnsFrom(turnId, thread));
  const preview = useAsync(
    () => client.call('previewRewind', { threadId, turnId }),
    [threadId, turnId, lastTurnId, isFree, tries],
  );
  const choices = useFileChoices(preview.value);
  const only = wantsFiles && choices.only.length ? choices.only : undefined;
  const files = only !== undefined;

  async function rewind() {
    if (!isFree) {
      await client.call('stop', { threadId, scope: 'agent' });
      // The agent may have changed more files before it stopped. The user must confirm the new preview first.
      if (files) return;
    }
    const input = { threadId, turnId, lastTurnId, only, conversation, text: edits ? text : undefined };
    const done = await withTrust({ threadId }, () => client.call('rewind', input));
    if (edits) clearFormDraft(draftKey);
    else if (conversation && done.message) attempt(addToDraft(threadId, done.message));
    close();
  }

  function submit() {
    setPending(true);
    rewind()
      .catch((error) => {
        setProblem(messageOf(error));
        setTries(tries + 1);
      })
      .finally(() => setPending(false));
  }

  const verb = edits ? t('Resend') : t('Rewind');
  return (
    <Dialog title={edits ? t('Edit and resend') : t('Rewind to before this turn')} className="history" onClose={close}>
      <form onSubmit={submitted(submit)}>
        {edits && (
          <textarea
            className="field"
            aria-label={t('Edited message')}
            data-autofocus
            rows={5}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        )}
        <label className="history-choice">
          <input
            type="checkbox"
            checked={conversation}
            disabled={edits}
            onChange={({ target }) => setConversation(target.checked)}
          />
          <span>
            {t('Take back the conversation')}
            <small>{removed}</small>
          </span>
        </label>
        <label className="history-choice">
          <input
            type="checkbox"
            checked={wantsFiles && choices.hasAny}
            disabled={!choices.hasAny}
            onChange={({ target }) => setWantsFiles(target.checked)}
          />
          <span>
            {t('Take back the files')}
            <small>{preview.error ?? describe(preview.value, choices.only.length)}</small>
          </span>
        </label>
        {preview.value && <FileChoices preview={preview.value} choices={choices} disabled={!wantsFiles} />}
        {endings && <Endings endings={endings} />}
        <Problem text={problem} />
        <div className="actions">
          <Button data-autofocus={edits ? undefined : true} onClick={() => close()}>
            {t('Cancel')}
          </Button>
          <Button
            look={edits ? 'primary' : 'danger'}
            type="submit"
            disabled={isPending || (wantsFiles && preview.loading) || !(conversation || files)}
          >
            {isFree ? verb : files ? t('Stop') : edits ? t('Stop and resend') : t('Stop and rewind')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function turnsFrom(turnId: string, { turns, gaps }: ThreadView): string {
  const at = turns.findIndex(({ id }) => id === turnId);
  const later = turns.slice(at + 1);
  // Some of the later turns are not loaded, so they cannot be counted.
  if (at === -1 || later.some(({ id }) => gaps?.includes(id)))
    return t('This turn and all turns after it are taken back. This can be undone.');
  return later.length
    ? t(
        'This turn and the {count, plural, one {# turn} other {# turns}} after it are taken back. This can be undone.',
        { count: later.length },
      )
    : t('This turn is taken back. This can be undone.');
}

function describe(preview: RewindPreview | undefined, count: number): string {
  if (!preview) return t('Looking at what changed…');
  if (preview.refusal) return fromDaemon(preview.refusal);
  if (count) return t('{count, plural, one {# file} other {# files}} would change. This can be undone.', { count });
  return preview.leftOut.length + preview.blocked.length
    ? t('The files below stay as they are.')
    : t('No file would change.');
}

/** Puts a rewound message back in the composer, before any text that is already there. */
async function addToDraft(threadId: string, message: Pick<Message, 'text' | 'attachments'>) {
  const { attachments } = message;
  const { typed: text, pastes } = splitPastes(message.text, LIMITS.attachmentsPerMessage - attachments.length);
  const draft = draftOf(threadId);
  const typed = draft.getState().text;
  if (typed !== text) draft.set({ ...draft.getState(), text: [text, typed].filter(Boolean).join('\n\n') });
  for (const paste of pastes) {
    const file = { ...(await storeFile(pasteFile(paste))), lines: linesIn(paste) };
    draft.set({ ...draft.getState(), files: [...draft.getState().files, file] });
  }
  for (const { id, name, mediaType } of attachments) {
    const bytes = await client.call('getAttachment', { threadId, attachmentId: id });
    const file = await storeFile(new File([bytes as BlobPart], name, { type: mediaType }));
    draft.set({ ...draft.getState(), files: [...draft.getState().files, file] });
  }
}
