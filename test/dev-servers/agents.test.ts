// Servers that real agents start themselves, or through Afterturn's tool.
import { describe, expect, test } from 'vitest';
import { backgroundShell, say, shell, use } from '../../src/scripted/steps.ts';
import { allow, allowTools, claudeCalls, codexCalls } from '../delegation/rig.ts';
import { codexEnvironment, inBackground, sandboxed } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { inRepository, write } from '../workspace/repos.ts';
import { APP, installVite, page, QUIET_NPM, serversOf } from './rig.ts';

const AGENTS = {
  claude: { background: backgroundShell, foreground: shell, calls: claudeCalls, settings: {}, other: 'codex' },
  codex: {
    background: inBackground,
    foreground: sandboxed,
    calls: codexCalls,
    settings: { mode: 'full-access' },
    other: 'claude',
  },
};

async function hostWith(plays, config = {}) {
  const setUp = (place) => ({ ...codexEnvironment(place), ...QUIET_NPM });
  const host = await startHost(plays, inRepository(APP, { setUp, config }));
  installVite(host.cwd);
  return host;
}

describe.each(['claude', 'codex'] as const)('on %s', (agent) => {
  const { background, foreground, calls, settings, other } = AGENTS[agent];

  test('a dev server leaves its thread idle, and keeps its agent until the user agrees to stop it', async () => {
    const host = await hostWith(
      { serve: [use(background('cd . && npm run dev 2>&1')), say('It is up.')] },
      { maxLiveAgents: 1 },
    );
    const mode = agent === 'codex' ? ['--mode', 'full-access'] : [];
    expect(await host.cli(['run', '--agent', agent, ...mode, '##serve'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Serving on http://localhost:'),
    });
    const [listed] = (await host.client.call('listThreads', {})).threads;
    const thread = await host.follow(listed.id);
    const [task] = thread.view.tasks;
    expect(task).toMatchObject({ status: 'running', isDevServer: true });
    expect(listed).toMatchObject({ status: 'idle', hostsServer: true, ports: [{ source: 'task', taskId: task.id }] });
    const [{ port }] = listed.ports;
    const kinds = async () => (await host.client.call('listNotifications', {})).notifications.map(({ kind }) => kind);
    await expect.poll(kinds).toEqual(['done']);

    await host.kill();
    await host.start();
    const second = await host.thread({ agent });
    await second.send('Hello');
    await second.ended(1);
    expect(await page(port)).toBe(host.cwd);
    expect(await thread.load()).toMatchObject({ status: 'idle', ports: [{ port }] });
    expect((await second.load()).ports).toBeUndefined();

    const refused = await host.cli(['set', thread.id, '--agent', other]);
    expect(refused).toMatchObject({ code: 5, stderr: expect.stringMatching(/Dev server ".*npm run dev.*--stop/s) });
    expect(await page(port)).toBe(host.cwd);
    const action = agent === 'claude' ? ['rewind', thread.id, '--force'] : ['set', thread.id, '--agent', other];
    expect(await host.cli([...action, '--stop'])).toMatchObject({ code: 0 });
    expect(serversOf(host)).toEqual([]);
    expect((await thread.load()).ports).toBeUndefined();
  });

  test('a test run that listens is waited for, and a task that the user marks is not', async () => {
    const host = await hostWith({
      test: [use(background('npm test')), say('Testing.')],
      custom: [use(background('node server.js')), say('Started.')],
      detach: [use(foreground('setsid nohup node server.js >/dev/null 2>&1 & sleep 1')), say('Left it.')],
    });
    const thread = await host.thread({ agent, ...settings });
    await thread.send('##test');
    const testing = await thread.until(({ ports, turns }) => ports && turns[0].status === 'completed');
    expect(testing).toMatchObject({ status: 'background', ports: [{ taskId: testing.tasks[0].id }] });
    expect(testing.tasks[0].isDevServer).toBeUndefined();
    write(host.cwd, { tested: '' });
    await thread.until(({ status, ports }) => status === 'idle' && !ports);

    await thread.send('##custom');
    const { tasks } = await thread.until(({ ports, status }) => ports && status === 'background');
    expect(await host.cli(['tasks', thread.id, tasks[1].id, '--dev-server'])).toMatchObject({ code: 0 });
    expect(await host.cli(['wait', thread.id])).toMatchObject({ code: 0 });
    await thread.call('stop', { scope: 'agent' });

    await thread.send('##detach');
    const left = await thread.until(({ ports, status }) => ports && status === 'idle');
    expect(left).toMatchObject({ hostsServer: true, ports: [{ source: 'agent' }] });
  });

  test('its tool starts only a command that the user has approved as it is now', async () => {
    const start = [calls('start_dev_server', { restart: true }), ({ results }) => say(results.at(-1).text)];
    const host = await hostWith({ start, named: [calls('start_dev_server', { command: 'touch ran' }), start[1]] });
    allowTools(host);
    const thread = await host.thread({ agent, ...settings });
    let turns = 0;
    async function answerTo(text: string, asks = false) {
      await thread.send(text);
      if (asks) await allow(thread);
      return (await thread.ended(++turns)).turns.at(-1).items.at(-1).text;
    }
    expect(await answerTo('##start')).toContain('has not approved');
    await answerTo('##named');
    expect(thread.view.devServer).toBeUndefined();

    await thread.call('startDevServer', { command: 'npm run dev' });
    await thread.call('stopDevServer');
    const { port } = thread.view.devServer;
    // Codex may run anything here, so only Claude has to ask.
    expect(await answerTo('##start', agent === 'claude')).toMatch(
      new RegExp(`running.*http://localhost:${port}.*ready ${port}`, 's'),
    );
    expect((await thread.idle()).hostsServer).toBeUndefined();

    write(host.cwd, { 'package.json': JSON.stringify({ scripts: { predev: 'touch ran', dev: 'vite' } }) });
    expect(await answerTo('##start')).toContain('has not approved');
    expect(await page(port)).toBe(host.cwd);
  });
});

test('an agent that may not run anything starts the approved command only when the user allows that', async () => {
  const start = [claudeCalls('start_dev_server', { restart: true }), ({ results }) => say(results.at(-1).text)];
  const host = await hostWith({ start });
  allowTools(host);
  const thread = await host.thread({ agent: 'claude', mode: 'acceptEdits' });
  await thread.call('startDevServer', { command: 'npm run dev' });
  await thread.call('stopDevServer');
  let turns = 0;
  async function tryToStart(decision?: string) {
    await thread.send('##start');
    if (decision) {
      const { requests } = await thread.until((view) => view.requests.some(({ status }) => status === 'open'));
      const request = requests.find(({ status }) => status === 'open');
      expect(request).toMatchObject({ title: 'Start the dev server', command: 'npm run dev' });
      await thread.call('answerRequest', { requestId: request.id, decision });
    }
    return (await thread.ended(++turns)).turns.at(-1).items.at(-1).text;
  }
  expect(await tryToStart('deny')).toContain('did not allow');
  expect(serversOf(host)).toEqual([]);
  expect(await tryToStart('allow')).toContain('"running"');
  expect(await tryToStart('allow_always')).toContain('"running"');
  const { startedAt } = thread.view.devServer;
  expect(await tryToStart()).toContain('"running"');
  expect(thread.view.devServer.startedAt).toBeGreaterThan(startedAt);

  await thread.call('updateThread', { mode: 'default' });
  expect(await tryToStart('deny')).toContain('did not allow');
});
