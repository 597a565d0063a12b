// Stands in for a webhook's server, and over TLS for a push service with the browser behind it.
import { execFileSync } from 'node:child_process';
import { createDecipheriv, createECDH, hkdfSync, randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { reservePort } from '../support/ports.ts';
import { scratchFolder } from '../support/scratch.ts';

export const eventually = <Value>(read: () => Value) => expect.poll(read);

/**
 * A path of `/NNN` is answered with that status, `/NNN/MMM` first with one and then the other, and `/silent` never.
 * A path in `answers` is answered by its function.
 */
export async function receiver({ tls = false, answers = {} } = {}) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((file) => path.join(scratchFolder(), file));
  const kind =
    '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=push -addext subjectAltName=IP:127.0.0.1';
  if (tls) execFileSync('openssl', ['req', ...kind.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const server = tls
    ? https.createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) })
    : http.createServer();
  const requests = [];
  const arrivals = new EventEmitter();
  server.on('request', async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await buffer(request) });
    const statuses = request.url.slice(1).split('/');
    const status = Number(statuses[at(request.url).length - 1] ?? statuses.at(-1)) || 201;
    if (answers[request.url]) answers[request.url](response);
    else if (request.url !== '/silent') response.writeHead(status, { location: '/moved' }).end();
    arrivals.emit('request');
  });
  const { port, release } = await reservePort();
  onTestFinished(release);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const at = (route: string) => requests.filter((request) => request.path === route);
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    goDown: () => once(server.close(), 'close'),
    comeBack: () => once(server.listen(port, '127.0.0.1'), 'listening'),
    cert,
    at,
    /** What was posted to `/`, once there are that many. */
    async posts(count = 0) {
      while (at('/').length < count) await once(arrivals, 'request');
      return at('/').map(({ body }) => JSON.parse(body));
    },
  };
}

/** A browser's subscription, which decrypts as RFC 8291 says. */
export function subscriber(endpoint: string) {
  const curve = createECDH('prime256v1');
  const [own, auth] = [curve.generateKeys(), randomBytes(16)];
  const derive = (secret, salt, info, bytes: number) => Buffer.from(hkdfSync('sha256', secret, salt, info, bytes));
  return {
    subscription: { endpoint, keys: { p256dh: own.toString('base64url'), auth: auth.toString('base64url') } },
    decrypt(body: Buffer) {
      const [salt, sender] = [body.subarray(0, 16), body.subarray(21, 86)];
      const secret = derive(
        curve.computeSecret(sender),
        auth,
        Buffer.concat([Buffer.from('WebPush: info\0'), own, sender]),
        32,
      );
      const key = derive(secret, salt, 'Content-Encoding: aes128gcm\0', 16);
      const cipher = createDecipheriv('aes-128-gcm', key, derive(secret, salt, 'Content-Encoding: nonce\0', 12));
      cipher.setAuthTag(body.subarray(-16));
      const padded = Buffer.concat([cipher.update(body.subarray(86, -16)), cipher.final()]);
      return JSON.parse(padded.subarray(0, padded.lastIndexOf(2)).toString());
    },
  };
}
