// Other machines whose threads this daemon shows.
import type { Feature } from '../core/feature.ts';
import type { Machines } from './machines.ts';

export function machinesFeature({ machines }: { machines: Machines }) {
  return {
    calls: {
      listMachines: () => ({ machines: machines.all() }),
      addMachine: ({ name, ...reach }) => machines.add(name, reach),
      async reconnectMachine({ name }) {
        const peer = machines.get(name);
        await peer.reconnect();
        return peer.info;
      },
      removeMachine({ name }) {
        machines.remove(name);
        return {};
      },
    },
    start: () => machines.start(),
    stop: () => machines.close(),
  } satisfies Feature;
}
