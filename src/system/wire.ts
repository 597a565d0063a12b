import type { Socket } from 'node:net';
import { LIMITS } from '../protocol/limits.ts';
import type { Wire } from '../protocol/link.ts';
import { readLines } from './lines.ts';
import type { Log } from './log.ts';

export interface WireListener<Frame> {
  frame(frame: Frame): void;
  closed(): void;
}

/** Sends and receives JSON lines over a socket. Any error closes the connection; the next one replays what was lost. */
export function socketWire<Out, In>(socket: Socket, on: WireListener<In>, log: Log): Wire<Out> {
  readLines(socket, 2 * LIMITS.agentFrameBytes, (line) => {
    try {
      if (!socket.destroyed) on.frame(JSON.parse(line));
    } catch (error) {
      log('dropping the link after a bad frame', error);
      socket.destroy();
    }
  });
  socket.on('error', () => socket.destroy()).on('close', () => on.closed());
  return {
    send: (frame) => void socket.write(`${JSON.stringify(frame)}\n`),
    close: () => socket.destroySoon(),
  };
}
