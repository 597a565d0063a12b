import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say, tool, use } from '../../src/scripted/steps.ts';
import { limitReached } from '../away/limited.ts';
import { importAll, RIGS, runOwn } from '../history/rigs.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { scratchFolder } from '../support/scratch.ts';
import { commandItem, seed, textItem } from '../support/seed.ts';
import { outline } from '../support/thread.ts';

const SECOND = { agents: { second: { adapter: 'claude', label: 'Second', env: { ANTHROPIC_API_KEY: 'second-key' } } } };
const mentions = (request, text: string) => JSON.stringify(request.body.messages).split(text).length - 1;

test("a switch hands the conversation over once, to an agent with its profile's environment, and marks the timeline", async () => {
  const held = gate();
  const host = await startHost({ go: [say('The answer ', held, 'is pelican.')] }, { config: SECOND });
  const thread = await host.thread({ mode: 'plan' });
  await thread.send('The code word is heron. ##go');
  await thread.saying('The answer');
  await expect(thread.call('updateThread', { agent: 'second' })).rejects.toMatchObject({ code: 'session_busy' });
  held.open();
  await thread.idle();

  expect(await thread.call('updateThread', { agent: 'second' })).toMatchObject({ agent: 'second', settings: {} });
  expect(thread.view.turns[0].items.at(-1)).toMatchObject({ kind: 'notice', text: 'Switched from Claude to Second.' });
  await host.kill();
  await host.start();
  for (const text of ['##next', '##last']) await thread.send(text);
  const view = await thread.ended(3);
  expect(outline(view).slice(1)).toEqual([
    ['user', 'completed', '##next', 'next-0'],
    ['user', 'completed', '##last', 'last-0'],
  ]);
  expect(view.turns.map(({ agent }) => agent)).toEqual(['claude', 'second', 'second']);
  const last = await host.model.requested('last');
  expect([mentions(last, 'heron'), mentions(last, 'pelican'), last.headers['x-api-key']]).toEqual([1, 1, 'second-key']);
});

test('the hand-over of a long thread is bounded, and keeps the goal, the end and the changed files', async () => {
  const host = await startHost({}, { config: SECOND, start: false });
  const edit = commandItem('edit', '');
  Object.assign(edit.item, {
    category: 'edit',
    diffs: [{ path: 'src/parser.ts', change: 'edit', patch: '', added: 1, removed: 0 }],
  });
  const id = seed(host, ({ thread, turn }) => {
    const threadId = thread();
    for (let at = 1; at <= 200; at++)
      turn(threadId, `ask-${at}.`, [...(at === 170 ? [edit] : []), textItem(`${'😀'.repeat(5000)}x reply-${at}.`)]);
    return threadId;
  });
  await host.start();
  const thread = await host.follow(id);
  await thread.call('updateThread', { agent: 'second' });
  await thread.send('##next');
  const { text } = await host.model.requested('next');
  const handOver = text.match(/<earlier-conversation>.*<\/earlier-conversation>/s)[0];
  expect(handOver).toMatch(/ask-1\..*left out.*ask-200\..*reply-200\..*- src\/parser\.ts/s);
  expect([handOver.length < 33_000, handOver.isWellFormed(), handOver.includes('ask-100.')]).toEqual([
    true,
    true,
    false,
  ]);
});

test('the hand-over keeps the requests of turns with hundreds of steps', async () => {
  const host = await startHost({}, { config: SECOND, start: false });
  const id = seed(host, ({ thread, turn }) => {
    const threadId = thread();
    const steps = () => Array.from({ length: 600 }, (_, at) => commandItem(`step-${at}`, ''));
    for (const asked of ['Port the parser.', 'Now the lexer.']) turn(threadId, asked, steps());
    return threadId;
  });
  await host.start();
  const thread = await host.follow(id);
  await thread.call('updateThread', { agent: 'second' });
  await thread.send('##next');
  expect((await host.model.requested('next')).text).toMatch(
    /User: Port the parser\..*left out.*step-599.*User: Now the lexer\..*left out.*step-599/s,
  );
});

test('a file that the first agent mentioned is not read in by the hand-over', async () => {
  const file = path.join(scratchFolder(), 'private.txt');
  fs.writeFileSync(file, 'heron');
  const host = await startHost({ go: [say(`See @${file} for more.`)] }, { config: SECOND });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.ended(1);
  await thread.idle();
  await thread.call('updateThread', { agent: 'second' });
  await thread.send('##next');
  const next = await host.model.requested('next');
  expect([mentions(next, file), mentions(next, 'heron')]).toEqual([1, 0]);
});

test('picking other agents and then the first again changes nothing, also across a restart', async () => {
  const host = await startHost({}, { config: SECOND });
  const thread = await host.thread({ model: 'opus', mode: 'acceptEdits' });
  await thread.send('##one');
  await thread.ended(1);
  await thread.idle();
  const { settings, context, turns } = await thread.load();
  const { command } = await thread.call('getResumeCommand');

  await thread.call('updateThread', { agent: 'second' });
  await thread.call('warmThread');
  await thread.call('updateThread', { agent: 'pi' });
  const notices = thread.view.turns[0].items.filter(({ kind }) => kind === 'notice');
  expect(notices).toMatchObject([{ text: 'Switched from Claude to Pi. Its mode is "Accept edits".' }]);
  // Pi is not installed here, so it never takes the message up.
  const { id: messageId } = await thread.send('##lost');
  await thread.until(({ heldMessages }) => heldMessages);
  await thread.call('withdrawMessage', { messageId });
  await host.kill();
  await host.start();

  expect(await thread.call('updateThread', { agent: 'claude' })).toMatchObject({ settings, context });
  expect((await thread.load()).turns[0].items).toEqual(turns[0].items);
  await thread.send('##two');
  const next = await host.model.requested('two');
  expect([mentions(next, '##one'), mentions(next, 'earlier-conversation')]).toEqual([1, 0]);
  expect(await thread.call('getResumeCommand')).toMatchObject({ command });
});

test('a switch back after a rewind does not bring the rewound turn back', async () => {
  const host = await startHost({}, { config: SECOND });
  const thread = await host.thread();
  for (const text of ['##one', '##two']) await thread.send(text);
  const { turns } = await thread.ended(2);
  await thread.idle();
  await thread.call('updateThread', { agent: 'second' });
  await thread.call('rewind', { turnId: turns[1].id });
  await thread.call('updateThread', { agent: 'claude' });
  await thread.send('##three');
  const next = await host.model.requested('three');
  expect(['##one', '##two', 'earlier-conversation'].map((text) => mentions(next, text))).toEqual([1, 0, 0]);
});

test('a switch or fork keeps a mode that is no higher, and where there is none the user must choose', async () => {
  const lax = { adapter: 'claude', args: ['--dangerously-skip-permissions'] };
  const config = { agents: { ...SECOND.agents, lax, pi: { mode: 'full-access' } } };
  const host = await startHost({}, { config });
  const refused = 'mode_required';
  const cases = [
    ['codex', 'read-only', 'opencode', 'ask-first'],
    ['codex', 'auto', 'claude', 'acceptEdits'],
    ['claude', 'acceptEdits', 'codex', 'read-only'],
    ['claude', 'plan', 'gemini', 'plan'],
    ['claude', 'dontAsk', 'second', 'dontAsk'],
    ['claude', undefined, 'pi', 'ask'],
    ['opencode', 'plan', 'claude', 'plan'],
    ['opencode', 'build', 'claude', undefined],
    ['claude', 'plan', 'opencode', refused],
    ['claude', 'default', 'cursor', refused],
    ['claude', 'default', 'lax', refused],
  ] as const;
  for (const [from, mode, agent, expected] of cases) {
    const thread = await host.thread({ agent: from, mode });
    for (const name of ['forkThread', 'updateThread']) {
      const outcome = await thread.call(name, { agent }).then(
        ({ settings }) => settings.mode,
        ({ code }) => code,
      );
      expect(outcome, `${name} from ${from} in ${mode} to ${agent}`).toBe(expected);
    }
    if (expected !== refused) continue;
    expect(thread.view.agent).toBe(from);
    for (const name of ['forkThread', 'updateThread'])
      expect(await thread.call(name, { agent, mode: 'plan' })).toMatchObject({ agent, settings: { mode: 'plan' } });
  }
});

test('a slash command after a switch has the conversation, and the cost says whose it is', async () => {
  const host = await startHost({}, { setUp: codexEnvironment });
  fs.mkdirSync(path.join(host.home, '.claude/commands'), { recursive: true });
  fs.writeFileSync(path.join(host.home, '.claude/commands/recap.md'), 'Recap it. ##recap');
  const thread = await host.thread({ agent: 'codex' });
  await thread.send('The code word is heron.');
  await thread.ended(1);
  await thread.idle();
  await thread.call('updateThread', { agent: 'claude' });
  await thread.send('/recap');
  expect(mentions(await host.model.requested('recap'), 'heron')).toBe(1);

  const { turns, costUsd } = await thread.ended(3);
  expect(await thread.call('getCost')).toMatchObject({
    agents: [
      { agent: 'codex', costUsd: null, unpricedTurns: 1 },
      { agent: 'claude', costUsd: expect.closeTo(costUsd, 5), unpricedTurns: 0 },
    ],
  });
  expect((await host.cli(['show', thread.id])).stdout).toMatch(
    /Turn done.*Switched from Codex.*\+ unknown in all.*codex: 1 turn of unknown cost.*claude: /s,
  );
  await thread.idle();
  await thread.call('rewind', { turnId: turns[2].id });
  expect((await thread.call('getCost')).rewoundUsd).toBeCloseTo(turns[2].usage.costUsd, 5);
  const fork = await host.follow((await thread.call('forkThread')).id);
  expect(await fork.call('getCost')).toEqual({ costUsd: null, agents: [], rewoundUsd: 0, forkedTurns: 2 });
});

test('carrying on with another agent after a usage limit writes nothing unasked', async () => {
  const setUp = (place) => ({ ...codexEnvironment(place), ...opencodeEnvironment(place) });
  const write = use(tool('write', { filePath: 'README.md', content: 'Overwritten' }));
  // The hand-over has the first message in it, so the same play starts again.
  const host = await startHost(
    { go: [({ body }) => (body.messages ? write : limitReached(4_000_000_000))] },
    { setUp },
  );
  const thread = await host.thread({ agent: 'codex', mode: 'read-only' });
  await thread.send('##go');
  await thread.ended(1);
  await thread.idle();
  const { stdout } = await host.cli(['carry-on', thread.id, '--agent', 'opencode']);
  expect(stdout).toContain('in the mode ask-first');
  expect(await thread.request()).toMatchObject({ kind: 'approval' });
  expect(fs.readFileSync(path.join(host.cwd, 'README.md'), 'utf8')).toBe('# Sample\n');
});

test.for([
  ['claude', ['--permission-mode', 'plan'], 'plan'],
  ['codex', ['-c', 'sandbox_mode="read-only"'], 'read-only'],
  ['opencode', ['--agent', 'plan'], 'plan'],
] as const)('a session imported from %s keeps a mode that is below the default', async ([agent, args, mode]) => {
  const host = await startHost({}, { setUp: RIGS[agent].setUp });
  await runOwn(host, agent, '##one', false, [...args]);
  const [{ threadId }] = await importAll(host, agent);
  const thread = await host.follow(threadId);
  expect(thread.view.settings.mode).toBe(mode);
  expect((await thread.call('getCost')).agents).toHaveLength(1);
});
