// A frame cannot send a token, so a device exchanges a one-time code for a cookie that opens previews and nothing else.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { LIMITS } from '../../protocol/limits.ts';
import { type Access, CODE_LIFETIME_MS } from '../access/access.ts';
import type { Caller } from '../core/feature.ts';
import type { Site } from './sites.ts';

const COOKIE = 'afterturn-preview';
const COOKIE_LIFETIME_SECONDS = 7 * 24 * 60 * 60;

export interface SignIn {
  /** It is empty for the owner of the token file. */
  deviceId: string;
  /** The origin of the app, which alone may frame the preview and get its messages. */
  app: string;
}

export const isSignInCookie = (cookie: string) => cookie.replace(/^__Host-/, '').startsWith(`${COOKIE}=`);

/** Browsers send a cookie to every port of a host, so previews that differ only by port share one. */
const scopeOf = ({ origin }: Site) => new URL(origin).hostname;

export class SignIns {
  readonly #access: Access;
  readonly #codes = new Map<string, SignIn & { origin: string; expiresAt: number }>();

  constructor(access: Access) {
    this.#access = access;
  }

  createCode(origin: string, app: string, { id: deviceId = '' }: Caller): { code: string; expiresAt: number } {
    const code = randomBytes(32).toString('base64url');
    const expiresAt = Date.now() + CODE_LIFETIME_MS;
    this.#codes.set(code, { deviceId, app, origin, expiresAt });
    if (this.#codes.size > LIMITS.previewOrigins) this.#codes.delete(this.#codes.keys().next().value ?? '');
    return { code, expiresAt };
  }

  /** Returns nothing if the code is used, expired or for another preview, or if its device was revoked. */
  redeem(site: Site, code: string): { app: string; cookie: string } | undefined {
    const grant = this.#codes.get(code);
    this.#codes.delete(code);
    if (grant?.origin !== site.origin || grant.expiresAt < Date.now() || !this.#admits(site, grant)) return undefined;
    const claim = Buffer.from(`${grant.deviceId} ${grant.app}`).toString('base64url');
    const value = `${COOKIE}=${claim}.${this.#signature(site, claim)}`;
    const common = `Path=/; Max-Age=${COOKIE_LIFETIME_SECONDS}; HttpOnly; Secure`;
    const cookie =
      site.kind === 'localhost'
        ? `${value}; ${common}; Domain=${scopeOf(site)}; SameSite=None; Partitioned`
        : `__Host-${value}; ${common}; SameSite=Lax`;
    return { app: grant.app, cookie };
  }

  /** The page can add cookies of the same name, so each one is tried. */
  find(site: Site, cookies: string[]): SignIn | undefined {
    for (const cookie of cookies.filter(isSignInCookie)) {
      const [, claim, signature] = /=([\w-]+)\.([\w-]{43})$/.exec(cookie) ?? [];
      if (!claim || !signature) continue;
      if (!timingSafeEqual(Buffer.from(signature), Buffer.from(this.#signature(site, claim)))) continue;
      const [deviceId = '', app = ''] = Buffer.from(claim, 'base64url').toString().split(' ');
      if (this.#admits(site, { deviceId, app })) return { deviceId, app };
    }
    return undefined;
  }

  #signature(site: Site, claim: string): string {
    return this.#access.sign(`preview ${scopeOf(site)} ${claim}`);
  }

  /** As for calls, only paired devices are admitted at an address other than loopback. */
  #admits({ kind }: Site, { deviceId }: SignIn): boolean {
    const device = deviceId ? this.#access.device(deviceId) : undefined;
    return kind === 'localhost' ? !deviceId || !!device : !!device?.paired && !device.loopbackOnly;
  }
}
