import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { mergingDeltas } from '../../src/daemon/runner/gathering.ts';
import { socketWire } from '../../src/system/wire.ts';

const deltas = (lastCommand: number, ...seqs: number[]) => ({
  type: 'events',
  events: seqs.map((seq) => ({ seq, event: { type: 'item.appended' } })),
  lastCommand,
});

test("deltas that piled up are taken in together, in their order among the runner's other frames", async () => {
  const socket = new PassThrough();
  const heard = [];
  socketWire(
    socket,
    mergingDeltas({ frame: (frame) => heard.push(frame), closed: () => heard.push('closed') }),
    console.error,
  );
  const arrive = async (...frames) => {
    const read = once(socket, 'data');
    socket.write(frames.map((frame) => `${JSON.stringify(frame)}\n`).join(''));
    await read;
    return heard.splice(0);
  };
  const ended = { type: 'events', events: [{ seq: 8, event: { type: 'turn.ended' } }], lastCommand: 2 };
  expect(await arrive(deltas(0, 1))).toEqual([deltas(0, 1)]);
  expect(await arrive(deltas(0, 2), deltas(1, 3, 4), { type: 'pong' }, deltas(1, 5), deltas(2, 6))).toEqual([
    deltas(1, 2, 3, 4),
    { type: 'pong' },
    deltas(2, 5, 6),
  ]);
  expect(await arrive(deltas(2, 7), ended)).toEqual([deltas(2, 7), ended]);
});
