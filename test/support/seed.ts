// Fills a data folder through the production rules and store, far faster than an agent could.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { Engine } from '../../src/daemon/core/engine.ts';
import { Feed } from '../../src/daemon/core/feed.ts';
import type { AgentEvent } from '../../src/protocol/events.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';
import { systemClock } from '../../src/system/clock.ts';
import type { ThreadInput } from '../../src/thread/input.ts';
import type { NewThread } from '../../src/thread/state.ts';

export interface Seeder {
  thread(title?: string, fields?: Partial<NewThread>): string;
  /** Gives the rules an input that a feature would give. */
  act(threadId: string, input: ThreadInput): void;
  /** One whole turn: the user asks, and the agent does what `events` say, in batches of `batchSize`. It returns the turn's id. */
  turn(threadId: string, asked: string, events: AgentEvent[], batchSize?: number): string;
}

class UnsyncedDatabase extends Database {
  transaction(_synced: boolean, work: () => void) {
    super.transaction(false, work);
  }
}

export const textItem = (text: string): AgentEvent => ({
  type: 'item.added',
  item: { id: randomUUID(), kind: 'text', status: 'completed', text },
});

export const commandItem = (title: string, output: string): AgentEvent => ({
  type: 'item.added',
  item: {
    id: randomUUID(),
    kind: 'tool',
    name: 'Bash',
    category: 'command',
    status: 'completed',
    title,
    input: title,
    output,
  },
});

export const storedBytes = ({ paths }) =>
  ['', '-wal'].reduce(
    (sum, suffix) => sum + (fs.statSync(paths.database + suffix, { throwIfNoEntry: false })?.size ?? 0),
    0,
  );

/** No daemon may run on the folder meanwhile. */
export function seed<Result>({ paths, cwd }, fill: (seeder: Seeder) => Result): Result {
  const store = new Store(new UnsyncedDatabase(paths.database));
  const engine = new Engine({
    store,
    feed: new Feed(),
    clock: systemClock,
    log: console.error,
    idleReleaseMs: 1,
    maxLiveAgents: Number.POSITIVE_INFINITY,
    canSteer: () => true,
    catalogReported() {},
  });
  const result = fill({
    act: (threadId, input) => void engine.act(threadId, input),
    thread(title, fields) {
      const id = randomUUID();
      engine.create({ id, agent: 'claude', cwd, title, settings: {}, ...fields });
      return id;
    },
    turn(threadId, text, events, batchSize = Number.POSITIVE_INFINITY) {
      const id = randomUUID();
      engine.act(threadId, { type: 'send', message: { id, text, attachments: [], whenBusy: 'queue' } });
      const run = engine.state(threadId).head.run.id;
      const { seq, lastCommand } = engine.ledger.cursor;
      const all = [
        { type: 'turn.started', id, messageIds: [id] },
        // A turn ends only once, so the first of these ends counts.
        ...events.map((event) => (event.type === 'turn.ended' ? { ...event, id } : event)),
        { type: 'turn.ended', id, status: 'completed' },
        { type: 'exited' },
      ];
      const numbered = all.map((event, at) => ({ seq: seq + at + 1, at: Date.now(), threadId, run, event }));
      for (let start = 0; start < numbered.length; start += batchSize) {
        engine.ingest(numbered.slice(start, start + batchSize), lastCommand);
        engine.flush();
      }
      return id;
    },
  });
  engine.close();
  // This is history: nobody is waiting to be told of it.
  store.db.run('DELETE FROM notifications');
  store.db.close();
  return result;
}
