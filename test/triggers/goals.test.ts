import { expect, test } from 'vitest';
import { after, gate, say } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';

test("Codex's goal shows with its round, and then as paused and cleared", async () => {
  const held = gate();
  const host = await startHost({ aim: [after(held, say('Working.'))] }, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex' });
  await thread.send('/goal Finish ##aim');
  await thread.until(({ goal }) => goal?.round);
  expect(thread.view.goal).toEqual({
    objective: 'Finish ##aim',
    state: 'working',
    round: 1,
    resumeWith: '/goal resume',
  });
  await thread.call('stop');
  await thread.until(({ goal, status }) => goal.state === 'paused' && status === 'idle');
  expect((await host.cli(['show', thread.id])).stdout).toContain('Goal "Finish ##aim" · paused · round 1');
  await thread.send('/goal clear');
  await thread.until(({ goal }) => !goal);
});

test("Claude's goal shows with its round and the reason that it is not met", async () => {
  const held = gate();
  const verdicts = [
    { ok: false, reason: 'Tests are red. ##again' },
    { ok: true, reason: 'Green.' },
  ];
  const judge = ({ body }) =>
    say(JSON.stringify(body).includes('condition') ? JSON.stringify(verdicts.shift()) : 'Title');
  const host = await startHost({ aside: [judge], again: [after(held, say('Fixed.'))] });
  const thread = await host.thread();
  await thread.send('/goal The tests pass');
  await thread.until(({ goal }) => goal?.lastResult);
  expect(thread.view.goal).toEqual({
    objective: 'The tests pass',
    state: 'working',
    round: 2,
    lastResult: 'Tests are red. ##again',
  });
  held.open();
  await thread.until(({ goal, status }) => !goal && status === 'idle');
});
