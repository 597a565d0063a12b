import './history.css';
import { Undo2, X } from 'lucide-react';
import type { RewindSummary } from '../../protocol/rewind.ts';
import { rewindSize } from '../../protocol/rewind-choices.ts';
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
      <p>{describe(rewind)}</p>
      <Button
        icon={Undo2}
        aria-label={t('Undo the {kind, select, undo {undo} discard {discard} other {rewind}}', { kind: rewind.kind })}
        onClick={undo}
      >
        {t('Undo')}
      </Button>
      <IconButton icon={X} label={t('Dismiss')} onClick={() => dismiss(rewind.id)} />
    </div>
  );
}

function describe(rewind: RewindSummary): string {
  const { kind } = rewind;
  const [size, file] = [rewindSize(rewind), revealed(rewind.about ?? '')];
  if (rewind.state === 'failed')
    return t('The {kind, select, undo {undo} discard {discard} other {rewind}} was interrupted after {size}.', {
      kind,
      size,
    });
  if (rewind.isDiscard)
    return kind === 'undo'
      ? t('You brought back a change to {file}.', { file })
      : t('You discarded a change to {file}.', { file });
  return kind === 'undo' ? t('The undo replaced {size}.', { size }) : t('The rewind took back {size}.', { size });
}
