import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate, say } from '../../src/scripted/steps.ts';
import { scratchFolder } from '../support/scratch.ts';
import { begin, outsideClient } from './rig.ts';

test('an outside client starts a thread in a worktree, waits, sends, reads and stops, and reaches nothing else', async () => {
  const held = gate();
  const host = await begin({ first: [say('the report')], second: [after(held, say('never'))] });
  const git = (...args) => execFileSync('git', args, { cwd: host.cwd, env: host.env, stdio: 'ignore' });
  git('init');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Begin');
  const call = await outsideClient(host, { args: ['--allow', 'edits'] });
  const { agents } = await call('list_agents');
  expect(agents.flatMap(({ name, modes }) => (modes.length ? `${name} ${modes[0]}` : [])).sort()).toEqual([
    'claude acceptEdits',
    'codebuddy acceptEdits',
    'codex read-only',
    'copilot https://agentclientprotocol.com/protocol/session-modes#agent',
    'gemini autoEdit',
    'opencode ask-first',
    'pi accept-edits',
    'qwen auto-edit',
  ]);

  const { threadId, worktree } = await call('start_thread', { agent: 'claude', prompt: '##first', worktree: true });
  expect(await call('wait_for_thread', { threadId })).toMatchObject({ status: 'completed', report: 'the report' });
  const child = await host.follow(threadId);
  expect(worktree).toEqual({ folder: child.view.cwd, branch: `afterturn/first-${threadId.slice(0, 8)}` });
  await call('send_message', { threadId, text: '##second' });
  await held.reached;
  const waiting = call('wait_for_thread', { threadId });
  expect(await call('wait_for_thread', { threadId, seconds: 0 })).toMatchObject({ status: 'running' });
  expect((await call('read_thread', { threadId })).turns[0].lines.at(-1)).toBe('agent: the report');
  // The open wait starts no daemon of its own, and goes on with the next one.
  await host.kill();
  await host.cli(['daemon', 'status']);
  await host.start();
  await call('stop_thread', { threadId });
  expect(await waiting).toMatchObject({ status: 'stopped' });

  await child.call('updateThread', { mode: 'bypassPermissions' });
  expect((await call('send_message', { threadId, text: 'more' })).error).toMatch(/more permission than you/);
  expect((await call('stop_thread', { threadId: (await host.thread()).id })).error).toMatch(/started no thread/);
  const elsewhere = await outsideClient(host, { cwd: host.home });
  expect((await elsewhere('read_thread', { threadId })).error).toMatch(/started no thread/);
});

test('a file that a delegated prompt mentions is not read in unasked, but one that the user mentions is', async () => {
  const host = await begin();
  const file = path.join(scratchFolder(), 'private.txt');
  fs.writeFileSync(file, 'heron');
  const call = await outsideClient(host);
  const { threadId } = await call('start_thread', { agent: 'claude', prompt: `##theirs @${file}` });
  expect(await call('wait_for_thread', { threadId })).toMatchObject({ status: 'completed', report: 'theirs-0' });
  const sent = async (play) => JSON.stringify((await host.model.requested(play)).body);
  expect((await sent('theirs')).match(/heron|@\/\S+private\.txt/g)).toEqual([`@${file}`]);
  await (await host.follow(threadId)).send(`##mine @${file}`);
  expect((await sent('mine')).includes('heron')).toBe(true);
});

test('a set-up whose arguments skip every approval is no child for a caller that must ask', async () => {
  const agents = { free: { adapter: 'claude', args: ['--dangerously-skip-permissions'] } };
  const call = await outsideClient(await begin({}, { config: { agents } }));
  expect((await call('list_agents')).agents.map(({ name }) => name)).not.toContain('free');
  expect((await call('start_thread', { agent: 'free', prompt: 'Work' })).error).toMatch(/has no mode/);
});
