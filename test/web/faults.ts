// A network and a hand that misbehave.
import { once } from 'node:events';
import net from 'node:net';
import type { Locator } from 'playwright-core';
import { onTestFinished } from 'vitest';
import type { Host } from '../support/host.ts';

/** Its second half lands on whatever is at that place once `between` has resolved. */
export async function doubleClick(control: Locator, between?: () => Promise<unknown>): Promise<void> {
  const { mouse } = control.page();
  await control.click();
  await between?.();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** A way to the host that can drop bytes, in either direction, while it closes nothing. */
export async function lossyNetwork(host: Host) {
  const drops = { requests: false, answers: false };
  const sockets = new Set<net.Socket>();
  let dropped = '';
  const drop = (bytes: Buffer) => {
    dropped += bytes;
  };
  const server = net.createServer((near) => {
    const far = net.connect(Number(new URL(host.url).port), '127.0.0.1');
    for (const [from, to, direction] of [
      [near, far, 'requests'],
      [far, near, 'answers'],
    ] as const) {
      sockets.add(from);
      from.on('data', (bytes) => (drops[direction] ? drop(bytes) : to.write(bytes)));
      from.on('error', () => {}).on('close', () => drops[direction] || to.end());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  function restore() {
    Object.assign(drops, { requests: false, answers: false });
    // A stream with a hole in it is of no use.
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  }
  onTestFinished(() => {
    restore();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    dropAnswers: () => Object.assign(drops, { answers: true }),
    dropAll: () => Object.assign(drops, { requests: true, answers: true }),
    dropped: () => dropped,
    restore,
  };
}
