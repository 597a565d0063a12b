import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { AgentRun } from '../../src/runner/agent-run.ts';
import { systemClock } from '../../src/system/clock.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const TOOL = { id: 'i', kind: 'tool', status: 'completed', name: 'Bash', category: 'command', title: 'make' };

/** Plays one turn, and returns the runner's reports so far with the turn's end among them. */
async function turnWith({ usesTool = true, decision = 'allow', hasLeftRunning = async () => false }) {
  const heard: string[] = [];
  let emit: (event) => void;
  async function connect(given) {
    emit = given;
    return { async answer() {} };
  }
  function note({ type, keep = 'nothing' }) {
    if (type === 'keep' || type === 'turn.ended') heard.push(type === 'keep' ? keep : 'end');
  }
  const run = new AgentRun(
    { connect, hasLeftRunning },
    { clock: systemClock, log() {}, emit: note, isPaused: () => false },
  );
  emit({ type: 'turn.started', id: 't', messageIds: [] });
  if (usesTool) emit({ type: 'item.added', item: TOOL });
  run.execute({ type: 'answer', requestId: 'r', answer: { decision } });
  await vi.advanceTimersByTimeAsync(0);
  emit({ type: 'turn.ended', id: 't', status: 'completed' });
  await vi.advanceTimersByTimeAsync(1000);
  return heard;
}

test('what an agent may hold is known before its turn ends', async () => {
  expect(await turnWith({})).toEqual(['work', 'end', 'nothing']);
  expect(await turnWith({ usesTool: false })).toEqual(['end']);
  expect(await turnWith({ usesTool: false, decision: 'allow_always' })).toEqual(['work', 'end']);
});

test('an agent is kept until its processes can be listed', async () => {
  const hasLeftRunning = vi.fn().mockRejectedValueOnce(new Error('EMFILE')).mockResolvedValue(false);
  const heard = await turnWith({ hasLeftRunning });
  expect(heard).toEqual(['work', 'end']);
  await vi.advanceTimersByTimeAsync(15_000);
  expect(heard).toEqual(['work', 'end', 'nothing']);
});
