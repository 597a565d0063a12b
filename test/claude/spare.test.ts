// The process that waits for the next new thread.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { backgroundShell, say, shell, tool, use } from '../../src/scripted/steps.ts';
import { listProcesses } from '../../src/system/process-table.ts';
import { bodyOf } from '../support/agent-checks.ts';
import { type Host, startHost } from '../support/host.ts';
import { initRepository, read, write } from '../workspace/repos.ts';

async function answer(host: Host, text: string, input = {}) {
  const thread = await host.thread(input);
  await thread.send(text);
  await thread.ended(1);
  return thread;
}

/** The owner marks of this host's Claude processes that are not a thread's own from their start. */
async function spares(host: Host): Promise<string[]> {
  const marks = (await listProcesses(`HOME=${host.home}`)).flatMap(({ owner }) => owner?.match(/spare-\d+/)?.[0] ?? []);
  return [...new Set(marks)].sort();
}

const withSpare = async (plays = {}) => warmUp(await startHost(plays));

async function warmUp(host: Host) {
  await answer(host, '##first');
  expect(await spares(host)).toEqual([]);
  await answer(host, '##second');
  await expect.poll(() => spares(host)).toEqual(['spare-1']);
  // This is a later start of the same program, so by its end the spare has read the user's files too.
  await host.client.call('getCatalog', { agent: 'claude' });
  return host;
}

test("a spare takes any folder, with that folder's present instructions, rules, hooks and git status", async () => {
  const serve = `node -e "require('http').createServer().listen(0)"`;
  const host = await withSpare({
    go: [
      use(shell('rm secret'), tool('mcp__afterturn_threads__list_agents')),
      use(shell('pwd > where')),
      use(backgroundShell(serve)),
      say('done'),
    ],
  });
  const cwd = path.join(host.home, 'other');
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo ran >> "$CLAUDE_PROJECT_DIR/hook"' }] }] };
  const permissions = { deny: ['Bash(rm:*)'] };
  write(cwd, {
    secret: '',
    'CLAUDE.md': 'Late instructions',
    '.claude/settings.json': JSON.stringify({ hooks, permissions }),
  });
  initRepository(cwd);
  write(cwd, { 'late-file': '', '.claude/settings.local.json': '{"permissions":{"allow":["Bash"]}}' });
  await expect(host.thread({ cwd })).rejects.toMatchObject({ code: 'folder_untrusted' });
  expect(read(cwd, 'hook')).toBeUndefined();
  await host.client.call('setTrust', { cwd });

  const thread = await host.thread({ cwd });
  await thread.send('##go');
  const { turns, ports } = await thread.until(
    (view) => view.requests.length || (view.ports && view.turns[0].status === 'completed'),
  );
  expect(thread.view.requests).toEqual([]);
  expect(await bodyOf(host, 'go')).toMatch(/(?=.*Late instructions)(?=.*late-file)/s);
  expect([read(cwd, 'secret'), read(cwd, 'hook'), read(cwd, 'where')]).toEqual(['', 'ran\n', `${cwd}\n`]);
  expect(turns[0].items.find(({ category }) => category === 'delegation').status).toBe('completed');
  expect(ports).toMatchObject([{ source: 'task' }]);
  expect(await spares(host)).toEqual(['spare-1', 'spare-2']);

  await thread.call('stop', { scope: 'all' });
  await expect.poll(() => spares(host)).toEqual([]);
  await thread.send('##again');
  expect(await bodyOf(host, 'again')).toContain('pwd > where');
  await host.client.call('shutDown', {});
  await vi.waitUntil(() => !host.processes().length);
});

test.for([
  [
    "the user's settings have changed",
    (host) => write(host.home, { '.claude/settings.json': '{"model":"haiku"}' }),
    {},
  ],
  ['the project names a model', (host) => write(host.cwd, { '.claude/settings.json': '{"model":"haiku"}' }), {}],
  ['the thread names a model', () => {}, { model: 'haiku' }],
])('a spare is not used if %s', async ([, change, input]) => {
  const host = await withSpare();
  change(host);
  await answer(host, '##go', input);
  expect(JSON.parse(await bodyOf(host, 'go')).model).toContain('haiku');
  const parked = () => host.processes().filter(({ command }) => command.includes('--await-claim'));
  await expect.poll(async () => [parked().length, (await spares(host)).at(-1)]).toEqual([1, 'spare-2']);
  expect([host.log().match(/spare/), fs.readdirSync(path.join(host.paths.agents, 'claude/spare'))]).toEqual([null, []]);
});

test("a project's own mode holds in a spare, though the user's settings allow more", async () => {
  const host = await startHost({ go: [use(shell('touch made')), say('done')] });
  const withMode = (defaultMode: string) => ({
    '.claude/settings.json': JSON.stringify({ permissions: { defaultMode } }),
  });
  write(host.home, withMode('acceptEdits'));
  await warmUp(host);
  write(host.cwd, withMode('default'));
  await host.client.call('setTrust', { cwd: host.cwd });
  const thread = await host.thread();
  await thread.send('##go');
  const view = await thread.until(({ requests, turns }) => requests.length || turns[0]?.endedAt);
  expect([view.requests.length, view.resolved.mode, read(host.cwd, 'made')]).toEqual([1, 'default', undefined]);
});

test('a spare waits in an empty folder, and ends when the daemon is killed', async () => {
  const host = await withSpare();
  const { pid } = host.processes().find(({ command }) => command.includes('--await-claim'));
  if (process.platform === 'linux')
    expect(fs.readlinkSync(`/proc/${pid}/cwd`)).toBe(path.join(host.paths.agents, 'claude/spare'));
  await host.kill('SIGKILL');
  await expect.poll(() => spares(host)).toEqual([]);
});
