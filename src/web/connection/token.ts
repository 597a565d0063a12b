// The token is kept in localStorage, which is separate for each port. A cookie would also go to local dev servers.

import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { t } from '../language/text.ts';
import { choosePlace } from '../shell/routes.ts';
import { Stored } from '../ui/storage.ts';
import { PageClient, QUIETLY } from './page-client.ts';

const SIGN_IN_TIMEOUT_MS = 20_000;

export const token = new Stored<string | undefined>('token', undefined);

export function codeIn(link: string): string | undefined {
  return new URLSearchParams(link.split('#')[1]).get('code') ?? undefined;
}

/** Names this browser for the device list. Order matters: Edge's user agent also contains "Chrome" and "Safari". */
function deviceName(): string {
  const named = (names: string[]) => names.find((name) => navigator.userAgent.includes(name));
  // not translated: product names
  const browser = named(['Firefox', 'Edg', 'Chrome', 'Safari'])?.replace('Edg', 'Edge') ?? t('Browser');
  // not translated: product names
  const system = named(['iPhone', 'iPad', 'Android', 'Windows', 'Mac', 'Linux']);
  return system ? t('{browser} on {system}', { browser, system }) : browser;
}

/** Exchanges a sign-in code for a token. Returns an error message if that fails. */
export async function signIn(code: string): Promise<string | undefined> {
  const anonymous = new PageClient({ url: location.origin, token: '' });
  const signal = AbortSignal.timeout(SIGN_IN_TIMEOUT_MS);
  try {
    token.set((await anonymous.call('signIn', { code, name: deviceName() }, undefined, { ...QUIETLY, signal })).token);
    return undefined;
  } catch (error) {
    if (signal.aborted) return t('Afterturn does not answer. Open the link again when it is back.');
    const isRefused = error instanceof AfterturnError && error.code === 'unauthorized';
    return isRefused ? t('That link has expired or was already used.') : messageOf(error);
  }
}

export async function signInFromAddress(): Promise<string | undefined> {
  const code = codeIn(location.hash);
  if (!code) return undefined;
  const folder = new URLSearchParams(location.hash.slice(1)).get('folder');
  history.replaceState(null, '', location.pathname);
  const problem = await signIn(code);
  // Any web page can link here, so the link's folder is used only if its code was valid.
  if (folder && !problem) choosePlace(folder);
  return problem;
}
