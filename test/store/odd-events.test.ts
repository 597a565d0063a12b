// Events that no runner has checked, or that its check has missed, on their way into the real store.
import { expect, test } from 'vitest';
import { Engine } from '../../src/daemon/core/engine.ts';
import { Feed } from '../../src/daemon/core/feed.ts';
import { Reader } from '../../src/daemon/core/reader.ts';
import { Thread } from '../../src/protocol/records.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';

/** Two threads in mid-turn. `events` come from the first one's agent, in one batch with both turns' ends. */
function ingested(events, { isOwnBuild }) {
  const store = new Store(new Database(':memory:'));
  const engine = new Engine({
    store,
    feed: new Feed(),
    clock: { now: () => 1, after: () => () => {} },
    log() {},
    idleReleaseMs: 1000,
    maxLiveAgents: 2,
    canSteer: () => true,
    catalogReported() {},
  });
  engine.noteRunnerBuild(isOwnBuild);
  const ids = ['odd', 'other'];
  for (const id of ids) {
    engine.create({ id, agent: 'claude', cwd: '/project', settings: {} });
    engine.act(id, { type: 'warm' });
  }
  const batch = [
    ...ids.map((id) => [id, { type: 'turn.started', id, messageIds: [] }]),
    ...events.map((event) => ['odd', event]),
    ...ids.map((id) => [id, { type: 'turn.ended', id, status: 'completed' }]),
  ];
  engine.ingest(
    batch.map(([threadId, event], at) => ({
      seq: at + 1,
      at,
      threadId,
      run: engine.state(threadId).head.run.id,
      event,
    })),
  );
  const [odd, other] = ids.map((id) => Thread.parse(new Reader(engine, store).thread(id, {})));
  expect([odd.turns[0].status, other.turns[0].status]).toEqual(['completed', 'completed']);
  expect(store.getMeta('cursor').seq).toBe(batch.length);
  return odd;
}

const added = (item) => ({ type: 'item.added', item: { status: 'completed', ...item } });
const TOOL = { kind: 'tool', name: 'Edit', category: 'edit', title: 'a.txt' };
const UNSTORABLE = [
  { type: 'used', call: null, usage: { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 } },
  added({ id: null, kind: 'text', text: 'No id' }),
  added({ ...TOOL, id: 'one', output: null }),
  added({ ...TOOL, id: 'two', diffs: [{ path: 'a.txt' }] }),
  added({ id: 'last', kind: 'text', text: 'Sound' }),
];
const shown = ({ turns }) => turns[0].items.map(({ kind, text }) => (kind === 'text' ? text : kind));

test("an older runner's events are repaired by the daemon", () => {
  expect(shown(ingested(UNSTORABLE, { isOwnBuild: false }))).toEqual(['No id', 'tool', 'tool', 'Sound']);
});

test('events that cannot be stored are skipped with one notice, and hold nothing up', () => {
  expect(shown(ingested(UNSTORABLE, { isOwnBuild: true }))).toEqual(['notice', 'Sound']);
});

test('no task becomes its own ancestor', () => {
  const started = (id: string, parentId: string) => ({
    type: 'task.started',
    task: { id, parentId, kind: 'subagent', title: id },
  });
  const { tasks } = ingested([started('a', 'a'), started('b', 'c'), started('c', 'b')], { isOwnBuild: true });
  expect(tasks.map(({ parentId }) => parentId)).toEqual([undefined, 'c', undefined]);
});
