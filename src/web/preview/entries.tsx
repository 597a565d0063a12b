// The ways to open the preview. The pane itself loads on demand.

import { AppWindow } from 'lucide-react';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';

export function usePreviewAction() {
  const { pane } = useOpenThread();
  const run = () => pane.set(pane.getState()?.kind === 'preview' ? undefined : { kind: 'preview' });
  return { label: t('Preview'), icon: AppWindow, run };
}

/** A phone's header has no room for this button, so there the preview is opened from the thread's menu. */
export function PreviewButton() {
  const isOpen = useStore(useOpenThread().pane, (shown) => shown?.kind === 'preview');
  const action = usePreviewAction();
  useCommands([action]);
  if (useIsNarrow()) return null;
  return <IconButton icon={action.icon} label={action.label} aria-pressed={isOpen} onClick={action.run} />;
}
