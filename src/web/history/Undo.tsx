import './history.css';
import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { RewindSummary, UndoPreview } from '../../protocol/rewind.ts';
import { rewindSize } from '../../protocol/rewind-choices.ts';
import { client, threadList } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Endings } from '../thread/Removal.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { formatTime } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { FileChoices, useFileChoices } from './FileChoices.tsx';
import { useInTheWay } from './useInTheWay.ts';

interface Props {
  threadId: string;
  close(): void;
}

export function showUndo(threadId: string, chosenId?: string): Promise<unknown> {
  return showDialog((close) => <Undo {...{ threadId, chosenId, close }} />);
}

function Undo({ threadId, chosenId, close }: Props & { chosenId?: string }) {
  const listed = useAsync(() => client.call('listRewinds', { threadId }), [threadId]);
  const [picked, setPicked] = useState(chosenId);
  const rewinds = listed.value?.rewinds ?? [];
  const rewindId = picked ?? rewinds[0]?.id;
  const isDiscard = rewinds.find(({ id }) => id === rewindId)?.isDiscard;
  return (
    <Dialog title={isDiscard ? t('Undo a discard') : t('Undo a rewind')} className="history" onClose={close}>
      <Problem text={listed.error} />
      {listed.value && !rewinds.length && <p>{t('This thread has no rewind to undo.')}</p>}
      {rewinds.length > 1 && (
        <ul className="bare-list boxed history-box rewind-steps" aria-label={t('Rewinds')}>
          {rewinds.map((rewind) => (
            <li key={rewind.id}>
              <label className="history-choice">
                <input
                  type="radio"
                  name="rewind"
                  checked={rewind.id === rewindId}
                  onChange={() => setPicked(rewind.id)}
                />
                <span>
                  {t('{name} at {time}: {size}', {
                    name: nameOf(rewind),
                    time: formatTime(rewind.at),
                    size: rewindSize(rewind),
                  })}
                  {rewind.about && <small className="truncate">{rewind.about}</small>}
                </span>
              </label>
            </li>
          ))}
        </ul>
      )}
      {rewindId && <Confirmation key={rewindId} {...{ threadId, rewindId, isDiscard, close }} />}
    </Dialog>
  );
}

function nameOf({ kind, state }: RewindSummary): string {
  if (state === 'done') return { undo: t('Undo'), rewind: t('Rewind'), discard: t('Discard') }[kind];
  return state === 'partly_undone'
    ? t('Rest of the {kind, select, undo {undo} discard {discard} other {rewind}}', { kind })
    : t('Unfinished {kind, select, undo {undo} discard {discard} other {rewind}}', { kind });
}

function Confirmation({ threadId, rewindId, isDiscard, close }: Props & { rewindId: string; isDiscard?: boolean }) {
  const [problem, setProblem] = useState<string>();
  const [tries, setTries] = useState(0);
  const thread = useStore(threadList, ({ threads }) => threads?.find(({ id }) => id === threadId));
  const inTheWay = useInTheWay(threadId, thread);
  const { isFree, endings } = isDiscard ? { isFree: true, endings: undefined } : inTheWay;
  const preview = useAsync(
    () => client.call('previewUndo', { threadId, rewindId }),
    [threadId, rewindId, isFree, tries],
  );
  const choices = useFileChoices(preview.value);

  async function undo({ lastTurnId }: UndoPreview) {
    try {
      // Stop first and keep the dialog open: the agent may change more files, and the user must see them.
      if (!isFree) {
        await client.call('stop', { threadId, scope: 'agent' });
        return;
      }
      await client.call('undoRewind', { threadId, rewindId, lastTurnId, only: choices.only });
      close();
    } catch (error) {
      setProblem(messageOf(error));
      setTries(tries + 1);
    }
  }

  const { value } = preview;
  const changes = value && { turns: value.rewind.turns, files: choices.only.length };
  return (
    <>
      {!preview.error && (
        <p>{value && changes ? describe(rewindSize(changes), value) : t('Looking at what changed…')}</p>
      )}
      {value && <FileChoices preview={value} choices={choices} />}
      {endings && <Endings endings={endings} />}
      <Problem text={problem ?? preview.error ?? value?.refusal} />
      <div className="actions">
        <Button data-autofocus onClick={() => close()}>
          {t('Cancel')}
        </Button>
        <Button look="primary" disabled={!value || preview.loading} onClick={() => value && undo(value)}>
          {isFree ? t('Undo') : t('Stop')}
        </Button>
      </div>
    </>
  );
}

function describe(size: string, { laterTurns }: UndoPreview): string {
  return laterTurns
    ? t(
        'This brings back {size}. It takes back the {laterTurns, plural, one {# turn} other {# turns}} made since. What it replaces is kept, so you can undo this too.',
        { size, laterTurns },
      )
    : t('This brings back {size}. What it replaces is kept, so you can undo this too.', { size });
}
