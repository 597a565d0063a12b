// The commands that look after the daemon, its config and its data.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { json, piped } from './support.ts';

const TYPO = '{\n  "prot": 1\n}';

test('status and stop start nothing; start, restart and stop each wait for their effect', async () => {
  const host = await startHost({}, { start: false });
  expect(await host.cli(['daemon', 'status'])).toMatchObject({
    code: 6,
    stdout: expect.stringContaining('Not running'),
  });
  expect(await host.cli(['daemon', 'stop'])).toMatchObject({ code: 0, stdout: 'No daemon runs.\n' });
  expect(host.processes()).toEqual([]);
  await host.cli(['daemon', 'start']);
  const { pid } = await json(host, ['daemon', 'restart']);
  expect(host.processes().map((process) => process.pid)).toEqual([pid]);
  await host.cli(['daemon', 'stop']);
  expect(host.processes()).toEqual([]);
});

test('a typo in the config is named with its line, and restart leaves the daemon running', async () => {
  const host = await startHost();
  expect(await json(host, ['config', 'init'])).toEqual({ path: host.paths.config, created: true });
  expect((await host.cli(['config', 'check'])).code).toBe(0);
  fs.writeFileSync(host.paths.config, TYPO);
  expect((await json(host, ['config', 'init'])).created).toBe(false);
  for (const command of ['config check', 'daemon restart']) {
    expect(await host.cli(command.split(' '))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config\.jsonc:2.*prot/),
    });
  }
  fs.writeFileSync(host.paths.config, JSON.stringify({ port: Number(new URL(host.model.url).port) }));
  expect(await host.cli(['daemon', 'restart'])).toMatchObject({ code: 1, stderr: expect.stringContaining('in use') });
  expect((await json(host, ['daemon', 'status'])).pid).toBe(host.daemon.pid);
});

test('status and doctor say why the daemon cannot start, and stop still ends the agents of a crash', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const healthy = await host.cli(['doctor']);
  expect(healthy).toMatchObject({ code: 0, stdout: expect.stringMatching(/✓ claude +ready/) });
  expect(healthy.stdout).toMatch(/- grok +missing; to add it, see `afterturn doctor grok`\n/);
  const asked = await host.cli(['doctor', 'grok']);
  expect(asked).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ grok +missing\n.*on PATH.*Install it with/),
  });
  expect(asked.stdout).not.toContain('claude');
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('begun');
  await host.kill();
  fs.writeFileSync(host.paths.config, TYPO);
  expect((await host.cli(['daemon', 'status'])).stdout).toMatch(
    /cannot start:[\s\S]*prot[\s\S]*runner +pid \d+ is still running/,
  );
  const doctor = await host.cli(['doctor']);
  expect(doctor).toMatchObject({ code: 1, stdout: expect.stringMatching(/✗ config[\s\S]*✗ daemon[\s\S]*✓ claude/) });
  expect((await host.cli(['daemon', 'stop'])).code).toBe(0);
  expect(host.processes()).toEqual([]);
});

test('a suspended daemon is reported, not waited on for ever', async () => {
  const host = await startHost();
  host.daemon.kill('SIGSTOP');
  for (const { code, stdout, stderr } of await Promise.all([host.cli(['ls']), host.cli(['daemon', 'status'])])) {
    expect([code, stdout + stderr]).toEqual([6, expect.stringContaining(`pid ${host.daemon.pid}`)]);
  }
});

test('logs prints the end of the log, and follows it through a rotation', async () => {
  const host = await startHost({}, { start: false });
  fs.writeFileSync(host.paths.log, 'one\ntwo\x1b[2J\n');
  const logs = piped(host, ['daemon', 'logs', '-n', '1', '-f']);
  await logs.until('two\n');
  fs.appendFileSync(host.paths.log, 'three\n');
  await logs.until('three\n');
  fs.renameSync(host.paths.log, `${host.paths.log}.1`);
  fs.writeFileSync(host.paths.log, 'four\n');
  await logs.until('four\n');
  expect(logs.output.stdout).toBe('two\nthree\nfour\n');
});

test('a backup serves as a data folder, and one that fails leaves nothing', async () => {
  const host = await startHost();
  await host.thread({ title: 'kept' });
  fs.symlinkSync('nowhere', path.join(fs.mkdirSync(host.paths.attachments, { recursive: true }), 'broken'));
  expect((await host.cli(['backup', '../copy'])).stderr).toContain('No backup was made');
  fs.rmSync(host.paths.attachments, { recursive: true });
  expect((await host.cli(['backup', '../copy'])).code).toBe(0);
  expect((await host.cli(['backup', '../copy'])).code).toBe(2);
  const { stdout } = await host.cli(['ls'], { env: { AFTERTURN_HOME: path.join(host.home, 'copy') } });
  expect(stdout).toContain('kept');
});

test('open hands a sign-in link to the browser, and prints it where none can open', async () => {
  const host = await startHost();
  const { id } = await host.thread();
  const printed = await host.cli(['open', 'last', '--print']);
  expect(printed).toMatchObject({
    stderr: '',
    stdout: expect.stringMatching(`^${host.url}/threads/${id}#code=\\S+\n$`),
  });
  expect(await host.cli([])).toMatchObject({ code: 0, stdout: expect.stringContaining(`${host.url}/#code=`) });

  const browser = path.join(host.home, 'browser');
  fs.writeFileSync(browser, '#!/bin/sh\necho "$1" > "$HOME/opened"\n', { mode: 0o755 });
  const { stdout } = await host.cli(['open'], { env: { BROWSER: browser } });
  await expect.poll(() => fs.readFileSync(path.join(host.home, 'opened'), 'utf8')).toBe(stdout);
});
