// Previews share the app's ports under other host names, so each request is sorted before the API's own checks.
import type { IncomingMessage } from 'node:http';
import { type PortRules, withoutPort } from './guard.ts';

const PREVIEW_HOST = /^(?:sign-in\.)?p\d+-[0-9a-f]{16}\.(.+)$/;

export function isForPreview({ headers: { host = '' } }: IncomingMessage, { hosts }: PortRules): boolean {
  const parent = PREVIEW_HOST.exec(withoutPort(host))?.[1];
  return parent !== undefined && hosts.includes(parent);
}

/** Where the previews of an app at this host can be, as sources of a content security policy. */
export function previewSources(host: string, { pairedOnly }: PortRules): string {
  if (!pairedOnly) return 'http://*.localhost:*';
  const name = withoutPort(host);
  // A policy cannot name an IPv6 address.
  if (name.startsWith('[')) return 'https:';
  return `https://${name}:* https://*.${name}:*`;
}
