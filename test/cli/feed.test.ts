// The feed on a stand-in for the daemon, which drops its client and answers with tiny pages at any moment.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Feed } from '../../src/cli/live/feed.ts';
import type { SocketListener } from '../../src/client/transport.ts';
import { TrimmingFollower } from '../../src/client/trimming-follower.ts';

function world(pageItems: number) {
  const [turns, tasks, asks, events] = [[], [], [], []];
  let [seq, isAway] = [0, false];
  let listener: SocketListener;
  const client = {
    links: new Set(),
    connect(_, on) {
      listener = on;
      return { send: (text) => asks.push(JSON.parse(text)), close() {} };
    },
  };
  const follower = new TrimmingFollower(client, 'thread');
  const feed = new Feed(follower, (event) => events.push(event), -1);
  follower.subscribe((state) => feed.take(state) && follower.trim());

  const before = (list, limit = Infinity) => list.filter((record) => record.seq < limit);
  const itemPage = (items) => ({ items: items.slice(-pageItems), hasEarlierItems: items.length > pageItems });
  const turnPage = (list) => ({
    turns: list.slice(-1).map((turn) => ({ ...turn, ...itemPage(turn.items) })),
    hasEarlierTurns: list.length > 1,
    tasks: tasks.filter((task) => task.status === 'running' || task.turnId === list.at(-1)?.id),
  });
  const send = (frame) => isAway || listener.frame(JSON.stringify(frame));
  const change = (one) => send({ type: 'changes', cursor: seq, changes: [one] });
  const put = (kind, { items, ...record }) => change({ type: 'put', kind, record });
  const make = (fields) => ({ id: `r${++seq}`, seq, status: 'running', startedAt: seq, ...fields });
  const end = (kind, record) => record && put(kind, Object.assign(record, { status: 'completed', endedAt: ++seq }));
  const open = (list) => list?.find(({ status }) => status === 'running');
  const turn = () => {
    if (!open(turns)) put('turn', turns[turns.push(make({ origin: 'agent', items: [] })) - 1]);
    return open(turns);
  };
  const add = (fields) => {
    const { id, items } = turn();
    put('item', items[items.push(make({ turnId: id, ...fields })) - 1]);
  };
  const openText = () => open(turn().items.filter(({ kind }) => kind === 'text'));

  const steps = {
    say() {
      if (!openText()) add({ kind: 'text', text: '' });
      const text = `<${++seq}>`;
      openText().text += text;
      change({ type: 'append', kind: 'item', id: openText().id, text });
    },
    startTool() {
      end('item', openText());
      add({ kind: 'tool' });
    },
    endItem: () => end('item', open(turn().items)),
    endNewest: () => end('item', turn().items.at(-1)),
    startTask: () => put('task', tasks[tasks.push(make({ turnId: turn().id, seq: ++seq })) - 1]),
    endTask: () => end('task', open(tasks)),
    endTurn() {
      while (open(turn().items)) steps.endItem();
      end('turn', turn());
    },
    leave() {
      isAway = true;
    },
    comeBack() {
      isAway = false;
      asks.length = 0;
      send({ type: 'snapshot', thread: { ...turnPage(turns), queue: [], requests: [], cursor: seq } });
    },
    answerPage() {
      const ask = asks.shift();
      if (ask?.type === 'turns') send({ ...ask, page: turnPage(before(turns, ask.before)) });
      if (ask?.type !== 'items') return;
      send({ ...ask, page: itemPage(before(turns.find(({ id }) => id === ask.turnId).items, ask.before)) });
    },
  };
  steps.comeBack();

  function settle() {
    steps.endTurn();
    while (open(tasks)) steps.endTask();
    if (isAway) steps.comeBack();
    while (asks.length) steps.answerPage();
    follower.close();
  }
  return { steps, settle, turns, tasks, events, follower, send, change };
}

function expectWholeStory({ turns, tasks, events }) {
  const told = [];
  for (const event of events) {
    if (event.type === 'turn.started') told.push({ id: event.turn.id, text: '', items: [], ends: 0 });
    if (event.type === 'delta') told.at(-1).text += event.text;
    if (event.type === 'item') told.at(-1).items.push(event.item.id);
    if (event.type === 'turn.ended') told.at(-1).ends++;
  }
  expect(told.map((turn) => ({ ...turn, items: turn.items.sort() }))).toEqual(
    turns.map(({ id, items }) => ({
      id,
      text: items.map(({ text }) => text ?? '').join(''),
      items: items.map((item) => item.id).sort(),
      ends: 1,
    })),
  );
  for (const type of ['task.started', 'task.ended']) {
    const ids = events.filter((event) => event.type === type).map(({ task }) => task.id);
    expect(ids.sort(), type).toEqual(tasks.map(({ id }) => id).sort());
  }
  expect(events.filter(({ type }) => type === 'item.dropped')).toEqual([]);
}

test('everything is told once and in its turn, through any run of snapshots and pages', () => {
  const step = fc.constantFrom(
    ...['say', 'say', 'startTool', 'endItem', 'startTask', 'endTask', 'endTurn'],
    ...['leave', 'comeBack', 'answerPage', 'answerPage'],
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 60, size: 'max' }), fc.integer({ min: 1, max: 4 }), (names, pageItems) => {
      const thread = world(pageItems);
      for (const name of names) thread.steps[name]();
      thread.settle();
      expectWholeStory(thread);
    }),
    { seed: 11, numRuns: 3000 },
  );
});

test('a turn of thousands of items is told whole while only its end is kept', () => {
  const thread = world(500);
  // This one runs throughout.
  thread.steps.startTool();
  for (let at = 0; at < 3000; at++) {
    if (at === 1000) thread.steps.leave();
    if (at === 2200) thread.steps.comeBack();
    for (const name of ['say', 'startTool', 'endNewest', 'answerPage']) thread.steps[name]();
  }
  expect(thread.follower.getState().thread.turns[0].items.length).toBeLessThan(300);
  thread.settle();
  expectWholeStory(thread);
});

test('text that a restarted daemon lacks, and then streams again, is not printed twice', () => {
  const { steps, turns, events, change, follower } = world(10);
  steps.say();
  steps.say();
  const [item] = turns[0].items;
  const whole = item.text;
  item.text = whole.slice(0, 2);
  steps.comeBack();
  change({ type: 'append', kind: 'item', id: item.id, text: `${whole.slice(2)} and more` });
  follower.close();
  expect(events.map(({ text }) => text ?? '').join('')).toBe(`${whole} and more`);
});

test('text that the agent takes back is said to be so', () => {
  const { steps, turns, events, change, follower } = world(10);
  steps.say();
  change({ type: 'remove', kind: 'item', id: turns[0].items[0].id });
  follower.close();
  expect(events.at(-1)).toEqual({ type: 'item.dropped', itemId: turns[0].items[0].id });
});
