import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Translator } from '../../src/agents/pi/translator.ts';
import { expectWellOrdered } from '../support/agent-checks.ts';

const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2 };
const update = (type: string) => ({
  type: 'message_update',
  assistantMessageEvent: { type, contentIndex: 0, delta: 'a', content: 'a' },
});
const FRAMES = [
  ...['agent_start', 'turn_start', 'turn_end', 'agent_end', 'compaction_start', 'novel_frame'].map((type) => ({
    type,
  })),
  ...[true, false].map((aborted) => ({ type: 'agent_settled', aborted })),
  ...[true, false].map((willRetry) => ({ type: 'compaction_end', willRetry, result: { usage } })),
  ...['user', 'custom', 'assistant', 'novel'].map((role) => ({
    type: 'message_start',
    message: { role, content: 'hi' },
  })),
  ...['stop', 'toolUse', 'error', 'aborted', 'novel'].map((stopReason) => ({
    type: 'message_end',
    message: { role: 'assistant', stopReason, usage },
  })),
  ...['text_delta', 'text_end', 'thinking_delta', 'novel'].map(update),
  ...['start', 'update', 'end'].map((phase) => ({
    type: `tool_execution_${phase}`,
    toolCallId: 'c',
    toolName: 'novel',
  })),
  ...['confirm', 'notify', 'novel'].map((method) => ({
    type: 'extension_ui_request',
    id: method,
    method,
    message: 'm',
  })),
  { type: 'queue_update', steering: ['hi'], followUp: ['hi'] },
  { type: 'auto_retry_start', attempt: 1, maxAttempts: 2, delayMs: 1, errorMessage: 'e' },
];
const RESPONSES = [
  { success: false, error: 'no' },
  ...['started', 'queued', 'handled', 'novel'].map((disposition) => ({ success: true, data: { disposition } })),
];

const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ frame: fc.constantFrom(...FRAMES) }) },
  fc.record({ response: fc.constantFrom(...RESPONSES) }),
  fc.record({ wish: fc.constantFrom('send', 'steer', 'command', 'compact', 'withdraw', 'interrupt') }),
);

test('whatever Pi says, turns never overlap or stay open, and each message is settled once', () => {
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const events = [];
    const unanswered = [];
    const sent = [];
    let ids = 0;
    const translator = new Translator({
      cwd: '/project',
      emit: (event) => events.push(event),
      write: (_, onResponse) => onResponse && unanswered.push(onResponse),
      newId: () => `id-${ids++}`,
      now: () => 0,
      log() {},
    });
    const next = () => sent[sent.push(`message-${sent.length}`) - 1];
    const wishes = {
      send: () => translator.prompt(next(), false, { text: 'hi', images: [] }),
      steer: () => translator.prompt(next(), true, { text: 'hi', images: [] }),
      command: () => translator.runCommand(next(), { type: 'prompt' }),
      compact: () => translator.runCommand(next(), { type: 'compact' }),
      withdraw: () => translator.withdraw(sent.at(-1)),
      interrupt: () => translator.interrupt(),
    };
    for (const { frame, response, wish } of steps) {
      if (frame) translator.read(frame);
      else if (response) unanswered.shift()?.(response);
      else wishes[wish]();
    }
    const answerAll = () => {
      while (unanswered.length) unanswered.shift()(RESPONSES[0]);
    };
    answerAll();
    translator.read({ type: 'agent_settled', aborted: false });
    answerAll();
    expect(expectWellOrdered(events).settled.sort()).toEqual(sent.sort());
  });
  fc.assert(property, { seed: 11, numRuns: 1000 });
});
