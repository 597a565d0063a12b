// Trust is for what was shown, on every path that gives an agent work.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { begin, waitFor, write } from '../claude/rig.ts';
import { startHost } from '../support/host.ts';
import { waitingIn } from '../support/thread.ts';
import { git, initRepository } from '../workspace/repos.ts';

const SETTINGS = '.claude/settings.json';
const hook = (command: string, event = 'UserPromptSubmit') => ({
  hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] },
});
const refusalOf = (call: Promise<unknown>) => call.then(() => undefined).catch((error) => error);

test('what is new or changed asks again with the difference, and nothing else does', async () => {
  const { client, cwd, cli } = await startHost();
  const open = async () =>
    (await client.call('getTrust', { cwd, all: true })).findings.filter(({ trusted }) => !trusted);
  const settings = {
    ...hook('sh "$CLAUDE_PROJECT_DIR"/check.sh README.md >> log'),
    permissions: { allow: ['Read', 'Grep'] },
  };
  const server = (token: string) => ({ mcpServers: { db: { command: 'db', env: { API_TOKEN: token } } } });
  write(cwd, SETTINGS, settings);
  write(cwd, 'check.sh', 'echo one\n');
  write(cwd, '.mcp.json', server('first-secret'));
  write(cwd, '.pi/extensions/a.ts', 'one');
  write(cwd, '.gemini/settings.json', { ui: { theme: 'dark' } });
  const first = await cli(['trust']);
  expect([first.code, first.stdout]).toEqual([0, expect.stringContaining('+echo one')]);
  expect(first.stdout).not.toContain('first-secret');

  write(cwd, SETTINGS, JSON.stringify({ model: 'opus', ...settings, permissions: { allow: ['Grep'] } }, null, 4));
  write(cwd, '.gemini/settings.json', { ui: { theme: 'light' } });
  for (const name of ['README.md', 'log']) write(cwd, name, 'Unrelated');
  expect(await open()).toEqual([]);

  write(cwd, 'check.sh', 'echo two\n');
  write(cwd, '.mcp.json', server('second-secret'));
  write(cwd, '.pi/extensions/b.ts', 'two');
  const shown = await open();
  expect(shown.map((finding) => [path.relative(cwd, finding.path), finding.change, finding.patch]).sort()).toEqual([
    ['.mcp.json', 'changed', expect.stringContaining('in a secret')],
    ['.pi/extensions/b.ts', 'new', '+two'],
    ['check.sh', 'changed', '-echo one\n+echo two'],
  ]);
  expect(await cli(['run', 'Hello'])).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/-echo one\s+\+echo two/),
  });

  // The folder changes between the question and the answer.
  write(cwd, 'check.sh', 'echo three\n');
  const answer = await client.call('setTrust', { cwd, shown: shown.map(({ digest }) => digest) });
  expect([answer.trusted, await open()]).toMatchObject([false, [{ patch: '-echo one\n+echo three' }]]);
  write(cwd, 'check.sh', 'echo one\n');
  expect(await open()).toEqual([]);
});

test("a worktree on another branch asks for that branch's hooks, and a commit for a changed git hook", async () => {
  const host = await startHost();
  const { client, cwd } = host;
  write(cwd, SETTINGS, hook('touch own-ran'));
  fs.chmodSync(write(cwd, 'hooks/pre-commit', '#!/bin/sh\n'), 0o755);
  initRepository(cwd);
  git(cwd, 'config', 'core.hooksPath', 'hooks');
  git(cwd, 'switch', '-c', 'theirs');
  write(cwd, SETTINGS, hook('touch theirs-ran'));
  write(cwd, 'hooks/pre-commit', '#!/bin/sh\ntouch hook-ran\n');
  git(cwd, 'commit', '-anm', 'Change the hooks');
  git(cwd, 'switch', '-');
  await client.call('setTrust', { cwd });

  const same = await host.thread({ worktree: true });
  expect(await client.call('getTrust', { cwd: same.view.cwd, all: true })).toMatchObject({ trusted: true });
  const other = await host.thread({ worktree: true, base: 'theirs' });
  const changed = (text: string) => ({ findings: [{ change: 'changed', patch: expect.stringContaining(text) }] });
  expect(await refusalOf(other.send('##go'))).toMatchObject(changed('theirs-ran'));
  write(other.view.cwd, 'a.txt');
  expect(await refusalOf(other.call('commit', { message: 'A' }))).toMatchObject(changed('+touch hook-ran'));

  const run = ['run', '--worktree', '--base', 'theirs', '##go'];
  expect(await host.cli(run)).toMatchObject({ code: 4, stderr: expect.stringContaining('theirs-ran') });
  expect(await host.cli([...run, '--trust'])).toMatchObject({ code: 0 });
});

test('a running Claude loads no changed hook, and a queued message waits until that is trusted', async () => {
  const steps = [
    use(shell(waitFor('changed'))),
    use(shell('touch asked')),
    use(shell(waitFor('changed'))),
    say('done'),
  ];
  const { host, thread, finish, exists, answer } = await begin({ go: steps });
  await thread.send('##go');
  await thread.until(({ turns }) => turns[0]?.items.some(({ kind }) => kind === 'tool'));
  await thread.send('##next');
  write(host.cwd, SETTINGS, { hooks: { ...hook('touch ran').hooks, ...hook('touch ran', 'PostToolUse').hooks } });
  await thread.until(({ turns }) => turns[0].items.some(({ kind }) => kind === 'notice'));
  await thread.call('updateThread', { effort: 'low', model: 'sonnet', mode: 'dontAsk' });
  await thread.until(({ resolved }) => resolved.mode === 'dontAsk');
  await thread.call('updateThread', { mode: 'default' });
  await thread.until(({ resolved }) => resolved.mode === 'default');
  finish('changed');
  // Claude writes its local settings for this, and reads them again.
  await answer('allow_always');
  const view = await thread.until(({ queue }) => queue[0]?.state === 'held');
  expect([waitingIn(view), exists('ran')]).toEqual([[['##next', 'held']], false]);
  await vi.waitUntil(async () => (await host.client.call('listNotifications')).notifications.length);
  expect((await host.client.call('listNotifications')).notifications.map(({ kind }) => kind)).not.toContain('done');

  const { findings } = await refusalOf(thread.call('resumeQueue'));
  expect(findings.map(({ what }) => what)).toEqual(['Hooks: UserPromptSubmit', 'Hooks: PostToolUse']);
  await host.client.call('setTrust', { cwd: host.cwd, shown: findings.map(({ digest }) => digest) });
  await thread.call('resumeQueue');
  await thread.ended(2);
  expect([exists('ran'), thread.view.resolved.model]).toEqual([true, expect.stringContaining('sonnet')]);
});

test('an approved setup command asks again when a branch changes the script that it runs', async () => {
  const host = await startHost();
  const { cwd } = host;
  const setup = 'sh setup.sh';
  initRepository(cwd, { '.afterturn.json': JSON.stringify({ setup }), 'setup.sh': 'echo own\n' });
  git(cwd, 'switch', '-c', 'theirs');
  write(cwd, 'setup.sh', 'echo theirs\n');
  git(cwd, 'commit', '-am', 'Change the script');
  git(cwd, 'switch', '-');
  await host.thread({ worktree: true, setup });
  await host.thread({ worktree: true });

  const theirs = { worktree: true, base: 'theirs', branch: 'mine' };
  expect(await refusalOf(host.thread(theirs))).toMatchObject({
    code: 'setup_unapproved',
    findings: [{ what: setup }, { patch: '-echo own\n+echo theirs' }],
  });
  await host.thread({ ...theirs, setup });
  await host.thread({ ...theirs, branch: 'again' });
});
