import './history.css';
import { Undo2, X } from 'lucide-react';
import { type RewindSummary, rewindSize } from '../../protocol/rewind.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { useFormDraft } from '../ui/form-drafts.ts';
import { revealed } from '../ui/format.ts';

export function RewindNote({ threadId, rewind, undo }: { threadId: string; rewind: RewindSummary; undo(): void }) {
  const [dismissedId, dismiss] = useFormDraft(`rewind-note.${threadId}`, '');
  if (dismissedId === rewind.id) return null;
  const isCutShort = rewind.state === 'failed';
  return (
    <div className={`callout rewind-note ${isCutShort ? 'tone-bad' : ''}`} role="status">
      <p>{isCutShort ? `The ${rewind.kind} was interrupted after ${rewindSize(rewind)}.` : describe(rewind)}</p>
      <Button icon={Undo2} aria-label={t('Undo the {kind}', { kind: rewind.kind })} onClick={undo}>
        {t('Undo')}
      </Button>
      <IconButton icon={X} label={t('Dismiss')} onClick={() => dismiss(rewind.id)} />
    </div>
  );
}

function describe(rewind: RewindSummary): string {
  if (rewind.isDiscard)
    return `You ${rewind.kind === 'undo' ? 'brought back' : 'discarded'} a change to ${revealed(rewind.about ?? '')}.`;
  return `${rewind.kind === 'undo' ? 'The undo replaced' : 'The rewind took back'} ${rewindSize(rewind)}.`;
}
