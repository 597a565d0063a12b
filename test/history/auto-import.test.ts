// The check for work in the agent's terminal, which comes before a thread is shown or goes on.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { backgroundShell, gate, say, subagent, use } from '../../src/scripted/steps.ts';
import { savedByClaude, sessionFile } from '../support/claude-sessions.ts';
import { startHost } from '../support/host.ts';
import { askedIn, outline, waitingIn } from '../support/thread.ts';
import { importAll, RIGS, runOwn } from './rigs.ts';

const asks = ({ turns }) => turns.map(askedIn);
const importerFolder = ({ paths }) => path.join(paths.agents, 'empty');
const pidOf = (host, name: string) => host.processes().find(({ command }) => command.includes(name))?.pid;

/** Puts a file where an importer makes its folder, so that any start of one shows as a problem. */
function breakImporter(host): void {
  fs.mkdirSync(host.paths.agents, { recursive: true });
  fs.writeFileSync(importerFolder(host), '');
}

test("what a thread's own agent writes after its last turn starts no importer", async () => {
  const working = gate();
  const host = await startHost({
    go: [use(backgroundShell('sleep 600')), say('pelican')],
    more: [use(subagent('child')), say('started')],
    child: [say('half ', working)],
  });
  breakImporter(host);
  const thread = await host.thread();
  await thread.send('##go');
  await thread.ended(1);
  await savedByClaude(host, 'pelican');
  process.kill(pidOf(host, 'claude-agent-sdk'), 'SIGKILL');
  await thread.idle();
  await thread.call('warmThread');
  await savedByClaude(host, '"origin":{"kind":"task-notification"');
  expect(await thread.call('catchUp')).toEqual({ turns: 0 });

  await thread.send('##more');
  await Promise.all([thread.ended(2), working.reached]);
  await thread.call('stop', { scope: 'all' });
  await thread.idle();
  await vi.waitUntil(() => !pidOf(host, 'claude-agent-sdk'));
  expect(await thread.call('catchUp')).toEqual({ turns: 0 });
});

test('messages keep their order behind the check, and wait for the turns that it fails to bring in', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##one');
  await thread.ended(1);
  await savedByClaude(host, 'one-0');
  await runOwn(host, 'claude', '##there', true);
  const waiting = thread.send('##two');
  await vi.waitUntil(() => fs.existsSync(importerFolder(host)), { interval: 5 });
  await Promise.all([waiting, thread.send('##three')]);
  expect(asks(await thread.ended(4))).toEqual(['##one', '##there', '##two', '##three']);

  await savedByClaude(host, 'three-0');
  await runOwn(host, 'claude', 'badger ##unread', true);
  fs.rmdirSync(importerFolder(host));
  breakImporter(host);
  const refusal = /could not be imported: .*\. Try again, or fork/;
  await expect(thread.send('##four')).rejects.toThrow(refusal);
  await expect(thread.call('updateThread', { agent: 'codex' })).rejects.toThrow(refusal);
  const { code, stderr } = await host.cli(['send', thread.id, '##four']);
  expect([code > 0, stderr, stderr.match(/could not be imported/g).length]).toEqual([
    true,
    expect.stringMatching(refusal),
    1,
  ]);
  await thread.call('createSchedule', { text: '##later', at: Date.now() });
  await expect
    .poll(async () => (await host.client.call('listNotifications', {})).notifications[0]?.text)
    .toMatch(refusal);
  const fork = await host.follow((await thread.call('forkThread')).id);
  await fork.send('##aside');
  expect(asks(await fork.ended(5)).slice(3)).toEqual(['##three', '##aside']);
  const told = JSON.stringify((await host.model.requested('aside')).body);
  expect(told.match(/three-0|badger/g)).toEqual(['three-0']);

  fs.rmSync(importerFolder(host));
  await thread.send('##four');
  const view = await thread.ended(6);
  expect(asks(view).slice(4)).toEqual(['badger ##unread', '##four']);
  expect(view.turns[5].items.map(({ kind }) => kind)).toEqual(['user', 'text']);
  expect(JSON.stringify((await host.model.requested('four')).body)).toContain('badger');
});

test('a fork and a switch of agent have what was done in the terminal, and later work there is offered', async () => {
  const host = await startHost({}, RIGS.codex);
  const thread = await host.thread();
  await thread.send('##one');
  await thread.ended(1);
  await savedByClaude(host, 'one-0');
  await runOwn(host, 'claude', '##two', true);
  expect(asks(await thread.call('forkThread'))).toEqual(['##one', '##two']);
  await runOwn(host, 'claude', 'badger ##three', true);
  await thread.call('updateThread', { agent: 'codex' });
  await thread.send('##four');
  expect(JSON.stringify((await host.model.requested('four')).body)).toContain('badger');

  const { sessions } = await host.client.call('listSessions', { agent: 'claude' });
  expect(sessions).toMatchObject([{ state: 'owned', threadId: thread.id }]);
  await runOwn(host, 'claude', '##five', true);
  const [{ outcome, turns, threadId }] = await importAll(host, 'claude');
  expect([outcome, turns, threadId === thread.id]).toEqual(['imported', 4, false]);
});

test('a message that ran unheard before a power cut is not held for a second run', async () => {
  const host = await startHost();
  const before = await host.thread();
  await before.send('##one');
  await before.ended(1);
  const agent = pidOf(host, 'claude-agent-sdk');
  // It reads the message only when no daemon is left to hear of that.
  process.kill(agent, 'SIGSTOP');
  for (const text of ['##two', '##three']) await before.send(text);
  await host.kill();
  process.kill(agent, 'SIGCONT');
  await savedByClaude(host, 'two-0');
  process.kill(pidOf(host, 'runner.js'), 'SIGKILL');

  await host.start();
  const thread = await host.follow(before.id);
  await thread.idle();
  await thread.call('catchUp');
  expect([outline(thread.view).at(-1), waitingIn(thread.view)]).toEqual([
    ['user', 'completed', '##two', 'two-0'],
    [['##three', 'held']],
  ]);
});

test('a session in a format that cannot be read leaves its thread as it is', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##one');
  await thread.ended(1);
  await savedByClaude(host, 'one-0');
  await runOwn(host, 'claude', '##two', true);
  const { sessionId } = await thread.call('getResumeCommand');
  const file = sessionFile(host);
  const whole = fs.readFileSync(file, 'utf8');
  fs.writeFileSync(file, whole.replaceAll('"uuid":', '"key":'));
  expect(await thread.call('catchUp')).toEqual({ turns: 0, problem: expect.stringContaining('format') });
  expect(await thread.call('getResumeCommand')).toMatchObject({ sessionId });

  const strange = { type: 'user', uuid: 'strange', parentUuid: null, message: { content: { text: 'new' } } };
  fs.writeFileSync(file, `${JSON.stringify(strange)}\n${whole}`);
  expect(await thread.call('catchUp')).toEqual({ turns: 1 });
});

test('a rewind first brings in what was done in the terminal, so that an undo has it too', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##one');
  const [{ id: turnId }] = (await thread.ended(1)).turns;
  await savedByClaude(host, 'one-0');
  await runOwn(host, 'claude', '##there', true);
  await expect(thread.call('rewind', { turnId, lastTurnId: turnId })).rejects.toThrow('not as they were shown');
  await thread.call('rewind', { turnId });
  await thread.call('undoRewind');
  expect(asks(await thread.load())).toEqual(['##one', '##there']);
});
