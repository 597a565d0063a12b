import { expect, test } from 'vitest';
import { after, gate, say, use } from '../../src/scripted/steps.ts';
import { answer, itemsOf, writeFiles } from '../support/agent-checks.ts';
import { outline, waitingIn } from '../support/thread.ts';
import { bash, startPi, WAKER } from './host.ts';

test("a command's dialogs are questions, and its notices show in its turn", async () => {
  const extension = `pi.registerCommand('survey', { description: 'Asks', handler: async (rest, { ui }) => {
    const answers = [await ui.select('Colour?', ['red', 'blue']), await ui.confirm('Sure?', 'Quite sure?'), await ui.input('Name?')];
    await ui.confirm('Too slow', '', { timeout: 50 });
    ui.notify(rest + ' ' + answers.join(), 'warning');
  } });
  pi.registerCommand('kick', { handler: async () => pi.sendUserMessage('##kicked') });
  pi.registerCommand('broken', { handler: async () => { throw new Error('no luck'); } });`;
  const { host, thread } = await startPi({}, { extension });
  await thread.send('/survey got');
  const { questions } = await answer(thread, { answers: { answer: ['blue'] } });
  expect(questions).toMatchObject([{ text: 'Colour?', options: [{ label: 'red' }, { label: 'blue' }] }]);
  await answer(thread, { answers: { answer: ['Yes'] } });
  await answer(thread, { answers: { answer: ['heron'] } });
  const { turns, requests } = await thread.ended(1);
  expect([itemsOf(turns[0], 'notice'), requests]).toMatchObject([
    [
      ...['blue', 'Yes', 'heron'].map((given) => ({
        level: 'info',
        text: expect.stringMatching(`^You answered:[^]*${given}`),
      })),
      { level: 'warning', text: 'got blue,true,heron' },
    ],
    [],
  ]);

  await thread.send('/kick');
  await thread.send('/broken');
  const view = await thread.ended(3);
  expect(outline(view)[1]).toEqual(['user', 'completed', '/kick', 'kicked-0']);
  expect(itemsOf(view.turns[2], 'notice')[0].text).toContain('no luck');
  const { commands } = await host.client.call('getCatalog', { agent: 'pi', cwd: host.cwd });
  expect(commands).toContainEqual({ name: 'survey', description: 'Asks' });
});

test("Stop gets past another extension's open dialog, and the process lives on", async () => {
  const extension = `pi.on('tool_result', async (_, { ui }) => { await ui.confirm('Keep it?', ''); await ui.confirm('Really?', ''); });`;
  const { host, thread } = await startPi({ go: [use(bash('true'))] }, { extension, thread: { mode: 'full-access' } });
  await thread.send('##go');
  expect((await thread.request()).title).toBe('Keep it?');
  const before = host.processes();
  await thread.call('stop');
  expect(await thread.ended(1)).toMatchObject({ requests: [], turns: [{ status: 'cancelled' }] });
  await thread.send('##next');
  expect(outline(await thread.ended(2))[1]).toEqual(['user', 'completed', '##next', 'next-0']);
  expect([host.processes(), host.model.count('go')]).toEqual([before, 1]);
});

test('a turn that an extension starts says why, and passes a held queue', async () => {
  const [first, second] = [gate(), gate()];
  const { host, thread } = await startPi(
    { go: [say('one', first)], wake: [after(second, say('awake'))] },
    { extension: WAKER },
  );
  await thread.send('##go');
  await thread.saying('one');
  await thread.send('##held');
  await thread.call('stop');
  await thread.idle();
  writeFiles(host.cwd, { wake: '' });
  // It runs from its model request on, before any token.
  const { turns } = await thread.until((view) => view.turns[1]?.cause);
  expect(turns[1]).toMatchObject({ origin: 'agent', status: 'running', cause: { text: 'Build done ##wake' } });
  second.open();
  const view = await thread.ended(2);
  expect([outline(view)[1], waitingIn(view)]).toEqual([['agent', 'completed', '', 'awake'], [['##held', 'held']]]);
});

test("an extension's follow-up is a turn of its own, though Pi makes one run of both", async () => {
  const extension = `pi.on('before_provider_request', ({ payload }) => {
    if (!JSON.stringify(payload).includes('##wake')) pi.sendUserMessage('##wake', { deliverAs: 'followUp' });
  });`;
  const { thread } = await startPi({}, { extension });
  await thread.send('##go');
  expect(outline(await thread.ended(2))).toEqual([
    ['user', 'completed', '##go', 'go-0'],
    ['agent', 'completed', '', 'wake-0'],
  ]);
});

test('a message that loses the race with a continuation gets its own answer', async () => {
  const extension = `pi.on('input', async ({ text }) => {
    if (text !== '##raced') return;
    pi.sendMessage({ customType: 'watch', content: '##wake', display: false }, { triggerTurn: true });
    await new Promise((resolve) => pi.on('before_provider_request', () => void resolve()));
  });`;
  const { thread } = await startPi({}, { extension });
  await thread.send('##raced');
  expect(outline(await thread.ended(2))).toEqual([
    ['agent', 'completed', '', 'wake-0'],
    ['user', 'completed', '##raced', 'raced-0'],
  ]);
});
