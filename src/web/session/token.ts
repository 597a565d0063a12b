// The credential lives in localStorage, which is kept per port; a cookie would also go to every dev server on this host.
import { Client } from '../../client/client.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { Stored } from '../ui/storage.ts';

export const token = new Stored<string | undefined>('token', undefined);

export function codeIn(link: string): string | undefined {
  return new URLSearchParams(link.split('#')[1]).get('code') ?? undefined;
}

/** Gives the reason if it fails. */
export async function signIn(code: string): Promise<string | undefined> {
  try {
    token.set((await new Client({ url: location.origin, token: '' }).call('signIn', { code })).token);
    return undefined;
  } catch (error) {
    const isRefused = error instanceof AfterturnError && error.code === 'unauthorized';
    return isRefused ? 'That link has expired or was already used.' : messageOf(error);
  }
}

export async function signInFromAddress(): Promise<string | undefined> {
  const code = codeIn(location.hash);
  if (!code) return undefined;
  history.replaceState(null, '', location.pathname);
  return signIn(code);
}
