// Calls about other machines and about devices.
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { TailscaleState } from '../../protocol/remote.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';

export interface TailscaleAccess {
  /** Nothing while it is turned off. */
  state(): TailscaleState | undefined;
  /** Resolves with the address once it is served. */
  turnOn(): Promise<string>;
  turnOff(): Promise<void>;
  /** Like `turnOn`, but only if it is turned on, and only at the address that it had. */
  resume(): Promise<string | undefined>;
}

interface Addresses {
  url(): string;
  /** Where paired devices call, if the config opens such a door. */
  outerUrl(): string | undefined;
  tailscale(): Promise<TailscaleAccess>;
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

    startTailscale: async () => ({ url: await (await addresses.tailscale()).turnOn() }),

    async stopTailscale() {
      await (await addresses.tailscale()).turnOff();
      return {};
    },

    async createPairingLink({ name }) {
      const onTailnet = await (await addresses.tailscale()).resume().catch((error: unknown) => {
        const otherwise = 'To pair without Tailscale, first run `afterturn pair --tailscale --off`.';
        throw new AfterturnError('unsupported', `${messageOf(error)}\n${otherwise}`);
      });
      const outer = onTailnet ?? addresses.outerUrl();
      const { code, expiresAt } = access.createCode({ paired: true, name, loopbackOnly: !outer });
      return { url: `${outer ?? addresses.url()}/#code=${code}`, expiresAt, loopbackOnly: !outer };
    },

    async listDevices(_input, _bytes, caller) {
      const tailscale = (await addresses.tailscale()).state();
      return { devices: access.devices(), ownId: caller?.id, tailscale };
    },

    revokeDevice({ deviceId }) {
      access.revoke(deviceId);
      return {};
    },
  } satisfies Partial<Calls>;
}
