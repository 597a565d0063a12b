import { X } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { KEYS } from '../commands/keys.ts';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { type Action, offers } from './offers.ts';

export const ACTIONS: { action: Action; label: string; keys: string }[] = [
  { action: 'allow', label: t('Allow…'), keys: KEYS.allowRows },
  { action: 'merge', label: t('Merge…'), keys: KEYS.mergeRows },
  { action: 'dismiss', label: t('Mark as done'), keys: KEYS.dismissRows },
  { action: 'archive', label: t('Archive'), keys: KEYS.archiveRows },
];

interface Props {
  threads: ThreadSummary[];
  run(action: Action): void;
  clear(): void;
}

/** An action that applies to only some of the selected threads says to how many. */
export function SelectionBar({ threads, run, clear }: Props) {
  return (
    <section className="inbox-selection" aria-label={t('Selection')}>
      <IconButton icon={X} label={t('Clear the selection')} keys={KEYS.closeRow} onClick={clear} />
      <span className="grow figure" role="status">
        {t('{count, number} selected', { count: threads.length })}
      </span>
      {ACTIONS.map(({ action, label, keys }) => {
        const count = threads.filter((thread) => offers(action, thread)).length;
        return (
          count > 0 && (
            <Button key={action} keys={keys} onClick={() => run(action)}>
              {label}
              {count < threads.length && ` (${count})`}
            </Button>
          )
        );
      })}
    </section>
  );
}
