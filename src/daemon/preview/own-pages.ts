// The little that Afterturn itself serves on a preview's origin.
import { readFile } from 'node:fs/promises';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import path from 'node:path';
import { PREVIEW_PATHS } from '../../protocol/preview.ts';
import { builtFile } from '../../system/build.ts';
import { type SiteCookies, stampName } from './cookies.ts';
import { frameAncestors, type Visit } from './headers.ts';

const RETRY_SECONDS = 2;

const escaped = (text: string) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

interface Notice {
  status: number;
  text: string;
  /** If it is given, only this app may frame the notice. */
  app?: string;
  link?: string;
  retries?: boolean;
}

export function sendNotice(response: ServerResponse, { status, text, app, link, retries }: Notice): void {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'cache-control': 'no-store',
    'content-security-policy': `default-src 'none'; style-src 'unsafe-inline'; ${app ? frameAncestors(app) : ''}`,
    ...(retries && { refresh: String(RETRY_SECONDS) }),
  });
  response.end(`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Preview</title>
<p style="margin: 30vh 24px 0; font: 15px/1.6 system-ui; text-align: center">${escaped(text)}
${link ? `<a href="${escaped(link)}">Continue to the preview</a>` : ''}</p>`);
}

export async function sendScript(response: ServerResponse): Promise<void> {
  const script = await readFile(path.join(builtFile('web'), 'preview-page.js'));
  response.writeHead(200, {
    'content-type': 'text/javascript; charset=utf-8',
    'cache-control': 'private, max-age=600',
  });
  response.end(script);
}

/** The page's script sends this to the page's own path, so that the browser picks and places cookies as for the page. */
export const COOKIE_HEADER = 'afterturn-cookie';

/** Serves a read of `document.cookie`, or an assignment if the header has one. */
export function sendCookies(cookies: SiteCookies, { headers }: IncomingMessage, response: ServerResponse): void {
  const text = new URLSearchParams(String(headers[COOKIE_HEADER])).get('set');
  // Node reads and writes headers as Latin-1, and browsers keep a script's cookies as UTF-8.
  const setCookies = text === null ? [] : cookies.fromScript(headers, Buffer.from(text).toString('latin1'));
  response.writeHead(200, {
    'content-type': 'text/plain; charset=utf-8',
    'cache-control': 'no-store',
    'cross-origin-resource-policy': 'same-origin',
    'set-cookie': setCookies,
    [COOKIE_HEADER]: 'done',
  });
  response.end(Buffer.from(cookies.forScript(headers), 'latin1'));
}

export function scriptTag({ site, app }: Visit, ports: number[], headers: IncomingHttpHeaders): string {
  // A page whose policy allows scripts by nonce would refuse this one without it.
  const nonce = /script-src[^;,]*'nonce-([\w+/=-]+)'/.exec(String(headers['content-security-policy']))?.[1] ?? '';
  const settings = { app, port: site.port, ports, stamp: stampName(site), isThirdParty: site.kind === 'localhost' };
  return `<script src="${PREVIEW_PATHS.script}" nonce="${nonce}" data-settings="${escaped(JSON.stringify(settings))}"></script>`;
}
