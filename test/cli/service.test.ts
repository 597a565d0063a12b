// No test here reaches a real service manager: PATH leads to a stand-in `systemctl` first.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { launchdPlist, systemdUnit } from '../../src/cli/service/definition.ts';
import { gate, say } from '../../src/scripted/steps.ts';
import { BIN, startHost } from '../support/host.ts';
import { linesIn, standIns } from '../support/stand-ins.ts';
import { outline } from '../support/thread.ts';
import { json } from './support.ts';

const ODD = `/a b/100%/$HOME/"q"/b\\s/<&>/é`;
const definition = { name: 'afterturn', command: [process.execPath, ODD, 'run'], env: { DATA: ODD }, log: ODD };
const has = (program: string) => !spawnSync(program, ['--version']).error;

test('a unit quotes what systemd would split or expand', () => {
  const unit = systemdUnit(definition);
  expect(unit).toContain(String.raw`"/a b/100%%/$$HOME/\"q\"/b\\s/<&>/é" "run"`);
  expect(unit).toContain(String.raw`Environment="DATA=/a b/100%%/$HOME/\"q\"/b\\s/<&>/é"`);
  expect(unit).toMatch(/^Restart=on-failure$[\s\S]*^KillMode=process$/m);
});

test.skipIf(!has('systemd-analyze'))('systemd reads the unit back as it was meant', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'unit-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, 'afterturn.service');
  fs.writeFileSync(file, systemdUnit(definition));
  const verify = (more = {}) =>
    spawnSync('systemd-analyze', ['--user', 'verify', file], {
      encoding: 'utf8',
      env: { PATH: process.env.PATH, HOME: folder, XDG_RUNTIME_DIR: folder, ...more },
    });
  const { status, stderr } = verify();
  expect(status).toBe(0);
  expect(stderr).not.toContain('afterturn.service');
  expect(verify({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout).toContain(`Environment: DATA=${ODD}\n`);
});

test.skipIf(!has('python3'))('a property list reader gets the launchd agent back as it was meant', () => {
  const read = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
  const { stdout } = spawnSync('python3', ['-c', read], { input: launchdPlist(definition), encoding: 'utf8' });
  expect(JSON.parse(stdout)).toMatchObject({
    Label: 'afterturn',
    ProgramArguments: definition.command,
    EnvironmentVariables: { DATA: ODD },
    KeepAlive: { SuccessfulExit: false },
    AbandonProcessGroup: true,
  });
});

describe.runIf(process.platform === 'linux')('under a stand-in for systemctl', () => {
  const WORKING = `case $2 in
    start) setsid "${process.execPath}" "${BIN}" service run </dev/null >/dev/null 2>&1 & echo $! > "$HOME/main-pid" ;;
    disable) kill "$(cat "$HOME/main-pid")" ;;
  esac`;

  async function hostWith(script: string, plays = {}) {
    const host = await startHost(plays, {
      setUp({ home }) {
        fs.mkdirSync(path.join(home, 'bin'));
        fs.writeFileSync(path.join(home, 'bin/systemctl'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
        return { PATH: `${home}/bin:${path.dirname(process.execPath)}:/usr/bin:/bin`, SOME_TOKEN: 'hunter2' };
      },
    });
    const units = () => fs.readdirSync(path.join(host.home, '.config/systemd/user'));
    const isManaged = async () =>
      (await json(host, ['daemon', 'status'])).pid ===
      Number(fs.readFileSync(path.join(host.home, 'main-pid'), 'utf8'));
    return { host, units, isManaged };
  }

  test('install, restart and uninstall hand the daemon over in the middle of a reply', async () => {
    const held = gate();
    const { host, units, isManaged } = await hostWith(WORKING, { go: [say('before ', held, 'after')] });
    const thread = await host.thread();
    await thread.send('##go');
    await thread.saying('before');

    const { file } = await json(host, ['service', 'install']);
    expect(fs.readFileSync(file, 'utf8')).not.toMatch(/hunter2|ANTHROPIC/);
    expect(await isManaged()).toBe(true);
    expect((await host.cli(['daemon', 'restart'])).code).toBe(0);
    expect(await isManaged()).toBe(true);
    expect((await host.cli(['service', 'uninstall'])).code).toBe(0);
    expect(units()).toEqual([]);

    held.open();
    expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##go', 'before after']]);
  });

  test('after a stop, the next command starts the daemon through the service', async () => {
    const { host, isManaged } = await hostWith(WORKING);
    await host.cli(['service', 'install']);
    await host.cli(['daemon', 'stop']);
    expect(host.processes()).toEqual([]);
    await host.cli(['ls']);
    expect(await isManaged()).toBe(true);
  });

  test('under WSL, the service holds a stand-in for wsl.exe open for as long as its daemon runs', async () => {
    const { host, units } = await hostWith(WORKING);
    standIns(host.home, { 'wsl.exe': 'echo "$*" > ~/wsl; exec cat' });
    const { stdout } = await host.cli(['service', 'install'], { env: { WSL_DISTRO_NAME: 'Ubuntu' } });
    expect(stdout).toContain('Windows does not start WSL');
    expect(linesIn(host.home, `.config/systemd/user/${units()[0]}`)).toContain('Environment="WSL_DISTRO_NAME=Ubuntu"');
    await expect.poll(() => linesIn(host.home, 'wsl')).toEqual(['--distribution Ubuntu --exec cat']);
    await host.cli(['daemon', 'stop']);
    await expect.poll(() => host.processes()).toEqual([]);
  });

  test('with no manager to talk to, nothing is installed and the daemon stays', async () => {
    const { host, units } = await hostWith('echo "Failed to connect to bus" >&2; exit 1');
    const { code, stderr } = await host.cli(['service', 'install']);
    expect([code, units()]).toEqual([1, []]);
    expect(stderr).toMatch(/Failed to connect to bus[\s\S]*Nothing was installed/);
    expect((await json(host, ['daemon', 'status'])).pid).toBe(host.daemon.pid);
  });
});

test('the service does not keep knocking while another daemon runs', async () => {
  const host = await startHost();
  expect(await host.cli(['service', 'run'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('already runs'),
  });
});
