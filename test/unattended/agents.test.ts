// The limits of unattended work on the real agents.
import { expect, test } from 'vitest';
import { backgroundShell, pause, say, use } from '../../src/scripted/steps.ts';
import { write } from '../claude/rig.ts';
import { startProject, worktreeWith } from '../merge/rig.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { commitAll } from '../workspace/repos.ts';

const isPaused = ({ unattended, turns }) => unattended?.pause && turns.at(-1).status !== 'running';
const kinds = async (host) => (await host.client.call('listNotifications')).notifications.map(({ kind }) => kind);
const agentsOf = (host) => host.processes().filter(({ command }) => /app-server|stream-json/.test(command));

test("Codex's endless goal stops at the limit, outlasts a restart, and goes on", async () => {
  const config = { unattended: { maxTurns: 3 } };
  const host = await startHost({ other: [say(pause(50), 'Working.')] }, { setUp: codexEnvironment, config });
  const asked = () => host.model.count('other');
  const run = await host.cli(['run', '--agent', 'codex', '/goal Never finish']);
  expect(run).toMatchObject({ code: 4, stderr: expect.stringMatching(/3 automatic turns.*is paused.*go-on/s) });
  await expect.poll(() => agentsOf(host)).toEqual([]);
  expect(asked()).toBeLessThanOrEqual(4);
  await host.kill();
  await host.start();
  expect((await host.cli(['wait'])).code).toBe(4);
  expect((await host.cli(['show'])).stdout).toContain('Automatic turns: 3 of 3');
  expect(await kinds(host)).toEqual(['paused']);

  const before = asked();
  expect((await host.cli(['go-on'])).code).toBe(0);
  expect((await host.cli(['wait'])).code).toBe(4);
  expect(asked()).toBeGreaterThanOrEqual(before + 3);

  expect((await host.cli(['limits', '--turns', '100', '--thread-cost', '5'])).stdout).toContain('unknown of $5.00');
  expect(await host.cli(['wait'])).toMatchObject({ code: 4, stderr: expect.stringContaining('is unknown') });
});

test("Claude's own turns stop at the limit, with its tasks, and its session goes on", async () => {
  let isEndless = true;
  const again = [use(backgroundShell('sleep 1', 'nap')), say('Started.')];
  const plays = {
    go: [use(backgroundShell('sleep 600', 'long job')), ...again],
    wake: [() => (isEndless ? again[0] : say('Done.')), again[1]],
  };
  const host = await startHost(plays, { config: { unattended: { maxTurns: 2 } } });
  const thread = await host.thread();
  await thread.send('##go');
  const { unattended } = await thread.until(isPaused);
  expect(unattended).toMatchObject({ turns: 2, pause: { ended: expect.stringContaining('long job') } });
  await expect.poll(() => host.processes().filter(({ command }) => /sleep 600/.test(command))).toEqual([]);
  isEndless = false;
  await thread.call('goOn');
  await thread.idle();
  const { text, body } = host.model.requests.findLast(({ name }) => name !== 'aside');
  expect([text, JSON.stringify(body)]).toEqual([expect.stringContaining('long job'), expect.stringContaining('##go')]);
});

test("the rounds of Claude's goal count, though they share a turn", async () => {
  const judge = ({ body }) => say(JSON.stringify(body).includes('condition') ? '{"ok":false,"reason":"No."}' : 'Title');
  const plays = { aside: [judge], other: [say(pause(100), 'Trying.')] };
  const host = await startHost(plays, { config: { unattended: { maxTurns: 2 } } });
  const run = await host.cli(['run', '/goal The impossible']);
  expect(run).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/2 automatic turns.*"The impossible" is paused/s),
  });
  await expect.poll(() => agentsOf(host)).toEqual([]);
  await host.cli(['go-on']);
  expect((await host.cli(['wait'])).code).toBe(4);
});

test('a check and a merge wait at a limit, and their commands say so', async () => {
  const host = await startProject({}, {}, { config: { unattended: { threadUsd: 0.000001 } } });
  const run = await host.cli(['run', '--check', 'test -e fixed', 'Fix it']);
  expect(run).toMatchObject({ code: 4, stderr: expect.stringContaining('This thread has cost') });
  write(host.cwd, 'fixed', {});
  await host.cli(['go-on']);
  expect((await host.cli(['wait'])).code).toBe(0);

  const thread = await worktreeWith(host, 'work', { 'a.txt': 'work\n' });
  await thread.send('Hello');
  await thread.idle();
  commitAll(host.cwd, { 'a.txt': 'main\n' });
  expect(await host.cli(['merge', thread.id, '--resolve'])).toMatchObject({ code: 4 });
  expect((await thread.load()).merge.state).toBe('resolving');
});

test('before paid extra usage, the chosen agent takes over the wake in the same mode', async () => {
  const reset = Math.floor(Date.now() / 1000) + 400_000;
  const fields = { status: 'rejected', 'overage-status': 'allowed', reset, 'representative-claim': 'seven_day' };
  const headers = Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, `${value}`]),
  );
  const config = { agents: { spare: { adapter: 'claude' } }, unattended: { fallbackAgent: 'spare' } };
  const host = await startHost(
    { full: [{ ...say('ok'), headers }] },
    { config, setUp: () => ({ ANTHROPIC_API_KEY: undefined }) },
  );
  const claudeAiOauth = {
    accessToken: 'made-up',
    refreshToken: 'r',
    expiresAt: 4e12,
    scopes: ['user:inference'],
    subscriptionType: 'max',
  };
  write(host.home, '.claude/.credentials.json', { claudeAiOauth });
  const thread = await host.thread({ mode: 'plan' });
  await thread.send('##full');
  await thread.idle();
  await thread.call('createTrigger', { until: 'true', text: '##next' });
  const { turns, settings } = await thread.ended(2);
  expect([turns[1].agent, turns[1].status, settings.mode]).toEqual(['spare', 'completed', 'plan']);
  expect(await kinds(host)).toContain('paused');
});
