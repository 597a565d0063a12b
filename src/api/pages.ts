// Serves the web app. Its files hold no data, so they need no token.
import type { IncomingMessage, ServerResponse } from 'node:http';
import sirv from 'sirv';
import { builtFile } from '../system/build.ts';
import type { PortRules } from './guard.ts';
import { previewSources } from './preview.ts';

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Highlighted code and diagrams carry style attributes.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "manifest-src 'self'",
  "worker-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

const serve = sirv(builtFile('web'), {
  // Reads the disk on each request, so that files are served correctly after an upgrade under a running daemon.
  dev: true,
  single: true,
  etag: true,
  brotli: true,
  gzip: true,
  setHeaders(response, path) {
    response.setHeader(
      'cache-control',
      path.startsWith('/assets/') ? 'public, max-age=31536000, immutable' : 'no-cache',
    );
    response.setHeader('referrer-policy', 'no-referrer');
    response.setHeader('x-content-type-options', 'nosniff');
  },
});

export function servePage(request: IncomingMessage, response: ServerResponse, rules: PortRules): void {
  const previews = previewSources(request.headers.host ?? '', rules);
  const policy = `${CONTENT_SECURITY_POLICY}; connect-src 'self' ${previews}; frame-src ${previews}`;
  response.setHeader('content-security-policy', policy);
  serve(request, response);
}
