// Signing in, pairing devices and revoking them.
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import type { Feature, Serving } from '../core/feature.ts';
import type { TailscalePort } from '../tailscale/port.ts';
import type { Access } from './access.ts';
import type { CallLog } from './call-log.ts';

type Parts = { access: Access; callLog: CallLog; serving: Serving; tailscalePort(): Promise<TailscalePort> };

export function accessFeature({ access, callLog, serving, tailscalePort }: Parts) {
  const calls = {
    // The code is in the URL's fragment, so it reaches no server log and no Referer header.
    createSignInLink({ threadId, cwd }) {
      const fragment = new URLSearchParams({ code: access.createCode({ paired: false }).code });
      if (cwd && mayBeRepository(cwd)) fragment.set('folder', cwd);
      return { url: `${serving.url()}/${threadId ? `threads/${threadId}` : ''}#${fragment}` };
    },
    signIn: ({ code, name }) => ({ token: access.redeem(code, name) }),

    async createPairingLink({ name }) {
      const onTailnet = await (await tailscalePort()).resume().catch((error: unknown) => {
        const otherwise = 'To pair without Tailscale, first run `afterturn pair --tailscale --off`.';
        throw new AfterturnError('unsupported', `${messageOf(error)}\n${otherwise}`);
      });
      const outer = onTailnet ?? serving.outerUrl();
      const { code, expiresAt } = access.createCode({ paired: true, name, loopbackOnly: !outer });
      return { url: `${outer ?? serving.url()}/#code=${code}`, expiresAt, loopbackOnly: !outer };
    },

    async listDevices(_input, _bytes, caller) {
      const tailscale = (await tailscalePort()).state();
      return { devices: access.devices(), ownId: caller?.id, tailscale };
    },

    revokeDevice({ deviceId }) {
      access.revoke(deviceId);
      return {};
    },

    cancelCall: ({ key }, _bytes, caller) => callLog.cancel(key, caller),
  } satisfies Feature['calls'];
  return { calls };
}
