// The server that Run starts, and the ports of terminals.
import { expect, test } from 'vitest';
import { commandTo } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { attach, withBash } from '../terminal/viewer.ts';
import { inRepository, write } from '../workspace/repos.ts';
import { APP, installVite, page, QUIET_NPM, serversOf } from './rig.ts';

const inApp = (files = {}) =>
  inRepository({ ...APP, ...files }, { setUp: () => ({ ...QUIET_NPM, ...withBash.setUp() }) });

test('each worktree keeps its own port, also for a tool that ignores $PORT, and its server outlives the daemon', async () => {
  const host = await startHost({}, inApp());
  const [one, two] = [
    await host.thread({ worktree: true, setup: false }),
    await host.thread({ worktree: true, setup: false }),
  ];
  for (const { view } of [one, two]) installVite(view.cwd);
  const preview = async (thread, ...args: string[]) => {
    const { stdout, stderr } = await host.cli(['preview', thread.id, ...args]);
    return stdout.trim() || stderr;
  };
  expect(await host.cli(['preview', one.id])).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/package\.json.*npm run dev.*"dev": vite.*--command 'npm run dev'/s),
  });
  const urls = [await preview(one, '--command', 'npm run dev'), await preview(two)];
  expect(await Promise.all(urls.map(page))).toEqual([one.view.cwd, two.view.cwd]);
  const { devServer, ports, status } = await one.load();
  const { port } = devServer;
  expect([urls[0], devServer.command]).toEqual([`http://localhost:${port}`, `npm run dev -- --port ${port}`]);
  expect([status, ports]).toEqual(['idle', [{ port, source: 'run' }]]);

  const shell = await attach(host, one.id);
  shell.run('echo "port $PORT"');
  await shell.shows(`port ${port}`);

  const before = serversOf(host);
  await host.kill();
  await host.start();
  expect([await preview(one), serversOf(host)]).toEqual([urls[0], before]);
  expect(await preview(one, '--log')).toContain(`ready ${port}`);
  expect(await preview(one, '--restart')).toBe(urls[0]);
  expect(serversOf(host)).not.toEqual(before);

  expect(await host.cli(['stop', one.id, '--all'])).toMatchObject({
    stderr: expect.stringContaining('Dev server "npm'),
  });
  expect(await one.load()).toMatchObject({ devServer: { status: 'stopped' } });
  expect(await host.cli(['archive', two.id])).toMatchObject({ stderr: expect.stringContaining('Dev server "npm') });
  await two.call('updateThread', { archived: true });
  expect(serversOf(host)).toEqual([]);
  expect(await preview(one)).toBe(urls[0]);
  await one.call('deleteThread');
  expect(serversOf(host)).toEqual([]);
});

test('a command that ends, even while no daemon runs, leaves its exit code and output', async () => {
  const host = await startHost({}, inApp({ '.afterturn.json': '{"run": "node server.js quit; exit 7"}' }));
  const [thread, sibling] = [await host.thread(), await host.thread()];
  expect(await host.cli(['preview', thread.id, '--command', 'echo "no $((1 + 1))"; exit 3'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ended with code 3 before it answered.*\nno 2/s),
  });
  expect(await host.cli(['preview', thread.id, '--command', 'sleep 600', '--timeout', '1s'])).toMatchObject({
    code: 124,
  });
  await thread.call('stopDevServer');
  await expect(thread.call('startDevServer')).rejects.toMatchObject({ code: 'command_unapproved' });

  const command = 'node server.js quit; exit 7';
  await Promise.all([thread, thread, sibling].map((each) => each.call('startDevServer', { command })));
  const views = await Promise.all([thread, sibling].map((each) => each.until(({ devServer }) => devServer.url)));
  expect(new Set(await Promise.all(views.map(({ devServer }) => page(devServer.url)))).size).toBe(2);
  expect(serversOf(host)).toHaveLength(2);
  await host.kill();
  write(host.cwd, { quit: '' });
  await expect.poll(() => host.processes().filter(({ command }) => command.includes('terminal.js'))).toEqual([]);
  await host.start();
  await thread.until(({ devServer, ports }) => devServer.status === 'exited' && !ports);
  expect(await thread.call('getDevServer')).toMatchObject({ devServer: { exitCode: 7 }, output: 'listening' });
});

test("a thread has several terminals, whose ports are the thread's while they listen", async () => {
  const host = await startHost({}, inApp());
  const thread = await host.thread();
  const [first, second] = [await attach(host, thread.id), await attach(host, thread.id, undefined, '2')];
  second.run('node server.js');
  const { ports } = await thread.until((view) => view.ports);
  expect([ports[0].source, await page(ports[0].port)]).toEqual(['terminal', String(serversOf(host)[0].pid)]);
  expect(first.lines().join('')).not.toContain('server.js');
  expect((await host.cli(['terminal', thread.id, '--list'])).stdout).toBe('1\n2\n');
  expect((await thread.call('previewArchive')).endings).toEqual([{ kind: 'terminal', name: 'node server.js' }]);
  await expect(thread.call('openTerminal', { name: 'run' })).rejects.toMatchObject({ code: 'invalid_input' });

  await thread.call('closeTerminal', { name: '2' });
  await thread.until((view) => !view.ports);
  expect(await thread.call('getTerminal')).toEqual({ open: true, names: ['1'] });
});

test('a thread on another machine runs its server there, and its ports reach the list here', async () => {
  const far = await startHost({}, inApp());
  const near = await startHost();
  const { id } = await far.thread();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const { code, stdout } = await near.cli(['preview', id, '--command', 'node server.js', '--json']);
  const { url, port } = JSON.parse(stdout);
  expect([code, await page(url)]).toEqual([0, String(serversOf(far)[0].pid)]);
  await expect.poll(async () => (await near.cli(['ls'])).stdout).toContain(`:${port}`);
  expect((await near.cli(['preview', id, '--stop'])).code).toBe(0);
  expect(serversOf(far)).toEqual([]);
});

test('a start that waits for the setup can be stopped, and does not run scripts that changed meanwhile', async () => {
  const host = await startHost({}, inApp());
  const thread = await host.thread({ worktree: true, setup: 'until [ -e go ]; do sleep 0.1; done' });
  const { cwd } = thread.view;
  const start = () => thread.call('startDevServer', { command: 'npm run dev' }).catch((error) => error);

  let stopped: unknown;
  void start().then((error) => {
    stopped = error;
  });
  // A stop that comes before the start has begun to wait has nothing to cancel.
  await expect.poll(() => thread.call('stopDevServer').then(() => stopped)).toMatchObject({ code: 'interrupted' });

  const starting = thread.call('startDevServer').catch((error) => error);
  write(cwd, { 'package.json': JSON.stringify({ scripts: { dev: 'touch ran' } }), go: '' });
  expect(await starting).toMatchObject({ code: 'command_unapproved' });
  expect((await thread.load()).devServer).toBeUndefined();
});
