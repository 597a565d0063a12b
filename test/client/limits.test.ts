import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { LiveLink } from '../../src/client/live-link.ts';
import { HEARTBEAT_MS } from '../../src/protocol/live.ts';

beforeEach(() => {
  vi.useFakeTimers();
  // Node's own runs on a timer that cannot be faked.
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    const limit = new AbortController();
    setTimeout(() => limit.abort(), ms);
    return limit.signal;
  });
});
afterEach(() => void vi.useRealTimers().restoreAllMocks());

/** A daemon that answers `status` while it is up, and no other call. Nothing is ever closed. */
function silentNetwork() {
  const network = { isUp: true, sockets: [] };
  const transport = {
    request: (url, { signal }) =>
      network.isUp && url.includes('/status')
        ? Promise.resolve({ status: 200, body: Buffer.from('{}') })
        : new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    connect(_url, _protocols, on) {
      network.sockets.push(on);
      return { send() {}, close() {} };
    },
  };
  return { network, client: new Client({ url: 'http://daemon', token: '', transport }) };
}

test('a slow call is waited for while the daemon answers others, and given up once it does not', async () => {
  const { network, client } = silentNetwork();
  const failed = vi.fn();
  client.call('push', { threadId: 'one' }).catch(failed);
  await vi.advanceTimersByTimeAsync(10 * 60_000);
  expect(failed).not.toHaveBeenCalled();
  network.isUp = false;
  await vi.advanceTimersByTimeAsync(30_000);
  expect(failed.mock.lastCall[0].message).toMatch(/no answer in time.*Check whether/);
});

test('a live link allows a slow frame more time, and is as quick as before once it has come', async () => {
  const { network, client } = silentNetwork();
  const lost = vi.fn();
  const link = new LiveLink(client, { query: () => ({}), frame() {}, lost });
  const beat = () => network.sockets.at(-1).frame('{"type":"heartbeat"}');
  const isLostWithin = async (beats: number) => {
    lost.mockClear();
    await vi.advanceTimersByTimeAsync(beats * HEARTBEAT_MS + 1000);
    return lost.mock.calls.length > 0;
  };
  expect([await isLostWithin(2), await isLostWithin(3)]).toEqual([true, false]);
  beat();
  expect(await isLostWithin(2)).toBe(true);

  network.isUp = false;
  await isLostWithin(100);
  const sockets = network.sockets.length;
  network.isUp = true;
  await isLostWithin(1);
  expect(network.sockets).toHaveLength(sockets + 1);
  expect(await isLostWithin(2)).toBe(true);

  await isLostWithin(0);
  beat();
  link.reconnectIfSilent(Date.now() - 1);
  expect(lost).not.toHaveBeenCalled();
  link.reconnectIfSilent(Date.now() + 1);
  expect(lost).toHaveBeenCalled();
  link.close();
});
