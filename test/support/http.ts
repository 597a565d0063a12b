import http from 'node:http';
import { text } from 'node:stream/consumers';
import type { Host } from './host.ts';

export const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

/** A request to the test's own daemon exactly as given, for what the typed client would never send. */
export function rawRequest(host: Host, route: string, { headers = {}, body = undefined, token = host.token } = {}) {
  const [method, path] = route.split(' ');
  const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
  return new Promise<{ status: number; headers?: object; body?: string; error?: object }>((resolve, reject) => {
    http
      .request(host.url, { method, path, headers: all, agent: false }, async (response) => {
        const answer = await text(response);
        const error = answer.startsWith('{"error"') ? JSON.parse(answer).error : undefined;
        resolve({ status: response.statusCode, headers: response.headers, body: answer, error });
      })
      .on('upgrade', ({ statusCode, headers: answered }, socket) => {
        socket.destroy();
        resolve({ status: statusCode, headers: answered });
      })
      .on('socket', (socket) => socket.on('error', reject))
      .end(body);
  });
}
