// Calls about other machines and about devices.
import type { Daemon } from '../daemon.ts';
import type { Calls } from './calls.ts';

interface Addresses {
  url(): string;
  /** Where paired devices call, if the config opens such a door. */
  outerUrl(): string | undefined;
}

export function remoteCalls({ machines, access }: Daemon, addresses: Addresses) {
  return {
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

    createPairingLink({ name }) {
      const outer = addresses.outerUrl();
      const { code, expiresAt } = access.createCode({ paired: true, name, loopbackOnly: !outer });
      return { url: `${outer ?? addresses.url()}/#code=${code}`, expiresAt, loopbackOnly: !outer };
    },

    listDevices: (_input, _bytes, caller) => ({ devices: access.devices(), ownId: caller?.id }),

    revokeDevice({ deviceId }) {
      access.revoke(deviceId);
      return {};
    },
  } satisfies Partial<Calls>;
}
