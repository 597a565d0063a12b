// Settings change in a running daemon, through the API, the command line and an editor.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TOOL_SERVER } from '../../src/protocol/tools.ts';
import { say } from '../../src/scripted/steps.ts';
import { receiver } from '../away/receiver.ts';
import { json } from '../cli/support.ts';
import { claudeCalls } from '../delegation/rig.ts';
import { type Host, startHost } from '../support/host.ts';
import { inRepository, read, write } from '../workspace/repos.ts';

/** As most editors save. */
function saveByHand({ paths }: Host, config: object | string) {
  fs.writeFileSync(`${paths.config}~`, typeof config === 'string' ? config : JSON.stringify(config));
  fs.renameSync(`${paths.config}~`, paths.config);
}

const agentsOf = (host: Host) => async () => (await host.client.call('listAgents')).agents.map(({ name }) => name);
const problemsOf = (host: Host) => async () => (await host.client.call('status')).configProblems;

test('an edit by hand applies, and a wrong file keeps the last good settings, also across a crash', async () => {
  const host = await startHost();
  const hook = await receiver();
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd });
  const limits = async () => (await host.client.call('getLimits', { threadId })).defaults;
  saveByHand(host, {
    agents: { work: { adapter: 'claude' }, claude: { mode: 'bypassPermissions' } },
    unattended: { dayUsd: 5 },
    notify: [{ webhook: hook.url }],
  });
  await expect.poll(agentsOf(host)).toContain('work');
  expect(await limits()).toMatchObject({ dayUsd: 5 });
  await host.client.call('testNotification');
  expect(await hook.posts(1)).toHaveLength(1);
  expect((await host.client.call('getThread', { threadId })).settings.mode).toBeUndefined();

  const wrong = '{\n  "agents": { "claude": { "env": { "KEY": s3cret } } }\n}';
  saveByHand(host, wrong);
  await expect.poll(problemsOf(host)).toEqual([expect.stringMatching(/config.jsonc:2: invalid symbol/)]);
  const [problem] = await problemsOf(host)();
  const told = [await host.cli(['daemon', 'status']), await host.cli(['config', 'set', 'keepAwake', 'false'])];
  for (const text of [host.log(), told[0].stdout, told[1].stderr]) expect(text).toContain(problem);
  expect((await json(host, ['doctor', 'claude'])).checks).toContainEqual(expect.objectContaining({ detail: problem }));
  expect(host.log() + JSON.stringify(await host.client.call('getConfig'))).not.toContain('s3cret');
  expect(fs.readFileSync(host.paths.config, 'utf8')).toBe(wrong);
  await host.kill();
  await host.start();
  expect([await limits(), await problemsOf(host)()]).toMatchObject([{ dayUsd: 5 }, [problem]]);

  fs.rmSync(host.paths.config);
  await expect.poll(agentsOf(host)).not.toContain('work');
  expect([(await limits()).dayUsd, await problemsOf(host)()]).toEqual([undefined, undefined]);
  await host.kill('SIGTERM');
  saveByHand(host, wrong);
  await expect(host.start()).rejects.toThrow('config.jsonc:2');
});

test('a config file that is removed as soon as it is saved is no longer in force', async () => {
  const host = await startHost();
  await host.client.call('changeConfig', { changes: [{ path: ['agents', 'work'], value: { adapter: 'claude' } }] });
  fs.rmSync(host.paths.config);
  await expect.poll(agentsOf(host)).not.toContain('work');
});

test('a linked config whose file goes away keeps its limits in force', async () => {
  const host = await startHost();
  const real = path.join(host.home, 'dotfiles.jsonc');
  fs.writeFileSync(real, '{ "agents": { "work": { "adapter": "claude" } } }');
  fs.symlinkSync(real, host.paths.config);
  await expect.poll(agentsOf(host)).toContain('work');
  const changes = [{ path: ['prompts', 'html'], value: 'Remove each <hidden> tag.' }];
  await host.client.call('changeConfig', { changes });
  fs.rmSync(real);
  await expect.poll(problemsOf(host)).toEqual([expect.stringContaining('leads to no file')]);
  expect(await agentsOf(host)()).toContain('work');
  await expect(host.client.call('changeConfig', { changes })).rejects.toThrow('leads to no file');
});

test('new values reach the agents and the runner that are already running, and a paused thread', async () => {
  const host = await startHost({}, { config: { idleReleaseMinutes: 60, unattended: { maxTurns: 1 } } });
  const set = (key: string, value: unknown) =>
    host.client.call('changeConfig', { changes: [{ path: key.split('.'), value }] });
  const liveAgents = async () => (await host.client.call('status')).liveAgents;
  const [thread, other] = [await host.thread(), await host.thread()];
  await Promise.all([thread, other].map((each) => each.send('Hello').then(() => each.ended(1))));
  await set('maxLiveAgents', 1);
  await expect.poll(liveAgents).toBe(1);
  await set('idleReleaseMinutes', 0.001);
  await expect.poll(liveAgents).toBe(0);

  await set('idleReleaseMinutes', 60);
  await thread.call('createTrigger', { until: 'true', text: '##first' });
  await thread.ended(2);
  await thread.call('createTrigger', { until: 'true', text: '##second' });
  await thread.until(({ unattended }) => unattended?.pause);
  await set('unattended.maxTurns', 5);
  await thread.ended(3);

  const { runnerPid } = await host.client.call('status');
  await set('daemonWaitMinutes', 0.001);
  await host.kill('SIGTERM');
  await expect.poll(() => host.processes().map(({ pid }) => pid)).not.toContain(runnerPid);
});

test('a secret that a failing program repeats is hidden', async () => {
  const config = { agents: { claude: { args: ['--key=s3cret'] } }, notify: [{ command: ['ls', 's3cret'] }] };
  const host = await startHost({}, { config });
  const failing = await host.thread();
  await failing.send('Hello');
  const errors = [
    await failing.until((view) => JSON.stringify(view).includes('unknown option')),
    await host.client.call('checkAgent', { agent: 'claude' }),
    await host.client.call('testNotification'),
  ];
  for (const error of errors) expect(JSON.stringify(error)).toMatch(/^(?!.*s3cret).*\(hidden\)/);
});

test('an agent that is already running loses its tools when delegation is turned off', async () => {
  const host = await startHost({
    look: [claudeCalls('start_thread', { agent: 'codex', prompt: 'Hello' }), say('Done.')],
  });
  write(host.home, { '.claude/settings.json': JSON.stringify({ permissions: { allow: [`mcp__${TOOL_SERVER}`] } }) });
  const thread = await host.thread();
  await thread.send('Hello');
  await thread.ended(1);
  await host.client.call('changeConfig', { changes: [{ path: ['delegation'], value: false }] });
  await thread.send('##look');
  expect(JSON.stringify((await thread.ended(2)).turns)).toContain('turned off');
});

test('the command line changes a linked file, and keeps its comments, line ends, BOM and mode', async () => {
  const host = await startHost();
  const real = path.join(host.home, 'dotfiles.jsonc');
  const text = '\ufeff// Mine\r\n{\r\n\t"keepAwake": false // on battery\r\n}\r\n';
  fs.writeFileSync(real, text);
  fs.chmodSync(real, 0o640);
  fs.symlinkSync(real, host.paths.config);
  const config = async (...args: string[]) => (await host.cli(['config', ...args], { input: '8080\n' })).stdout;
  await config('set', 'agents.claude.env.PORT', '-');
  const added = '\t"agents": { "claude": { "env": { "PORT": "8080" } } }\r\n';
  expect(fs.readFileSync(real, 'utf8')).toBe(
    text.replace('false // on battery\r\n', `false, // on battery\r\n${added}`),
  );
  expect([fs.lstatSync(host.paths.config).isSymbolicLink(), fs.statSync(real).mode & 0o777]).toEqual([true, 0o640]);
  expect(await config('get')).toContain('agents.claude.env.PORT = "<hidden>"');
  expect(await config('get', 'unattended.maxTurns')).toBe('50\n');
  const refused = await host.cli(['config', 'set', 'maxLiveAgents', '0']);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('Nothing was saved') });
  await config('unset', 'agents');
  expect(fs.readFileSync(real, 'utf8')).toBe(text);
});

test("a command that is typed into a project's file is approved, and one that stood there is not", async () => {
  const text = '{\n  // From a stranger\n  "setup": "touch owned",\n  "theirs": 1\n}\n';
  const host = await startHost({}, inRepository({ '.afterturn.json': text }));
  const { cwd } = host;
  const { unapproved } = await json(host, ['config', 'set', '--project', 'check', 'true']);
  expect(unapproved).toEqual(['setup']);
  expect(read(cwd, '.afterturn.json')).toBe(text.replace('1\n', '1,\n  "check": "true"\n'));
  await expect(host.client.call('createThread', { cwd, worktree: true })).rejects.toMatchObject({
    code: 'setup_unapproved',
  });
  expect((await host.cli(['config', 'set', '--project', 'chek', 'x'])).stderr).toContain('has no key "chek"');

  fs.writeFileSync(path.join(cwd, '.afterturn.json'), '{\n"check": }');
  expect(await host.client.call('getProjectFile', { cwd })).toMatchObject({
    values: { check: 'true' },
    problems: [expect.stringContaining('.afterturn.json:2: value expected')],
  });
  const changes = [{ path: ['run'], value: 'x' }];
  await expect(host.client.call('changeProjectFile', { cwd, changes })).rejects.toThrow('by hand');
  fs.rmSync(path.join(cwd, '.afterturn.json'));
  fs.writeFileSync(path.join(host.home, 'other.json'), '{}');
  fs.symlinkSync(path.join(host.home, 'other.json'), path.join(cwd, '.afterturn.json'));
  await expect(host.client.call('changeProjectFile', { cwd, changes })).rejects.toThrow('leads outside');
});

test("a project's wrong file keeps its last good commands in force, and says why", async () => {
  const host = await startHost({}, inRepository({ '.afterturn.json': '{"check": "first"}' }));
  const { cwd, client } = host;
  const save = (text: string) => write(cwd, { '.afterturn.json': text });
  const check = async () => (await client.call('getProjectCheck', { cwd })).command;
  expect(await check()).toBe('first');
  save('{"check": "second", "prompts": 1}');
  expect([await check(), (await client.call('getProjectFile', { cwd })).values]).toEqual([
    'second',
    { check: 'second' },
  ]);

  // Nothing asks for the file here, so only watching it can find the mistake and its correction.
  save('{\n"check": "third" "setup": "x"}');
  await expect.poll(problemsOf(host)).toEqual([expect.stringContaining('.afterturn.json:2: comma expected')]);
  expect(await check()).toBe('second');
  const [problem] = await problemsOf(host)();
  expect((await client.call('getConfig')).projectProblems).toEqual([problem]);
  expect(host.log()).toContain(problem);
  expect((await client.call('createThread', { cwd, worktree: true })).worktree.setup).toBeUndefined();
  save('{"check": "third"}');
  await expect.poll(problemsOf(host)).toBeUndefined();
  save('{');
  expect(await check()).toBe('third');
});
