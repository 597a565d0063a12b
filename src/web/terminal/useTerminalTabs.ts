import { FIRST_TERMINAL, RUN_TERMINAL } from '../../protocol/terminal.ts';
import { client } from '../connection/daemon.ts';
import { useThread } from '../thread/context.ts';
import { useSeconds } from '../ui/clock.tsx';
import { useAsync } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { chosenTerminals, showTerminal } from './shown.ts';

/** Lists the thread's terminals, and says which one is shown. `hide` is called when the last shell has been left. */
export function useTerminalTabs(threadId: string, hide: () => void) {
  const name = useStore(chosenTerminals, (chosen) => chosen[threadId] ?? FIRST_TERMINAL);
  const devServer = useThread((thread) => thread.devServer);
  // The dev server's terminal opens a moment after the server is reported as starting.
  const second = useSeconds(devServer?.status === 'starting');
  const list = () => client.call('getTerminal', { threadId });
  const listed = useAsync(list, [threadId, name, devServer?.status, devServer?.status === 'starting' && second]);
  const open = listed.value?.names ?? [];
  const names = [...new Set([...open, name])].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return {
    name,
    names,
    version: name === RUN_TERMINAL ? `${devServer?.startedAt} ${open.includes(name)}` : undefined,
    add() {
      let number = 1;
      while (names.includes(String(number))) number++;
      showTerminal(threadId, String(number), true);
    },
    leave() {
      const other = names.findLast((one) => one !== name && one !== RUN_TERMINAL);
      showTerminal(threadId, other);
      if (!other) hide();
    },
  };
}
