// One client's live connection, whatever carries it.
import { AfterturnError } from '../../protocol/errors.ts';
import type { LiveAsk } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ListFrame, ThreadFrame } from '../../protocol/live.ts';
import type { Feed } from '../core/feed.ts';
import type { PageSize, Reader } from '../core/reader.ts';
import type { Machines } from '../machines/machines.ts';

const MAX_WAITING_ASKS = 1000;

export interface Sink {
  send(json: string): void;
  /** Bytes given to `send` that the client has not taken yet. */
  backlog(): number;
  close(): void;
}

export interface LiveSession {
  ask(ask: LiveAsk): void;
  /** Call when the backlog has emptied. */
  drained(): void;
  end(): void;
}

interface Sources {
  feed: Feed;
  reader: Reader;
}

/** Skips a client that has fallen behind instead of queueing for it, and catches it up when it reads again. */
function pacer(sink: Sink, catchUp: () => void) {
  let behind = false;
  return {
    keepsUp(): boolean {
      behind ||= sink.backlog() > LIMITS.clientBacklogBytes;
      return !behind;
    },
    drained(): void {
      if (!behind) return;
      behind = false;
      catchUp();
    },
  };
}

export function followThread(
  { feed, reader }: Sources,
  sink: Sink,
  id: string,
  from: number | undefined,
  size: PageSize,
  /** For another daemon: its name for this machine. */
  machine?: string,
): LiveSession {
  let cursor = from;
  const asks: LiveAsk[] = [];

  function send(frame: ThreadFrame, json = JSON.stringify(frame)): void {
    if (frame.type === 'snapshot') cursor = frame.thread.cursor;
    if (frame.type === 'changes') cursor = frame.cursor;
    const isMarked = machine && frame.type === 'snapshot';
    sink.send(isMarked ? JSON.stringify({ ...frame, thread: { ...frame.thread, machine } }) : json);
    if (frame.type === 'deleted') sink.close();
    if (frame.type === 'reset') catchUp();
  }

  function sendRead(read: () => ThreadFrame): void {
    try {
      send(read());
    } catch (error) {
      if (!(error instanceof AfterturnError) || error.code !== 'not_found') throw error;
      send({ type: 'deleted' });
    }
  }

  function page(ask: LiveAsk): ThreadFrame {
    if (ask.type === 'turns')
      return { type: ask.type, before: ask.before, after: ask.after, page: reader.turns(id, ask) };
    const { type, turnId, taskId, before } = ask;
    return { type, turnId, taskId, before, page: reader.items(id, ask) };
  }

  function answerAsks(atLeast = 0): void {
    for (let count = 0; asks.length && (count < atLeast || pace.keepsUp()); count++)
      sendRead(() => page(asks.shift() as LiveAsk));
  }

  function catchUp(): void {
    sendRead(() => reader.catchUp(id, cursor, size));
    // Catching up can fill the backlog by itself, and would then be repeated for ever.
    answerAsks(1);
  }

  const pace = pacer(sink, catchUp);
  catchUp();
  return {
    ask(ask) {
      if (asks.push(ask) > MAX_WAITING_ASKS) sink.close();
      else answerAsks();
    },
    drained: pace.drained,
    end: feed.followThread(id, (frame, json) => pace.keepsUp() && send(frame, json)),
  };
}

/** Without `machines`, only this machine's own threads. */
export function followList({ feed, reader }: Sources, sink: Sink, machines?: Machines): LiveSession {
  const firstPage = (): ListFrame => machines?.firstPage() ?? { type: 'threads', ...reader.list({}) };
  const catchUp = () => sink.send(JSON.stringify(firstPage()));
  const pace = pacer(sink, catchUp);
  const pass = (_: ListFrame, json: string) => pace.keepsUp() && sink.send(json);
  catchUp();
  const ends = [feed.followList(pass), machines?.follow(pass)];
  return {
    ask: () => sink.close(),
    drained: pace.drained,
    end() {
      for (const end of ends) end?.();
    },
  };
}
