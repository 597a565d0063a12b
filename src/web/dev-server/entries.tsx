// This is the dev server's code in the first bundle. The rest loads on demand.

import { Play } from 'lucide-react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';
import { onDemand } from '../ui/on-demand.tsx';
import { runActions } from './actions.ts';

const ServerBar = onDemand(async () => (await import('./ServerBar.tsx')).ServerBar, t('The dev server'));

/** A phone's header has no room for this button, so there it is in the thread's menu. */
export function RunButton({ thread }: { thread: ThreadSummary }) {
  const actions = runActions(thread);
  useCommands(actions);
  if (useIsNarrow() || thread.archived) return null;
  return <IconButton icon={Play} label={t('Run')} disabled={!actions[0]} onClick={actions[0]?.run} />;
}

export function ServerSlot() {
  const isShown = useThread(({ ports, devServer }) => !!ports || (!!devServer && devServer.status !== 'stopped'));
  return isShown && <ServerBar />;
}
