// What only Claude's sessions show: continuations, compaction, damage and dead ends.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, fail, gate, say, shell, subagent, tool, use } from '../../src/scripted/steps.ts';
import { untilExists } from '../contract/contract.ts';
import { costStatedIn, savedByClaude, sessionFile } from '../support/claude-sessions.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { callsCounted, IMAGE, imageFile, imagesOf, importAll, runOwn } from './rigs.ts';

const known = async (host, play: string) =>
  JSON.stringify((await host.model.requested(play)).body).match(/heron|badger|pelican|<earlier-conversation>/g);
const asks = (view) => outline(view).map(([, , asked]) => asked);

test('continuations and compactions are in their turns, and damaged or unknown records are reported', async () => {
  const host = await startHost({
    go: [
      use(backgroundShell(untilExists('proceed'), 'Wait')),
      () => {
        fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
        return say('started');
      },
    ],
  });
  await runOwn(host, 'claude', 'heron ##go');
  for (const prompt of ['/compact', '##more']) await runOwn(host, 'claude', prompt, true);
  fs.appendFileSync(sessionFile(host), '{"type":"hologram","uuid":"new"}\n{"type":"user","uuid":"cut","mess');

  const listed = await host.cli(['import']);
  expect([listed.stdout, listed.stderr]).toEqual([
    expect.stringMatching(/new +.* claude +.*heron ##go/),
    'Import some by id, or all with --all.\n',
  ]);
  expect((await host.cli(['import', '--all', 'other'])).code).toBe(2);
  const imported = await host.cli(['import', listed.stdout.match(/^\w{12}/m)[0]]);
  expect(imported.stderr).toMatch(/skipped 1 record of the unknown type "hologram"\n.*skipped 1 record cut off/);
  expect([imported.code, imported.stdout]).toEqual([0, 'Imported 1 session.\n']);
  const thread = await host.follow((await host.client.call('listThreads')).threads[0].id);
  const { turns, tasks } = thread.view;
  expect(outline(thread.view)).toEqual([
    ['user', 'completed', 'heron ##go', 'started'],
    ['agent', 'completed', '', 'wake-0'],
    ['user', 'completed', '/compact', ''],
    ['user', 'completed', '##more', 'more-0'],
  ]);
  expect(tasks).toMatchObject([{ kind: 'shell', title: 'Wait', status: 'completed', turnId: turns[0].id }]);
  expect(turns[1].cause.taskIds).toEqual([tasks[0].id]);
  expect((await host.cli(['show', thread.id])).stdout).toMatch(/claude --resume [\w-]{36}/);
  expect(await importAll(host)).toEqual([]);
});

test('going back in the terminal shows in the next import, and a thread takes in what was added there', async () => {
  const host = await startHost();
  await runOwn(host, 'claude', '##one');
  for (const prompt of ['##two', '##three']) await runOwn(host, 'claude', prompt, true);
  const thread = await host.follow((await importAll(host))[0].threadId);
  const { sessionId, at } = thread.view.turns[0].checkpoint;
  await runOwn(host, 'claude', '##instead', false, ['--resume', sessionId, '--resume-session-at', at]);
  expect(await importAll(host)).toMatchObject([{ outcome: 'updated' }]);
  expect(asks(await thread.load())).toEqual(['##one', '##instead']);

  await thread.send('##here');
  await thread.until((view) => asks(view).includes('##here') && view.status === 'idle');
  await runOwn(host, 'claude', 'badger ##there', false, ['--resume', sessionId]);
  expect((await host.cli(['import', '--thread', thread.id])).stdout).toBe('1 brought up to date.\n');
  await thread.send('##last');
  expect(asks(await thread.ended(5))).toEqual(['##one', '##instead', '##here', 'badger ##there', '##last']);
  expect(await known(host, 'last')).toEqual(['badger']);

  // Going back past turns that were made here leaves them their thread.
  await runOwn(host, 'claude', '##apart', false, ['--resume', sessionId, '--resume-session-at', at]);
  const [{ outcome, threadId }] = await importAll(host);
  expect([outcome, asks(await host.client.call('getThread', { threadId }))]).toEqual([
    'imported',
    ['##one', '##apart'],
  ]);
  await thread.send('##on');
  const { turns } = await thread.ended(6);
  expect(turns[5].items.find(({ kind }) => kind === 'notice').text).toContain('imported as a separate thread');
  expect([await known(host, 'on'), await callsCounted(host)]).toEqual([['badger'], 9]);
});

test('a thread takes in work from the terminal also after a crash or a local command, and only then', async () => {
  const host = await startHost({ go: [say('half ', gate())] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('half');
  await savedByClaude(host, '##go');
  host.killAll(/claude-agent-sdk/);
  await thread.ended(1);
  const { sessionId } = await thread.call('getResumeCommand');
  const states = async () => (await host.client.call('listSessions')).sessions.map(({ state }) => state);
  expect(await states()).toEqual(['owned']);
  await runOwn(host, 'claude', '##first', false, ['--resume', sessionId]);
  expect((await host.cli(['show', thread.id])).stdout).toContain('first-0');

  await thread.send('/cost');
  await thread.ended(3);
  expect(await states()).toEqual(['owned']);
  await runOwn(host, 'claude', '##second', false, ['--resume', sessionId]);
  expect((await host.cli(['send', thread.id, '##third', '--follow'])).stdout).not.toContain('second-0');
  expect(asks(await thread.ended(5))).toEqual(['##go', '##first', '/cost', '##second', '##third']);
});

test("a subagent's later output, a workflow's agents and images come in, also with a fork, and count once", async () => {
  const script = `export const meta = { name: 'review', description: 'Review it', phases: [] };
    return await agent('##member', { label: 'reader' });`;
  let to: string;
  const host = await startHost({
    go: [use(subagent('child', { run_in_background: false })), say('done')],
    look: [() => use(tool('Read', { file_path: imageFile(host) })), say('seen')],
    more: [() => use(tool('SendMessage', { to, message: '##again', summary: 'More' })), say('sent')],
    flow: [use(tool('Workflow', { script })), say('launched')],
  });
  const callsMade = () => host.model.requests.length - host.model.count('aside');
  await runOwn(host, 'claude', '##go');
  await runOwn(host, 'claude', '##look', true);
  const thread = await host.follow((await importAll(host))[0].threadId);
  to = thread.view.tasks[0].id;
  await runOwn(host, 'claude', '##more', true);
  await runOwn(host, 'claude', '##flow', true, ['Workflow']);
  await runOwn(host, 'claude', '##forked', true, ['--fork-session']);
  const results = await importAll(host);
  expect(results.map(({ outcome }) => outcome)).toEqual(['imported', 'updated']);

  for (const { threadId } of results) {
    const { tasks, turns } = await host.client.call('getThread', { threadId });
    expect(tasks).toMatchObject([
      { id: to, summary: 'again-0', turnId: turns[0].id },
      { title: 'Review it', status: 'completed' },
      { title: 'reader', summary: 'member-0', parentId: tasks[1].id },
    ]);
    const { items } = await host.client.call('listItems', { threadId, taskId: to });
    expect(items.map(({ text }) => text)).toEqual(['child-0', expect.stringContaining('##again'), 'again-0']);
    // The turn with the image was read twice.
    const files = fs.readdirSync(path.join(host.paths.attachments, threadId));
    expect([await imagesOf(host, threadId), files.length]).toEqual([[IMAGE], 1]);
  }
  expect(await callsCounted(host)).toBe(callsMade());

  const skill = path.join(host.home, '.claude/skills/look/SKILL.md');
  fs.mkdirSync(path.dirname(skill), { recursive: true });
  fs.writeFileSync(skill, '---\ncontext: fork\n---\n##skill');
  await runOwn(host, 'claude', '/look', true);
  const { tasks } = await host.client.call('getThread', { threadId: (await importAll(host))[0].threadId });
  expect([tasks.at(-1), await callsCounted(host)]).toMatchObject([{ title: '/look', summary: 'skill-0' }, callsMade()]);

  // A workflow that runs here reports no single call.
  fs.rmSync(skill);
  fs.writeFileSync(path.join(host.home, '.claude/settings.json'), '{"permissions":{"allow":["Workflow"]}}');
  const live = await host.thread();
  await live.send('##flow');
  await live.until((view) => view.status === 'idle' && view.tasks[0]?.status === 'completed');
  await savedByClaude(host, live.view.turns.at(-1).checkpoint.at);
  await live.call('deleteThread');
  expect([await importAll(host, 'claude'), await callsCounted(host)]).toMatchObject([
    [{ outcome: 'imported' }],
    callsMade(),
  ]);
});

test("a fork that comes in first has the cost of its copies, and an error leaves a turn's model", async () => {
  const host = await startHost({ bad: [use(shell('true')), fail(402)] });
  await runOwn(host, 'claude', '##one');
  await expect(runOwn(host, 'claude', '##bad', true)).rejects.toThrow('exited');
  const original = sessionFile(host);
  await runOwn(host, 'claude', '##forked', true, ['--fork-session']);
  const [{ id }] = (await host.client.call('listSessions', { agent: 'claude' })).sessions;
  // As it is while Claude is still open.
  const fork = path.join(path.dirname(original), `${id}.jsonl`);
  fs.writeFileSync(fork, fs.readFileSync(fork, 'utf8').replace(/^.*"cost-state".*\n/gm, ''));
  const [{ threadId }] = await importAll(host, 'claude');
  const { total, models } = await host.client.call('getUsage', {});
  expect([total.costUsd, total.unpricedTokens * 3]).toEqual([expect.closeTo(costStatedIn(original), 6), total.tokens]);
  const { turns } = await host.client.call('getThread', { threadId });
  expect(turns[1]).toMatchObject({ status: 'failed', usage: { model: models[0].name } });
});

test('a subagent that another began after later turns stays with the turn of both', async () => {
  const inFront = { run_in_background: false };
  let to: string;
  const host = await startHost({
    go: [use(subagent('child', inFront)), say('done')],
    more: [() => use(tool('SendMessage', { to, message: '##again', summary: 'More' })), say('sent')],
    again: [use(subagent('nested', inFront)), say('report')],
  });
  await runOwn(host, 'claude', '##go');
  for (const prompt of ['##two', '##three']) await runOwn(host, 'claude', prompt, true);
  const thread = await host.follow((await importAll(host))[0].threadId);
  to = thread.view.tasks[0].id;
  await runOwn(host, 'claude', '##more', true);
  await importAll(host);
  await thread.call('rewind', { turnId: thread.view.turns[1].id });
  const { tasks, turns } = await thread.load();
  expect(tasks).toMatchObject([{ summary: 'report' }, { summary: 'nested-0', parentId: to, turnId: turns[0].id }]);
});

test('a fork keeps the context of a stopped turn, of a local command, and from before a compaction', async () => {
  const host = await startHost({ go: [say('pelican ', gate())] });
  const thread = await host.thread();
  await thread.send('heron ##go');
  await thread.saying('pelican');
  await thread.call('stop');
  await thread.idle();
  for (const text of ['/cost', 'badger ##more', '/compact']) await thread.send(text);
  const { turns } = await thread.ended(4);
  const found = [];
  for (const at of [0, 1, 3]) {
    const fork = await host.follow((await thread.call('forkThread', { turnId: turns[at].id })).id);
    await fork.send(`##fork${at}`);
    found.push(await known(host, `fork${at}`));
  }
  expect(found).toEqual([['heron', 'pelican'], ['heron', 'pelican'], null]);
});

test('when the session is gone, the fork says so and goes on by the hand-over', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('heron ##go');
  await thread.ended(1);
  fs.rmSync(sessionFile(host));
  const fork = await host.follow((await host.cli(['fork', thread.id, '1'])).stdout.trim());
  await fork.send('##next');
  const { turns } = await fork.ended(2);
  expect(await known(host, 'next')).toEqual(['<earlier-conversation>', 'heron']);
  expect(turns[1].items.find(({ kind }) => kind === 'notice').text).toContain('could not fork');
});
