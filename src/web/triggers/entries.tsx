// These components show checks, goals and triggers. Their content loads on demand.

import { BellRing, ListChecks } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useCommands } from '../commands/registry.ts';
import type { Draft } from '../composer/drafts.ts';
import { t } from '../language/text.ts';
import { useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';
import { onDemand } from '../ui/on-demand.tsx';
import type { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

export const CheckField = onDemand(async () => (await import('./CheckField.tsx')).CheckField, t('The check'));
export const TriggerFacts = onDemand(async () => (await import('./TriggerFacts.tsx')).TriggerFacts);
const Aims = onDemand(async () => (await import('./Aims.tsx')).Aims);

export function AimsSlot() {
  return useThread(({ check, goal }) => !!(goal || (check && check.state !== 'stopped'))) && <Aims />;
}

export function CheckButton({ draft, busy }: { draft: Stored<Draft>; busy?: boolean }) {
  const { text, check } = useStore(draft);
  const label = t('Work until a check passes');
  const run = () => draft.set({ ...draft.getState(), check: check ? undefined : { command: '' } });
  useCommands([{ label, icon: ListChecks, run }]);
  // A phone's composer is narrow, so the button is shown only with a draft, and not beside Stop and Steer.
  if (useIsNarrow() && (busy || !text)) return null;
  return <IconButton icon={ListChecks} label={label} aria-pressed={!!check} onClick={run} />;
}

export function triggerActions({ id, machine, archived }: ThreadSummary) {
  const run = () => attempt(import('./TriggerDialog.tsx').then(({ askForTrigger }) => askForTrigger(id, machine)));
  return archived ? [] : [{ label: t('Add a trigger'), icon: BellRing, run }];
}
