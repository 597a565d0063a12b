// Second accounts, and the terminals that hold an agent's own commands.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { gate, say } from '../../src/scripted/steps.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { saidIn } from '../support/thread.ts';
import { attach } from '../terminal/viewer.ts';

const WIDE = { cols: 400, rows: 24 };

test('an account has its own folder, and removing it keeps that folder and its threads', async () => {
  const held = gate();
  const host = await startHost(
    { first: [say('The password ', held, 'is tulip.')], next: [say('Yes.')] },
    { config: { agents: { claude: { mode: 'acceptEdits', env: { FIRST_KEY: 'only-for-the-first' } } } } },
  );
  const { client } = host;
  const folder = path.join(host.home, '.claude-work');
  const agent = 'claude-work';
  expect((await host.cli(['agents', 'add', 'claude', 'Work'])).stdout).toContain(
    `Added Claude (Work), with its files in ${folder}.`,
  );
  expect(JSON.parse(fs.readFileSync(host.paths.config, 'utf8')).agents[agent]).toEqual({
    adapter: 'claude',
    label: 'Claude (Work)',
    env: { CLAUDE_CONFIG_DIR: folder },
  });
  expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  for (const [input, reason] of [
    [{ label: 'work' }, 'already an account'],
    [{ label: 'Same', folder: '~/.claude' }, 'Claude uses'],
    [{ label: 'Near', folder: 'here' }, 'full path'],
    [{ label: 'File', folder: '~/project/README.md' }, 'cannot be created'],
    [{ label: 'Other', agent: 'gemini' }, 'does not know where'],
  ])
    await expect(client.call('addAccount', { agent: 'claude', ...input })).rejects.toThrow(reason);

  const project = { agent, agents: { [agent]: { model: 'haiku' } } };
  const changes = [
    { path: ['defaultAgent'], value: agent },
    { path: ['unattended', 'fallbackAgent'], value: agent },
    { path: ['projects', host.cwd], value: project },
  ];
  await client.call('changeConfig', { changes });
  const thread = await host.thread();
  await thread.send('##first');
  await held.reached;
  await expect(client.call('removeProfile', { agent })).rejects.toMatchObject({ code: 'session_busy' });
  held.open();
  await thread.idle();
  expect(fs.readdirSync(folder)).toContain('projects');

  await expect(client.call('removeProfile', { agent: 'claude' })).rejects.toThrow('built in');
  expect((await host.cli(['agents', 'remove', agent])).stderr).toMatch(
    /1 thread will stay.*\n.*stays.*\n.*default.*\n.*--yes/,
  );
  expect((await host.cli(['agents', 'remove', agent, '--yes'])).code).toBe(0);
  expect(fs.readdirSync(folder)).toContain('projects');
  expect(await client.call('listAgents', { cwd: host.cwd })).toMatchObject({ defaultAgent: 'claude' });
  expect(fs.readFileSync(host.paths.config, 'utf8')).not.toContain(agent);
  await expect(thread.send('##next')).rejects.toMatchObject({ code: 'unknown_agent' });
  await thread.call('updateThread', { agent: 'claude' });
  await thread.send('##next');
  expect(saidIn((await thread.ended(2)).turns[1])).toBe('Yes.');
  expect(JSON.stringify((await host.model.requested('next')).body)).toContain('is tulip.');
});

test("a second account does not run on the first one's exported sign-in", async () => {
  const setUp = () => ({ ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' });
  const { client } = await startHost({}, { setUp });
  const { name } = await client.call('addAccount', { agent: 'claude', label: 'Work' });
  const checks = await Promise.all(['claude', name].map((agent) => client.call('checkAgent', { agent })));
  expect(checks.map(({ state }) => state)).toEqual(['ready', 'signed_out']);
});

test("only the same label gets a removed account's name and folder", async () => {
  const { client } = await startHost();
  async function addAndRemove(label: string) {
    const { name, folder } = await client.call('addAccount', { agent: 'claude', label });
    await client.call('removeProfile', { agent: name });
    return [name, folder];
  }
  const given = [];
  for (const label of ['工作', '个人', 'Team', 'Team 甲', 'Team 乙']) given.push(await addAndRemove(label));
  expect(new Set(given.flat()).size).toBe(10);
  expect(await addAndRemove('工作')).toEqual(given[0]);
});

test("an agent's command is typed and not run, in its profile's environment, and only for the owner", async () => {
  const host = await startHost(
    {},
    { setUp: codexEnvironment, config: { agents: { codex: { args: ['-c', 'model="hidden-one"'] } } } },
  );
  const { client } = host;
  const { name: agent, folder } = await client.call('addAccount', {
    agent: 'codex',
    label: 'b',
    folder: "~/it's mine",
  });
  expect(await client.call('checkAgent', { agent })).toMatchObject({ state: 'signed_out' });
  // The account stays the profile's even if the shell's own files choose another.
  fs.writeFileSync(path.join(host.home, '.bashrc'), 'echo "in $CODEX_HOME."; export CODEX_HOME=~/.codex');
  fs.writeFileSync(path.join(host.home, 'key'), 'made-up-key');
  const place = { agent, action: 'sign-in' } as const;
  const viewer = await attach(host, place, WIDE);
  await viewer.shows(`in ${folder}.`);
  await viewer.shows('/codex "$AFTERTURN_ARG_1" "$AFTERTURN_ARG_2" login');
  expect(host.processes().filter(({ command }) => command.includes('login'))).toEqual([]);

  const { url } = await client.call('createPairingLink', {});
  const { token } = await client.call('signIn', { code: new URL(url).hash.replace('#code=', '') });
  for (const [target, status] of [
    [`agents/${agent}/terminal?action=sign-in`, '403'],
    [`threads/agents/terminal?name=${agent}.sign-in`, '404'],
  ]) {
    const socket = new WebSocket(`${host.url}/api/${target}`, { headers: { authorization: `Bearer ${token}` } });
    expect((await once(socket, 'error'))[0].message).toContain(status);
  }

  viewer.run(' --with-api-key < ~/key; echo waits$?; sleep 600');
  await viewer.shows('waits0');
  expect(await client.call('checkAgent', { agent })).toMatchObject({ state: 'ready' });
  expect(fs.existsSync(path.join(host.home, '.codex/auth.json'))).toBe(false);
  expect(await client.call('closeAgentTerminal', { ...place, ifIdle: true })).toEqual({ open: true });
  await host.kill();
  await host.start();
  await (await attach(host, place, WIDE)).shows('waits0');
  expect(await host.client.call('closeAgentTerminal', place)).toEqual({ open: false });

  for (const [other, action, typed] of [
    ['codex', 'update', '_2" update'],
    ['qwen', 'install', 'npm install -g @qwen-code/qwen-code'],
    ['claude', 'sign-in', '/claude auth login'],
  ] as const) {
    await (await attach(host, { agent: other, action }, WIDE)).shows(typed);
    expect(await host.client.call('closeAgentTerminal', { agent: other, action, ifIdle: true })).toEqual({
      open: false,
    });
  }
  await expect(host.client.call('openAgentTerminal', { agent: 'claude', action: 'update' })).rejects.toThrow(
    'comes with',
  );
});
