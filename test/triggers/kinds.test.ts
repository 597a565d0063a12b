// Each kind of trigger, and the check's exit codes, through the command line and the API.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate, say } from '../../src/scripted/steps.ts';
import { json } from '../cli/support.ts';
import { family } from '../delegation/family.ts';
import { runOwn } from '../history/rigs.ts';
import { startHost } from '../support/host.ts';
import { outline, saidIn } from '../support/thread.ts';
import { commitAll, git, inRepository, read, write } from '../workspace/repos.ts';
import { added, eventually, killBoth } from './rig.ts';

const causesIn = ({ turns }) => turns.map(({ cause }) => cause?.text);
const running = (host, pattern: RegExp) => host.processes().filter(({ command }) => pattern.test(command)).length;

test('a file, a time, a URL and another thread each wake the agent once, also after a restart', async () => {
  const held = gate();
  const host = await startHost({ slow: [after(held, say('All built.'))] }, inRepository({ 'a.txt': 'a' }));
  const [thread, other] = [await host.thread(), await host.thread({ title: 'Build' })];
  const hook = (await host.cli(['trigger', 'add', thread.id, '--url', '##hook'])).stdout.trim();
  await added(host, thread.id, '--file', 'a.txt', '##file');
  await added(host, thread.id, '--after', other.id, '##thread');
  expect((await host.cli(['trigger'])).stdout).toMatch(/URL is posted to.*a\.txt changes.*"Build" finishes/s);
  expect((await host.cli(['trigger', 'add', other.id, '--after', thread.id, 'x'])).stderr).toContain('never end');

  const exported = (await host.cli(['export', thread.id, '--json'])).stdout;
  expect([JSON.parse(exported).tasks.length, exported.includes(path.basename(hook))]).toEqual([3, false]);

  await killBoth(host, () => write(host.cwd, { 'a.txt': 'edited by a person' }));
  expect((await thread.ended(1)).tasks.map(({ status }) => status)).toEqual(['running', 'running', 'completed']);
  const post = async (url) => (await fetch(url, { method: 'POST', body: 'deploy @ok' })).status;
  expect([await post(`${hook}x`), await post(hook), await post(hook)]).toEqual([404, 200, 200]);
  expect((await host.model.requested('hook')).text).toContain('the body of the request">\ndeploy \\@ok');
  await thread.ended(2);

  // What a person writes during the wait is no part of the next turn's diff.
  write(host.cwd, { 'b.txt': 'by a person' });
  await other.send('##slow');
  held.open();
  expect((await host.model.requested('thread')).text).toContain('All built.');
  const { turns } = await thread.ended(3);
  expect((await thread.call('getDiff', { turn: turns[2].id })).files).toEqual([]);

  await added(host, thread.id, '--in', '3s', '##time');
  await host.cli(['daemon', 'stop']);
  await host.start();
  expect((await host.cli(['wait', thread.id])).code).toBe(0);
  expect(causesIn(await thread.load())).toEqual([
    'a.txt changed',
    'Its URL was posted to',
    '"Build" finished',
    'The set time came',
  ]);
  expect(['file', 'hook', 'thread', 'time'].map((name) => host.model.count(name))).toEqual([1, 1, 1, 1]);
});

test('commands that share a shell do not hold up, harm or outlive each other', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const commands = ['exec sleep 601', "echo 'it'\\''s' >&2; exit 7", 'sleep 602 & false', 'test -e ready'];
  const tasks = [];
  for (const until of commands) tasks.push(await thread.call('createTrigger', { until, everyMs: 500, text: '##go' }));
  // After a restart, all are due at once.
  await killBoth(host);
  await thread.until((view) => view.tasks[1].progress);
  expect(thread.view.tasks[1]).toMatchObject({ progress: 'The last try failed with exit code 7', output: "it's\n" });
  await eventually(() => running(host, /^sleep 601/)).toBe(1);
  await thread.call('createTrigger', { until: 'kill 0', everyMs: 500, text: 'Never.' });
  write(host.cwd, { ready: '' });
  expect(causesIn(await thread.ended(1))).toEqual(['`test -e ready` succeeded']);

  await json(host, ['trigger', 'stop', tasks[0].id.slice(0, 8)]);
  await eventually(() => running(host, /^sleep 601/)).toBe(0);
  await thread.call('stop', { scope: 'all' });
  await eventually(() => [running(host, /^sleep/), fs.readdirSync(path.join(host.paths.folder, 'polls'))]).toEqual([
    0,
    [],
  ]);
  expect(await host.client.call('listTriggers', {})).toEqual({ triggers: [] });
});

test('a trigger outlasts a rewind and its undo, is not forked, and ends at its end date', async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##one');
  const { turns } = await thread.ended(1);
  const { id } = await added(host, thread.id, '--file', 'go', '##woken');
  await thread.until(({ agentAtRest }) => agentAtRest);
  expect((await thread.call('forkThread', {})).tasks).toEqual([]);
  await thread.call('rewind', { turnId: turns[0].id });
  await thread.call('undoRewind', {});
  expect((await thread.call('previewArchive')).endings).toEqual([{ kind: 'task', name: 'When go changes' }]);
  await killBoth(host, () => write(host.cwd, { go: '' }));
  expect(outline(await thread.ended(2))[1]).toEqual(['agent', 'completed', '', 'woken-0']);
  expect((await thread.load()).tasks).toMatchObject([{ id, status: 'completed' }]);

  await added(host, thread.id, '--until', 'false', '--ends', '3s', 'Never.');
  await thread.until(({ tasks }) => tasks[1]?.status === 'failed');
  const lastNotification = async () => (await host.client.call('listNotifications', {})).notifications[0]?.text;
  await eventually(lastNotification).toMatch(/"false" succeeds. Its end date passed/);
  for (const [input, error] of [
    [{}, 'exactly one'],
    [{ until: 'true', url: true }, 'exactly one'],
    [{ until: ' ' }, 'blank'],
    [{ at: 1 }, 'has passed'],
    [{ url: true, expiresAt: 1 }, 'in the future'],
    [{ url: true, expiresAt: 4e12 }, '90 days'],
    [{ afterThreadId: thread.id }, 'never end'],
  ] as const)
    await expect(thread.call('createTrigger', { text: 'x', ...input })).rejects.toThrow(error);
});

test("a wake comes after what the user did in the agent's own terminal during the wait", async () => {
  const host = await startHost();
  const thread = await host.thread();
  await thread.send('##one');
  await thread.ended(1);
  const { trigger } = await thread.call('createTrigger', { url: true, text: '##woken' });
  await eventually(async () => (await host.client.call('status')).runnerPid).toBeNull();
  await runOwn(host, 'claude', 'badger ##there', true);
  await fetch(trigger.url, { method: 'POST' });
  expect((await thread.ended(3)).turns.map(saidIn)).toEqual(['one-0', 'there-0', 'woken-0']);
  expect(JSON.stringify((await host.model.requested('woken')).body)).toContain('badger');
});

test('a confined agent watches files only in its own folder', async () => {
  const { parent, cwd, home } = await family();
  fs.symlinkSync(home, path.join(cwd, 'link'));
  for (const file of ['../other', '/etc/passwd', 'link/secret'])
    await expect(parent.call('add_trigger', { file, note: 'x' })).rejects.toThrow('own folder');
  expect(await parent.call('add_trigger', { file: 'dist/new.js', note: 'x' })).toMatchObject({
    title: 'When dist/new.js changes',
  });
});

test('`run --check` exits with 1 when it gives up, and `send --check` with 0 when it passes', async () => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a' }));
  const stuck = await host.cli(['run', '--check', 'echo "took 0.$$ s"; false', 'Go']);
  expect([stuck.code, stuck.stderr]).toEqual([1, expect.stringContaining('nothing changed in round 2')]);
  expect((await host.cli(['wait', 'last'])).code).toBe(1);
  const counted = 'echo x >> count; wc -l count; false';
  const limited = await host.cli(['send', 'last', '-f', '--check', counted, '--rounds', '3', 'Go']);
  expect([limited.code, limited.stderr, read(host.cwd, 'count')]).toEqual([
    1,
    expect.stringContaining('limit is 3 rounds'),
    'x\nx\nx\n',
  ]);
  expect((await host.cli(['send', 'last', '-f', '--check', 'true', 'Go'])).code).toBe(0);
  expect((await host.cli(['show', 'last'])).stdout).toContain('Check `true` · passed · round 1 of 10\n');
  expect((await host.cli(['run', '--rounds', '2', 'Go'])).stderr).toContain('Give --check a command');
});

test('a check that is replaced or stopped does not count as passed', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const isChecking = ({ check }) => check?.state === 'checking';
  const first = host.cli(['send', thread.id, '-f', '--check', 'sleep 600', 'Go']);
  await thread.until(isChecking);
  expect((await host.cli(['send', thread.id, '-f', '--check', 'true', 'Go'])).code).toBe(0);
  expect(await first).toMatchObject({ code: 7, stderr: expect.stringContaining('A new check took its place') });

  await host.cli(['send', thread.id, '--check', 'sleep 600', 'Go']);
  await thread.until(isChecking);
  await thread.call('stop', {});
  expect((await host.cli(['wait', thread.id])).code).toBe(7);

  const waiter = await host.thread();
  await waiter.call('createTrigger', { afterThreadId: thread.id, text: 'Deploy the badger.' });
  const { turns } = await waiter.ended(1);
  expect(turns[0].cause.text).toContain('ended (its check did not pass)');
});

test('a wake that waits for the agent is listed before an archive, and outlasts a rewind', async () => {
  const held = gate();
  const host = await startHost({ slow: [after(held, say('Done.'))] });
  const thread = await host.thread();
  await thread.send('##slow');
  await held.reached;
  const { trigger } = await thread.call('createTrigger', { url: true, text: 'Deploy the badger.' });
  await fetch(trigger.url, { method: 'POST' });
  const { endings } = await thread.call('previewArchive');
  expect(endings).toContainEqual({ kind: 'task', name: 'Wake the agent: Its URL was posted to' });
  const turnId = (await thread.until(({ turns }) => turns.length)).turns[0].id;
  await thread.call('stop', { scope: 'agent' });
  await thread.call('rewind', { turnId });
  const { turns } = await thread.until(({ status, turns }) => status === 'idle' && turns[0]?.origin === 'agent');
  expect(turns.map(({ status, cause }) => [status, cause.text])).toEqual([['completed', 'Its URL was posted to']]);
});

test('a schedule starts a thread in a new worktree, with its check, once the setup command is approved', async () => {
  const host = await startHost({}, inRepository({ '.afterturn.json': JSON.stringify({ setup: 'touch ready' }) }));
  const thread = await host.thread({ mode: 'acceptEdits' });
  const args = ['schedule', 'add', thread.id, '--in', '1s', '--new-thread', '--check', 'test -e ready', '##nightly'];
  expect((await host.cli(args)).stderr).toContain("--setup 'touch ready'");
  commitAll(host.cwd, { 'later.txt': '' });
  await json(host, [...args, '--setup', 'touch ready']);
  const others = async () => (await host.client.call('listThreads', {})).threads.filter(({ id }) => id !== thread.id);
  await eventually(others).toMatchObject([
    {
      title: expect.stringMatching(/^##nightly \(\d{4}-/),
      settings: { mode: 'acceptEdits' },
      worktree: { project: host.cwd, baseCommit: git(host.cwd, 'rev-parse', 'HEAD') },
      check: { state: 'passed' },
    },
  ]);
  expect([(await thread.load()).turns, host.model.count('nightly')]).toEqual([[], 1]);
});
