// What no agent that runs here can be made to send.
import { expect, test } from 'vitest';
import { LONG_QUIET_MS, QUIET_MS } from '../../src/agents/acp/turns.ts';
import { translating } from './translator.ts';

const words = (text: string, messageId?: string) => ({ content: { type: 'text', text }, messageId });
const base64 = (bytes: Buffer) => bytes.toString('base64');

/** The responses that the agent gets, and the requests that the user sees, when the user gives these answers. */
function ask(method: string, params: object, ...answers: object[]) {
  const { translator, of } = translating(1);
  const responses = [];
  translator.asked(
    method,
    { sessionId: 'root', ...params },
    { id: 0, respond: (response) => responses.push(response) },
  );
  for (const answer of answers)
    translator.requests.answer(of('request.opened').at(-1).request.id, { decision: 'allow', ...answer });
  return { responses, requests: of('request.opened').map(({ request }) => request) };
}

test('an approval shows the whole of a title that stands for the arguments', () => {
  const title = 'post(text: Hello\nall, channel: everyone)';
  const options = [{ optionId: 'yes', kind: 'allow_once' }];
  const { requests } = ask('session/request_permission', { options, toolCall: { toolCallId: 'a', title } });
  expect(requests).toMatchObject([{ title: 'post(text: Hello…', input: title }]);
});

test('a continuation with no end signal ends after a quiet time, but not while a tool runs or a reply is due', () => {
  const { update, wait, of } = translating(1);
  update('tool_call', { toolCallId: 'a', title: 'Build' });
  wait(10 * LONG_QUIET_MS);
  update('tool_call_update', { toolCallId: 'a', status: 'completed' });
  wait(LONG_QUIET_MS - 1);
  update('agent_message_chunk', words('Built.'));
  wait(QUIET_MS - 1);
  expect(of('turn.ended')).toEqual([]);
  wait(1);
  update('tool_call_update', { toolCallId: 'a', title: 'Late news' });
  expect([of('turn.started'), of('turn.ended')]).toMatchObject([[{ messageIds: [] }], [{ status: 'completed' }]]);
});

test('a continuation that was only slow does not become the answer to the next message', () => {
  const { translator, update, wait, events } = translating(1);
  update('agent_message_chunk', words('slow ', 'own'));
  wait(QUIET_MS);
  translator.turns.prompted('message', 'Hello');
  events.length = 0;
  update('agent_message_chunk', words('words', 'own'));
  update('agent_message_chunk', words('Hi', 'answer'));
  expect(events.filter(({ type }) => type !== 'session')).toMatchObject([
    { type: 'turn.disowned', messageId: 'message' },
    { item: { text: 'words' } },
    { type: 'turn.ended' },
    { type: 'turn.started', messageIds: ['message'] },
    { item: { text: 'Hi' } },
  ]);
});

test('an answer in several messages stays one turn', () => {
  const { translator, update, of } = translating(1);
  translator.turns.prompted('message', 'Hello');
  for (const id of ['one', 'two']) update('agent_message_chunk', words(id, id));
  expect([of('turn.started').length, of('turn.disowned')]).toEqual([1, []]);
});

test.for([
  ['failed', []],
  ['completed', [' is what the API would say.']],
])("OMP's error as reply text leaves the turn %s", ([status, more]) => {
  const { translator, update, of } = translating(1);
  translator.turns.prompted('message', 'Hello');
  for (const text of ['429 {"error":{"message":"Slow down"}}', ...more]) update('agent_message_chunk', words(text));
  translator.turns.answered({ stopReason: 'end_turn' });
  const [{ failure, ...end }] = of('turn.ended');
  expect([end.status, failure?.code]).toEqual([status, status === 'failed' ? 'usage_limit' : undefined]);
});

test("CodeBuddy's own turn lasts from its announcement to its end", () => {
  const { update, wait, of } = translating(1);
  update('session_info_update', { _meta: { 'codebuddy.ai/unsolicitedTurn': { reason: 'background_drain' } } });
  expect(of('turn.started')).toMatchObject([{ messageIds: [] }]);
  update('agent_message_chunk', words('Done.'));
  wait(QUIET_MS);
  expect(of('turn.ended')).toEqual([]);
  update('session_end');
  expect(of('turn.ended')).toMatchObject([{ status: 'completed' }]);
});

test('a reply that is said again replaces the first try', () => {
  const { update, of } = translating(2);
  update('agent_message_chunk', words('half', 'a'));
  update('agent_message_chunk', { ...words('again', 'a'), _meta: { reset: true } });
  update('agent_message', { messageId: 'a', content: [words('whole').content] });
  const [first, second] = of('item.added').map(({ item }) => item.id);
  expect([of('item.dropped')[0].id, of('item.updated')]).toMatchObject([
    first,
    [{ id: second, patch: { text: 'whole' } }],
  ]);
});

test("a terminal's output streams, also where a chunk ends inside a character", () => {
  const { update, of } = translating(2);
  const bytes = Buffer.from('né\r\n');
  update('tool_call_update', { toolCallId: 'a', kind: 'execute', content: [{ type: 'terminal', terminalId: 't' }] });
  for (const part of [bytes.subarray(0, 2), bytes.subarray(2)])
    update('terminal_output_chunk', { terminalId: 't', data: base64(part) });
  update('terminal_update', { terminalId: 't', exitStatus: { exitCode: 3 } });
  update('tool_call_update', { toolCallId: 'a', status: 'failed' });
  expect(of('item.appended').map(({ text }) => text)).toEqual(['n', 'é\n']);
  expect(of('item.updated').map(({ patch }) => patch)).toEqual([{ exitCode: 3 }, { status: 'failed', output: 'né\n' }]);
});

test('allowing once never picks an option that grants more, and denying never one that lasts', () => {
  const options = ['allow_always', 'reject_always'].map((kind) => ({ kind, optionId: kind, name: kind }));
  const { requests, responses } = ask('session/request_permission', { options }, { decision: 'deny' });
  expect([requests[0].kind, responses]).toEqual(['question', [{ outcome: { outcome: 'cancelled' } }]]);
});

test('a form gets values of its own types, and an answer that does not fit is asked for again', () => {
  const properties = { size: { type: 'integer' }, loud: { type: 'boolean' }, note: { type: 'string' } };
  const fitting = { size: ['3'], loud: ['No'], note: ['Leave empty'] };
  const { requests, responses } = ask(
    'elicitation/create',
    { mode: 'form', message: 'Order', requestedSchema: { properties, required: ['size', 'loud'] } },
    { answers: { ...fitting, size: ['big'] } },
    { answers: fitting },
  );
  expect(requests.map(({ title }) => title)).toEqual(['Order', '"size" takes a whole number. Order']);
  expect(responses).toEqual([{ action: 'accept', content: { size: 3, loud: false } }]);
});

test("Cursor's question and plan get the responses that its guide describes", () => {
  const questions = [{ id: 'q', prompt: 'Which?', options: [{ id: 'b', label: 'Blue' }] }];
  const outcomeOf = (...given) => ask(...given).responses[0].outcome;
  expect([
    outcomeOf('cursor/ask_question', { questions }, { answers: { q: ['Blue'] } }),
    outcomeOf('cursor/ask_question', { questions }, { answers: { q: ['Ochre'] } }),
    outcomeOf('cursor/create_plan', { plan: 'Paint' }, {}),
    outcomeOf('cursor/create_plan', { plan: 'Paint' }, { decision: 'deny', message: 'Later' }),
  ]).toEqual([
    { outcome: 'answered', answers: [{ questionId: 'q', selectedOptionIds: ['b'] }] },
    { outcome: 'skipped', reason: 'Which? Ochre' },
    { outcome: 'accepted' },
    { outcome: 'rejected', reason: 'Later' },
  ]);
});

test("CodeBuddy's tool shows its result, and not the arguments that it repeats", () => {
  const { update, of } = translating(1);
  const call = { toolCallId: 'a', _meta: { 'codebuddy.ai/toolName': 'Bash' } };
  update('tool_call', { ...call, kind: 'execute', rawInput: { command: 'ls' }, content: [words('ls')] });
  update('tool_call_update', { ...call, status: 'completed', rawOutput: { type: 'text', text: 'a.txt' } });
  expect([of('item.added')[0].item.input, of('item.appended')]).toEqual(['ls', []]);
  expect(of('item.updated').at(-1).patch).toEqual({ status: 'completed', output: 'a.txt' });
});

test.for([
  ['Copilot', 'failed', 1000],
  ['Another', 'completed', 3000],
])("only Copilot CLI's errors are reply text, and only its tokens add up: %s", ([name, status, inputTokens]) => {
  const { translator, update, of } = translating(1);
  translator.begin('root', 1, false, name);
  for (const total of [2000, 3000]) {
    translator.turns.prompted(`message-${total}`, 'Hello');
    update('agent_message_chunk', words('Error: 404 Not found'));
    translator.turns.answered({ stopReason: 'end_turn', usage: { inputTokens: total } });
  }
  expect(of('turn.ended')[1]).toMatchObject({ status, usage: { inputTokens } });
});
