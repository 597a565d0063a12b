import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { gate, say, tool, use } from '../../src/scripted/steps.ts';
import { bodyOf, editStoppedSteers, heldMessage, itemsOf, released, writeFiles } from '../support/agent-checks.ts';
import { namesUnder } from '../support/files.ts';
import { outline } from '../support/thread.ts';
import { bash, servers, startOpenCode, task } from './host.ts';

const sleeps = (host) => host.processes().some(({ command }) => command === 'sleep 987');

/** Nothing in Afterturn tells that a waiting steer has reached OpenCode, but its database does. */
function stored(host, text: string) {
  const folder = path.join(host.home, '.local/share/opencode');
  const databases = () => fs.readdirSync(folder).filter((name) => /\.db(-wal)?$/.test(name));
  return vi.waitUntil(() => databases().some((name) => fs.readFileSync(path.join(folder, name)).includes(text)));
}

test('a steer that comes back, after Stop or a crash, reaches the model once and only as edited', async () => {
  const { host, thread } = await startOpenCode({
    go: [say('one', gate())],
    second: [use(bash('sleep 987'))],
    beside: [say('two', gate())],
  });
  await thread.send('##go');
  await thread.saying('one');
  await editStoppedSteers(thread, 'new words ##second', (text) => stored(host, text));
  expect((await bodyOf(host, 'second')).match(/old words|never mind|new words/g)).toEqual(['new words']);

  const beside = await host.thread({ agent: 'opencode' });
  await beside.send('##beside');
  await Promise.all([beside.saying('two'), vi.waitUntil(() => sleeps(host))]);
  await thread.send('last words ##third', { whenBusy: 'steer' });
  await stored(host, 'last words');
  expect(servers(host)).toHaveLength(1);
  process.kill(servers(host)[0].pid, 'SIGKILL');
  for (const { turns } of [await thread.idle(), await beside.idle()])
    expect(turns.at(-1)).toMatchObject({
      status: 'interrupted',
      failure: { message: expect.stringContaining('SIGKILL') },
    });
  expect(sleeps(host)).toBe(false);
  await thread.call('resumeQueue');
  expect(outline(await thread.ended(3))[2]).toEqual(['user', 'completed', 'last words ##third', 'third-0']);
  expect((await bodyOf(host, 'third')).match(/(old|new|last) words/g)).toEqual(['new words', 'last words']);
});

test('threads share one server, which ends with the last of them; a lost session is handed over', async () => {
  const held = gate();
  const { host, thread } = await startOpenCode(
    { go: [use(bash('sleep 987'))], beside: [say('one ', held, 'two')] },
    { config: { idleReleaseMinutes: 0.005 } },
  );
  const elsewhere = path.join(host.home, 'other földer');
  writeFiles(elsewhere, { 'a.txt': '' });
  const beside = await host.thread({ agent: 'opencode', cwd: elsewhere });
  await Promise.all([thread.send('heron ##go'), beside.send('##beside')]);
  await Promise.all([beside.saying('one'), vi.waitUntil(() => sleeps(host))]);
  const [server] = servers(host);
  expect(server.command).toContain('--hostname=127.0.0.1');
  expect(await bodyOf(host, 'beside')).toContain(elsewhere);

  await thread.call('stop', { scope: 'all' });
  await thread.idle();
  expect([servers(host), sleeps(host), beside.view.status]).toEqual([[server], false, 'running']);
  await thread.send('##again');
  expect(await bodyOf(host, 'again')).toContain('heron');
  held.open();
  expect(outline(await beside.ended(1))).toEqual([['user', 'completed', '##beside', 'one two']]);
  await thread.ended(2);
  await released(host);
  expect(servers(host)).toEqual([]);

  fs.rmSync(path.join(host.home, '.local/share/opencode'), { recursive: true });
  await thread.send('##next');
  const [, , turn] = (await thread.ended(3)).turns;
  expect([turn.status, itemsOf(turn, 'notice')[0].text]).toEqual([
    'completed',
    expect.stringContaining('could not resume'),
  ]);
  expect(await bodyOf(host, 'next')).toContain('Agent: again-0');
});

test("Stop everything ends what a thread's commands detached, and no other's; nothing that it starts gets the password", async () => {
  const detach = (seconds: number) => use(bash(`setsid sleep ${seconds} >/dev/null 2>&1 & env > env-${seconds}`));
  const dumps = (name: string) => ['sh', '-c', `env > ~/${name}.part; mv ~/${name}.part ~/env-${name}`];
  const own = {
    mcp: { mine: { type: 'local', command: dumps('mcp') } },
    lsp: { mine: { command: dumps('lsp'), extensions: ['.md'] } },
    formatter: { mine: { command: dumps('formatter'), extensions: ['.mine'] } },
  };
  const write = use(tool('write', { filePath: 'a.mine', content: 'text' }), tool('read', { filePath: 'README.md' }));
  const { host, thread } = await startOpenCode(
    { go: [detach(981), use(task('child')), write], child: [detach(982)], beside: [detach(983)] },
    { own },
  );
  const sleeping = () => host.processes().flatMap(({ command }) => /^sleep (98\d)$/.exec(command)?.[1] ?? []);
  const beside = await host.thread({ agent: 'opencode' });
  await Promise.all([thread.send('##go'), beside.send('##beside')]);
  await Promise.all([thread.ended(1), beside.ended(1)]);
  await expect.poll(() => sleeping().sort()).toEqual(['981', '982', '983']);
  expect(fs.readFileSync(path.join(host.cwd, 'env-981'), 'utf8')).not.toMatch(
    /(OPENCODE_SERVER_PASSWORD|npm_config_fetch_\w+)=./,
  );
  for (const name of Object.keys(own)) {
    const file = path.join(host.home, `env-${name}`);
    await vi.waitUntil(() => fs.existsSync(file));
    expect(fs.readFileSync(file, 'utf8').match(/^(AFTERTURN_OWNER|OPENCODE_SERVER_PASSWORD)/gm)).toEqual([
      'AFTERTURN_OWNER',
    ]);
  }
  await thread.call('stop', { scope: 'all' });
  await expect.poll(sleeping).toEqual(['983']);
  expect(servers(host)).toHaveLength(1);
});

test('the server refuses a call without its password, and is ended when it does not obey Stop', async () => {
  const { host, thread } = await startOpenCode(
    { go: [say('one', gate())] },
    { config: { agents: { opencode: { env: { OPENCODE_SERVER_PASSWORD: '' } } } } },
  );
  // A plugin is told the address of the server that it runs in.
  const address = path.join(host.home, 'address');
  const plugin = `import fs from 'node:fs';
    export default async (input) => ({ 'chat.message': async () => fs.writeFileSync(${JSON.stringify(address)}, String(input.serverUrl)) });`;
  writeFiles(host.home, { '.config/opencode/plugin/address.js': plugin });
  await thread.send('##go');
  await thread.saying('one');
  // Our plugin has taken the password out of its environment by now.
  for (const route of ['/session', '/api/session', '/global/config', `/permission?directory=${host.home}`])
    expect((await fetch(new URL(route, fs.readFileSync(address, 'utf8')))).status).toBe(401);

  const [frozen] = servers(host);
  process.kill(frozen.pid, 'SIGSTOP');
  await thread.call('stop');
  expect(outline(await thread.idle())).toEqual([['user', 'cancelled', '##go', 'one']]);
  await thread.send('##next');
  expect(outline(await thread.ended(2))[1]).toEqual(['user', 'completed', '##next', 'next-0']);
  expect(servers(host)).not.toContainEqual(frozen);
});

test('a signed-out OpenCode says what to do, also when a message is sent', async () => {
  const { host, thread } = await startOpenCode({}, { own: { enabled_providers: ['openai'] } });
  await thread.send('##go');
  expect((await heldMessage(thread)).heldReason).toMatch(/not signed in.*opencode auth login/);
  expect(await host.client.call('checkAgent', { agent: 'opencode' })).toMatchObject({ state: 'signed_out' });
  expect(servers(host)).toEqual([]);
});

test('checking OpenCode leaves no lock behind for a thread to wait on', async () => {
  const { host } = await startOpenCode({});
  expect((await host.client.call('checkAgent', { agent: 'opencode' })).state).toBe('ready');
  const files = namesUnder(host.home);
  expect(files.filter((name) => name.includes('opencode/locks/'))).toEqual([]);
});

test('a server that was started while the user typed takes the first message', async () => {
  const { host } = await startOpenCode({});
  const id = randomUUID();
  await host.client.call('warmAgent', { agent: 'opencode', id, cwd: host.cwd });
  const warmed = await vi.waitUntil(() => servers(host)[0]);
  await host.client.call('getCatalog', { agent: 'opencode' });
  await expect(host.client.call('getThread', { threadId: id })).rejects.toMatchObject({ code: 'not_found' });
  expect(host.model.requests).toEqual([]);
  const thread = await host.thread({ agent: 'opencode', id });
  await thread.send('##go');
  expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##go', 'go-0']]);
  expect(servers(host)).toContainEqual(warmed);
  await thread.call('stop', { scope: 'all' });
  await expect.poll(() => servers(host)).toEqual([]);
});

test("a server that is slow to close an idle session is not ended under another thread's command", async () => {
  const { host, thread } = await startOpenCode({
    leave: [use(bash('nohup setsid sleep 987 >/dev/null 2>&1 & sleep 0.2')), say('done')],
  });
  const other = await host.thread({ agent: 'opencode' });
  await Promise.all([thread.send('##hello'), other.send('##leave')]);
  await Promise.all([thread.ended(1), other.ended(1)]);
  const [{ pid }] = servers(host);
  process.kill(pid, 'SIGSTOP');
  await thread.call('stop', { scope: 'all' });
  await expect.poll(async () => (await host.client.call('status')).liveAgents).toBeLessThan(2);
  process.kill(pid, 'SIGCONT');
  await thread.send('##next');
  await thread.ended(2);
  expect([servers(host).map((server) => server.pid), sleeps(host)]).toEqual([[pid], true]);
});
