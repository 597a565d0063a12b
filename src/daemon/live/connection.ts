// One client's live connection. It does not depend on the transport.

import { AfterturnError } from '../../protocol/errors.ts';
import type { LiveRequest } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ListFrame, ThreadFrame } from '../../protocol/live.ts';
import type { Core } from '../core/feature.ts';
import type { PageSize } from '../core/reader.ts';
import type { Machines } from '../machines/machines.ts';

const MAX_WAITING_REQUESTS = 1000;

export interface Sink {
  send(json: string): void;
  /** Bytes given to `send` that the client has not taken yet. */
  backlog(): number;
  close(): void;
}

export interface LiveConnection {
  ask(request: LiveRequest): void;
  /** Call when the backlog has emptied. */
  drained(): void;
  end(): void;
}

type Sources = Pick<Core, 'feed' | 'reader'>;

/** Queues nothing for a client that has fallen behind. The client gets a resync when it starts reading again. */
function pacer(sink: Sink, resync: () => void) {
  let behind = false;
  return {
    keepsUp(): boolean {
      behind ||= sink.backlog() > LIMITS.clientBacklogBytes;
      return !behind;
    },
    drained(): void {
      if (!behind) return;
      behind = false;
      resync();
    },
  };
}

export function followThread(
  { feed, reader }: Sources,
  sink: Sink,
  id: string,
  from: number | undefined,
  size: PageSize,
  /** If the client is another daemon, this is its name for this machine. */
  machine?: string,
): LiveConnection {
  let cursor = from;
  const requests: LiveRequest[] = [];

  function send(frame: ThreadFrame, json = JSON.stringify(frame)): void {
    if (frame.type === 'snapshot') cursor = frame.thread.cursor;
    if (frame.type === 'changes') cursor = frame.cursor;
    const isMarked = machine && frame.type === 'snapshot';
    sink.send(isMarked ? JSON.stringify({ ...frame, thread: { ...frame.thread, machine } }) : json);
    if (frame.type === 'deleted') sink.close();
    if (frame.type === 'reset') resync();
  }

  function sendRead(read: () => ThreadFrame): void {
    try {
      send(read());
    } catch (error) {
      if (!(error instanceof AfterturnError) || error.code !== 'not_found') throw error;
      send({ type: 'deleted' });
    }
  }

  function page(request: LiveRequest): ThreadFrame {
    if (request.type === 'turns')
      return { type: request.type, before: request.before, after: request.after, page: reader.turns(id, request) };
    const { type, turnId, taskId, before } = request;
    return { type, turnId, taskId, before, page: reader.items(id, request) };
  }

  function answerRequests(atLeast = 0): void {
    for (let count = 0; requests.length && (count < atLeast || pace.keepsUp()); count++)
      sendRead(() => page(requests.shift() as LiveRequest));
  }

  function resync(): void {
    sendRead(() => reader.resync(id, cursor, size));
    // A resync alone can fill the backlog again. Answering at least one request keeps them from waiting for ever.
    answerRequests(1);
  }

  const pace = pacer(sink, resync);
  resync();
  return {
    ask(request) {
      if (requests.push(request) > MAX_WAITING_REQUESTS) sink.close();
      else answerRequests();
    },
    drained: pace.drained,
    end: feed.followThread(id, (frame, json) => pace.keepsUp() && send(frame, json)),
  };
}

/** Without `machines`, the list has only this machine's own threads. */
export function followList({ feed, reader }: Sources, sink: Sink, machines?: Machines): LiveConnection {
  const firstPage = (): ListFrame => machines?.firstPage() ?? { type: 'threads', ...reader.list({}) };
  const resync = () => sink.send(JSON.stringify(firstPage()));
  const pace = pacer(sink, resync);
  const pass = (_: ListFrame, json: string) => pace.keepsUp() && sink.send(json);
  resync();
  const ends = [feed.followList(pass), machines?.follow(pass)];
  return {
    ask: () => sink.close(),
    drained: pace.drained,
    end() {
      for (const end of ends) end?.();
    },
  };
}
