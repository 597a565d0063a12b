import { request } from 'node:http';
import type { Socket, Transport } from './transport.ts';

/** Uses `node:http` and `ws`: Node 20 has no WebSocket, and its `fetch` loads slower than `afterturn ls` runs. */
export const nodeTransport: Transport = {
  request: (url, { body, ...options }) =>
    new Promise((resolve, reject) => {
      const outgoing = request(url, options, (response) => {
        response
          .toArray()
          .then((parts) => resolve({ status: response.statusCode ?? 0, body: Buffer.concat(parts) }), reject);
      });
      outgoing
        // Node removes its error listener after an early error response, although an upload may still be writing.
        .on('socket', (socket) => outgoing.reusedSocket || socket.on('error', () => {}))
        .on('error', reject)
        .end(body);
    }),

  connect(url, protocols, on): Socket {
    const opening = import('ws').then(({ WebSocket }) =>
      // The daemon limits frame size by paging. A limit here would only turn a long reply into a reconnect loop.
      new WebSocket(url, protocols, { maxPayload: 0, perMessageDeflate: false })
        .on('message', (data) => on.frame(String(data)))
        .on('close', () => on.closed())
        // A `close` event follows every error, and is handled above.
        .on('error', () => {}),
    );
    return {
      send: (text) => void opening.then((socket) => socket.send(text)),
      close: () => void opening.then((socket) => socket.terminate()),
    };
  },
};
