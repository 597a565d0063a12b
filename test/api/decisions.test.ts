import { expect, test } from 'vitest';
import { say, shell, tool, use } from '../../src/scripted/steps.ts';
import { gemini } from '../acp/rigs.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';

const QUESTION = {
  question: 'Which colour?',
  header: 'Colour',
  multiSelect: false,
  options: ['red', 'blue'].map((label) => ({ label, description: label })),
};

async function begin(plays, options = {}, input = {}) {
  const host = await startHost(plays, options);
  const thread = await host.thread(input);
  await thread.send('##go');
  const answer = async (given) => thread.call('answerRequest', { requestId: (await thread.request()).id, ...given });
  return { host, thread, answer };
}

test('a denial, a form and an approved plan show in the timeline, in `show` and in an export', async () => {
  const { host, thread, answer } = await begin(
    {
      go: [use(tool('AskUserQuestion', { questions: [QUESTION] })), use(tool('ExitPlanMode'))],
      note: [use(shell('touch made.txt')), say('done')],
    },
    {},
    { mode: 'plan' },
  );
  await answer({ answers: { 1: ['blue'] } });
  await answer({ decision: 'allow', mode: 'default', message: 'Two coats. ##note' });
  await answer({ decision: 'deny', message: 'Not that file.' });
  const { turns } = await thread.idle();
  expect(turns.flatMap(({ items }) => items.flatMap(({ decision }) => decision ?? []))).toMatchObject([
    { outcome: 'answered', answers: [{ question: 'Which colour?', answer: 'blue' }] },
    { outcome: 'approved', mode: 'Ask first' },
    { outcome: 'denied', note: 'Not that file.' },
  ]);
  for (const command of ['show', 'export']) {
    const { stdout } = await host.cli([command, thread.id]);
    expect(stdout).toMatch(/Which colour\? → blue.*approved.*Ask first.*Two coats.*denied.*Not that file/s);
    expect(stdout).not.toContain('failed');
  }
});

test('the reason for a denial reaches an ACP agent in the next message, ahead of the queue', async () => {
  const plays = { go: [use(gemini.command('touch made.txt')), say('done')] };
  const { thread, answer } = await begin(plays, gemini, { agent: 'gemini' });
  await thread.request();
  await thread.send('##later');
  await answer({ decision: 'deny', message: 'Use ##other' });
  const { turns } = await thread.ended(3);
  expect(turns.slice(1).map(({ items }) => items.at(-1).text.trim())).toEqual(['other-0', 'later-0']);
  expect(turns[0].items.find(({ kind }) => kind === 'tool').decision).toEqual({
    outcome: 'denied',
    note: 'Use ##other',
  });
});

test('Codex gets the note on an approved plan before it begins', async () => {
  const plays = { go: [say('<proposed_plan>\nPaint it.\n</proposed_plan>')] };
  const { host, thread, answer } = await begin(plays, { setUp: codexEnvironment }, { agent: 'codex', mode: 'plan' });
  await answer({ decision: 'allow', message: 'Two coats. ##note' });
  expect((await host.model.requested('note')).text).toContain('Carry out the plan.\n\nTwo coats.');
  const { turns } = await thread.ended(2);
  expect(turns[0].items.at(-1).text).toBe('You approved the plan.\nMode: Auto\nYou said: Two coats. ##note');
});
