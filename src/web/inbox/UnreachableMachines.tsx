import { Unplug } from 'lucide-react';
import { shownMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { TryNow, useMachines } from '../remote/machines.tsx';
import { useStore } from '../ui/store.ts';

/** The machine that is chosen for a new thread has its own note, beside the composer. */
export function UnreachableMachines() {
  const chosen = useStore(shownMachine);
  return useMachines()
    .filter(({ name, state }) => state === 'unreachable' && name !== chosen)
    .map(({ name }) => (
      <div key={name} className="callout tone-waiting" role="status">
        <Unplug />
        <p>{t('{name} is unreachable. Its threads are shown as they were last seen.', { name })}</p>
        <TryNow name={name} />
      </div>
    ));
}
