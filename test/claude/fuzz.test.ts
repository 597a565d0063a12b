// Whatever comes, in whatever order, the translator's events stay well formed and the next turn works.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recording, replay, trace } from './replay.ts';
import { SCENES } from './scenes.ts';

const recordings = Object.keys(SCENES).map(recording);
const anySignal = fc.constantFrom(...recordings.flat());

function damaged(signal, at: number, value: unknown) {
  const keys = Object.keys(signal).filter((key) => key !== 'uuid');
  return { ...signal, [keys[at % keys.length]]: value };
}

const mishap = fc.oneof(
  fc.constant(() => []),
  fc.constant((signal) => [signal, signal]),
  anySignal.map((other) => (signal) => [other, signal]),
  fc
    .record({ type: fc.oneof(fc.constant('system'), fc.string()), subtype: fc.string() })
    .map((odd) => (signal) => [odd, signal]),
  // What the connection itself reports is not the CLI's to damage.
  fc.tuple(fc.nat(), fc.jsonValue({ maxDepth: 1 })).map(([at, value]) => (signal) => [
    String(signal.type).startsWith('host.') ? signal : damaged(signal, at, value),
  ]),
);

/** The first rule that the events break. */
function breach(events): string | undefined {
  let turn: string | undefined;
  const [items, tasks] = [new Set(), new Set()];
  for (const event of events) {
    const { type, id, item, task } = event;
    if (type === 'turn.started' && turn !== undefined) return 'turns overlap';
    if (type === 'turn.ended' && id !== turn) return 'a turn that is not open ends';
    if (type === 'message.delivered' && turn === undefined) return 'a message joins no turn';
    if (item && item.kind !== 'notice' && !item.taskId && turn === undefined) return 'output outside a turn';
    if ((type === 'item.appended' || type === 'item.updated') && !items.has(id)) return `${type} for no item`;
    if (type === 'task.ended' && !tasks.delete(id)) return 'a task that is not running ends';
    if (item) items.add(item.id);
    if (task) tasks.add(task.id);
    if (type === 'turn.started') turn = id;
    if (type === 'turn.ended') turn = undefined;
  }
  return undefined;
}

const clean = recording('dropped-stream');
const anyEnd = clean.find(({ type }) => type === 'result');
const wholeTurn = JSON.parse(
  JSON.stringify(clean.slice(0, clean.indexOf(anyEnd) + 1)).replace(/"u(\d+)"/g, '"next$1"'),
);

test('lost, repeated, stray, damaged and unknown frames never leave a thread stuck', () => {
  const mishaps = fc.array(fc.tuple(fc.nat(), mishap), { minLength: 1, maxLength: 25 });
  const survives = (signals, changes) => {
    const odd = [...signals];
    for (const [at, change] of changes) odd.splice(at % odd.length, 1, ...change(odd[at % odd.length]));
    const run = replay([...odd, anyEnd]);
    expect(run.translator.turns.isOpen).toBe(false);
    const before = run.events.length;
    run.accept(...wholeTurn);
    expect(breach(run.events)).toBeUndefined();
    expect(trace(run.events.slice(before))).toEqual(trace(replay(wholeTurn).events));
  };
  fc.assert(fc.property(fc.constantFrom(...recordings), mishaps, survives), { seed: 358, numRuns: 3000 });
});
