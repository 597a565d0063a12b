// The translator on recordings of the real CLI, and on frames that the CLI cannot be made to send.
import { expect, test } from 'vitest';
import { recording, replay, trace } from './replay.ts';

const traceOf = (signals) => trace(replay(signals).events).join('\n');
const system = (subtype, fields = {}) => ({ type: 'system', subtype, uuid: subtype, ...fields });
const upTo = (name, isLast) => recording(name).slice(0, recording(name).findIndex(isLast) + 1);
const afterwards = (before, ...signals) => {
  const run = replay(before);
  run.events.length = 0;
  run.accept(...signals);
  return run;
};
const inFirstTurn = () => upTo('dropped-stream', ({ status }) => status === 'requesting');

test('streamed text is sent once, a dropped stream is taken back, and an API error fails its turn', () => {
  expect(traceOf(recording('dropped-stream'))).toMatchInlineSnapshot(`
    "turn.started | ##go
    item.added | text | running | half 
    item.appended | a
    item.dropped
    activity | retrying
    item.added | reasoning | running | Once 
    item.appended | more.
    item.updated | completed
    item.added | text | running | whole 
    item.appended | answer
    item.updated | completed
    turn.ended | completed
    turn.started | ##bad
    turn.ended | failed | API Error: 400 no such thing⏎⏎If other sessions work and this one keeps failing, start a new session. Send a message to try again."
  `);
});

test('two task ends during a reply give one continuation, and its empty segment no turn', () => {
  expect(traceOf(recording('two-task-ends'))).toMatchInlineSnapshot(`
    "turn.started | ##go
    item.added | tool | running | sh -c 'until [ -e a ]; do sleep 0.05; done'
    task.started | shell | A
    item.updated | completed
    item.added | tool | running | sh -c 'until [ -e b ]; do sleep 0.05; done'
    task.started | shell | B
    item.updated | completed
    due | true
    task.ended | A | completed | Background command "A" completed (exit code 0)
    due | true
    task.ended | B | completed | Background command "B" completed (exit code 0)
    item.added | text | running | ok
    item.updated | completed
    turn.ended | completed
    turn.started | "A" finished, "B" finished
    item.added | text | running | wake-0
    item.updated | completed
    turn.ended | completed"
  `);
});

test('a steer joins at the tool boundary, a withdrawn one comes back, and an interrupt keeps the text', () => {
  expect(traceOf(recording('steer-and-stop'))).toMatchInlineSnapshot(`
    "turn.started | ##go
    item.added | tool | running | echo hi
    item.updated | completed | hi
    message.delivered | ##steer
    item.added | text | running | cut 
    item.appended | short
    message.returned | ##late
    item.updated | cancelled
    turn.ended | cancelled"
  `);
});

test('subagents nest, keep their own items, and reopen when resumed', () => {
  expect(traceOf(recording('resumed-subagent'))).toMatchInlineSnapshot(`
    "turn.started | ##go
    item.added | tool | running | child agent
    task.started | subagent | child agent
    item.updated | completed
    item.added | text | running | go-1
    item.updated | completed
    turn.ended | completed
    item.added | tool | running | nested agent | under child agent
    task.started | subagent | nested agent | under child agent
    item.added | text | completed | nested-0 | under nested agent
    task.ended | nested agent | completed | nested-0
    item.updated | completed | nested-0
    item.added | text | completed | first report | under child agent
    due | true
    task.ended | child agent | completed | first report
    turn.started | Subagent "child agent" finished
    item.added | text | running | wake-0
    item.updated | completed
    turn.ended | completed
    turn.started | ##again
    item.added | tool | running | More
    task.started | subagent | child agent
    item.added | user | completed | ##more | under child agent
    item.updated | completed
    item.added | text | running | again-1
    item.updated | completed
    turn.ended | completed
    item.added | text | completed | second report | under child agent
    due | true
    task.ended | child agent | completed | second report
    turn.started | Subagent "child agent" finished
    item.added | text | running | wake-0
    item.updated | completed
    turn.ended | completed"
  `);
});

test('an edit asks with its diff, and /compact is a turn from its first sign', () => {
  expect(traceOf(recording('edit-and-compact'))).toMatchInlineSnapshot(`
    "turn.started | ##go
    item.added | tool | running | list.txt
    item.updated | @@ -1,2 +1,2 @@⏎ a⏎-b⏎+B⏎
    request.opened | approval | Edit list.txt
    item.updated | completed | @@ -1,2 +1,2 @@⏎ a⏎-b⏎+B⏎
    item.added | text | running | go-1
    item.updated | completed
    turn.ended | completed
    turn.started | /compact
    activity | compacting
    activity
    item.added | notice | completed | Claude compacted the conversation into a summary.
    turn.ended | completed"
  `);
});

test("without the prompt hook, a continuation's cause still comes with its result", () => {
  const { events } = replay(recording('resumed-subagent').filter(({ type }) => type !== 'host.prompted'));
  expect(trace(events.filter(({ cause }) => cause))).toEqual(
    Array(2).fill('turn.cause | Subagent "child agent" finished'),
  );
});

test("late frames of a subagent's earlier run change nothing", () => {
  const all = recording('resumed-subagent');
  const [first] = all.filter(({ subtype }) => subtype === 'task_started');
  const reopened = all.findLastIndex(({ subtype }) => subtype === 'task_started');
  const late = all.filter(({ subtype, run_id }) => subtype && run_id === first.run_id);
  expect(late.map(({ subtype }) => subtype)).toContain('task_notification');
  expect(afterwards(all.slice(0, reopened + 1), ...late).events).toEqual([]);
});

test("a task that leaves Claude's list without a word does not stay running", () => {
  const running = upTo('two-task-ends', ({ subtype }) => subtype === 'task_started');
  const { events } = afterwards(running, system('background_tasks_changed', { tasks: [] }));
  expect(events).toMatchObject([{ type: 'task.ended', status: 'stopped' }]);
});

test('unknown and broken frames are logged, once for each kind, and open no turn', () => {
  const odd = [{ type: 'novel' }, { type: 'novel' }, system('novel'), { type: 'user' }];
  const { events, logged } = afterwards(recording('two-task-ends'), ...odd);
  expect([events, logged.length]).toEqual([[{ type: 'skipped' }], 3]);
});

test("a subscription's limit shows, and the failure says when it resets", () => {
  const end = recording('dropped-stream').slice(-8);
  const { events } = afterwards(
    inFirstTurn(),
    { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1_900_000_000 } },
    { ...end.find(({ error }) => error), error: 'rate_limit' },
    end.find(({ type }) => type === 'result'),
  );
  expect([events[0].activity, events.at(-1).failure]).toMatchObject([
    { kind: 'rate_limited', resetsAt: 1_900_000_000_000 },
    { code: 'usage_limit', resetsAt: 1_900_000_000_000 },
  ]);
});

test('text that Claude takes back after a refusal is dropped', () => {
  const said = upTo('dropped-stream', ({ message }) => message?.content[0]?.text === 'whole answer');
  const fallback = system('model_refusal_fallback', {
    retracted_message_uuids: [said.at(-1).uuid],
    content: 'Switched',
  });
  const { id } = replay(said).events.at(-1);
  expect(afterwards(said, fallback).events).toMatchObject([
    { type: 'item.dropped', id },
    { item: { text: 'Switched' } },
  ]);
});

test('a rewrite of a huge file still asks with a whole diff', () => {
  const lines = (word) => Array.from({ length: 50_000 }, (_, at) => `${word} ${at}\n`).join('');
  const ask = {
    requestId: 'r',
    tool: 'Write',
    input: { file_path: 'big', content: lines('new') },
    before: lines('old'),
  };
  const { events } = afterwards(inFirstTurn(), { type: 'host.asked', ask });
  expect(events[0].request.diffs).toMatchObject([{ path: 'big', change: 'edit', added: 50_000, removed: 50_000 }]);
});

const cron = (id, next_fire_at) => ({ id, schedule: '*/5 * * * *', recurring: true, prompt: 'check', next_fire_at });

function fire(run, prompt = 'check') {
  const started = { type: 'command_lifecycle', command_uuid: 'c', state: 'started', wakeup_source: 'schedule_wakeup' };
  run.accept(started, { type: 'host.prompted', prompt });
  return run.translator.prompts.refused ? 'refused' : 'runs';
}

test('a schedule that is set up again after a resume fires once, although its stopped twin fires too', () => {
  const [old, again] = [cron('old', 290_000), cron('again', 300_000)];
  const run = replay([
    { type: 'host.crons_restored', crons: [old] },
    { type: 'host.crons_listed', crons: [old, again] },
  ]);
  expect(trace(run.events)).toEqual(['task.started | schedule | check']);
  const outcomes = [290_000, 300_000, 300_001].map((now) => fire(Object.assign(run, { now })));
  expect(outcomes).toEqual(['refused', 'runs', 'refused']);
});

test("a schedule that expires leaves Claude's list, and its task ends", () => {
  const listed = (crons) => ({ type: 'host.crons_listed', crons });
  const run = afterwards([listed([cron('a', 100_000)])], listed([]));
  expect([run.events, run.translator.quiet]).toEqual([[{ type: 'task.ended', id: 'a', status: 'completed' }], true]);
});

const init = (uuid, more = {}) => ({ type: 'system', subtype: 'init', uuid, mcp_servers: [], ...more });
const requesting = { type: 'system', subtype: 'status', status: 'requesting' };
const causeIn = ({ events }) => events.findLast(({ type }) => type === 'turn.started').cause;

test("a schedule whose prompt waited behind another's turn is still named as its turn's cause", () => {
  const run = replay([{ type: 'host.crons_listed', crons: [{ ...cron('a', 100_000), recurring: false }] }]);
  Object.assign(run, { now: 100_500 }).accept({ type: 'host.crons_listed', crons: [] });
  fire(run);
  run.accept(init('turn'), requesting);
  expect(causeIn(run)).toEqual({ text: 'Schedule "check" fired', taskIds: ['a'] });
});

test('a wake-up that became due during a turn, and that the turn replaced, ends as stopped', () => {
  const run = replay([]);
  const wakeAt = (itemId, scheduledFor) =>
    run.translator.schedules.called({ name: 'ScheduleWakeup', itemId, input: { reason: itemId } }, { scheduledFor });
  wakeAt('first', 100_000);
  run.now = 200_000;
  wakeAt('second', 300_000);
  run.accept({ type: 'host.crons_listed', crons: [{ ...cron('id', 300_000), recurring: false, loop: true }] });
  expect(trace(run.events).slice(1)).toEqual(['task.ended | first | stopped', 'task.started | schedule | second']);
});

test("a task that ends in the instant before a message's turn still has its continuation due", () => {
  const task = { type: 'system', task_id: 't', description: 'job', task_type: 'local_bash' };
  const run = replay([
    { ...task, subtype: 'task_started' },
    { type: 'host.sent', uuid: 'm', messageId: 'message' },
    { ...task, subtype: 'task_notification', status: 'completed' },
    init('turn', { user_message_uuids: ['m'] }),
  ]);
  expect(trace(run.events).slice(-3)).toEqual(['task.ended | job | completed', 'turn.started | message', 'due | true']);
});

test('a scheduled skill that runs as a subagent is a turn from its start', () => {
  const run = replay([]);
  fire(run, '/audit');
  const skill = {
    task_id: 't',
    description: '/audit',
    task_type: 'local_agent',
    ambient: true,
    is_backgrounded: false,
  };
  run.accept({ type: 'system', subtype: 'task_started', uuid: 'u', ...skill });
  expect(trace(run.events)).toEqual(['turn.started | Schedule "/audit" fired', 'task.started | subagent | /audit']);
});

test.each([
  ['Claude, as when it expires', [], true],
  ['the user', [{ type: 'host.task_stopped', taskId: 't' }], false],
])('whether a continuation is due when a monitor is stopped by %s', (_, signals, isDue) => {
  const task = { type: 'system', task_id: 't', description: 'log', task_type: 'monitor_ws' };
  const stopped = { ...task, subtype: 'task_notification', status: 'stopped' };
  const { events } = replay([{ ...task, subtype: 'task_started' }, ...signals, stopped]);
  expect(trace(events).includes('due | true')).toBe(isDue);
});

test("a notice names no key of Claude's own terminal", () => {
  const { events } = replay([{ type: 'system', subtype: 'notification', text: 'stop hook problem · ctrl+o to see' }]);
  expect(events[0].item.text).toBe('stop hook problem');
});
