// A real agent, and a stand-in for systemd-inhibit, which runs its last argument while it holds the lock.
import fs from 'node:fs';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, use } from '../../src/scripted/steps.ts';
import { HOLD, holding, startProject, worktreeWith } from '../merge/rig.ts';
import { startHost } from '../support/host.ts';
import { standIns } from '../support/stand-ins.ts';

test.runIf(process.platform === 'linux')(
  'the machine is kept awake for a turn, by the setting, and no longer than the runner lives',
  async () => {
    const held = gate();
    const host = await startHost(
      { serve: [use(backgroundShell('sleep 900')), say('started ', held, 'done')], hang: [say('on ', gate())] },
      { setUp: ({ home }) => ({ PATH: standIns(home, { 'systemd-inhibit': 'shift $(($# - 1)); exec "$1"' }) }) },
    );
    const running = (name: string) => host.processes().filter(({ command }) => command === name).length;
    const restartWith = async (config: object) => {
      await host.kill();
      fs.writeFileSync(host.paths.config, JSON.stringify(config));
      await host.start();
    };
    const thread = await host.thread();
    await thread.send('##serve');
    await thread.saying('started');
    await expect.poll(() => running('cat')).toBe(1);
    await restartWith({ keepAwake: false });
    await expect.poll(() => running('cat')).toBe(0);
    await restartWith({});
    await expect.poll(() => running('cat')).toBe(1);

    held.open();
    await expect.poll(() => running('cat')).toBe(0);
    expect(running('sleep 900')).toBe(1);

    await thread.send('##hang');
    await expect.poll(() => running('cat')).toBe(1);
    await host.kill();
    host.killAll(/runner\.js/);
    await expect.poll(() => running('cat')).toBe(0);
  },
);

test.runIf(process.platform === 'linux')(
  'the machine is kept awake for a merge, and for a check that a restart runs again',
  async () => {
    const setUp = ({ home }) => ({ PATH: standIns(home, { 'systemd-inhibit': 'shift $(($# - 1)); exec "$1"' }) });
    const host = await startProject({}, {}, { setUp });
    const locks = () => host.processes().filter(({ command }) => command === 'cat').length;
    const thread = await worktreeWith(host, 'work', { 'work.txt': 'w' });
    let hold = holding(host);
    const merge = await thread.call('merge', { check: HOLD });
    await expect.poll(hold.isReached).toBe(true);
    expect(locks()).toBe(1);
    hold.release();
    await thread.mergeEnded(merge);

    hold = holding(host);
    await thread.call('sendMessage', { text: 'Hello', check: { command: HOLD } });
    await expect.poll(hold.isReached).toBe(true);
    await host.kill();
    host.killAll(/runner\.js/);
    await expect.poll(locks).toBe(0);
    await host.start();
    await expect.poll(locks).toBe(1);
    await thread.call('stop');
    await expect.poll(locks).toBe(0);
  },
);

test('a runner that is told to end over its socket, as on Windows, ends its agent and says why', async () => {
  const host = await startHost({ hang: [say('on ', gate())] });
  const thread = await host.thread();
  await thread.send('##hang');
  await thread.saying('on');
  const { command } = host.processes().find((each) => each.command.includes('runner.js'));
  connect(command.split(' ').at(-2)).end('{"type":"terminate"}\n');
  expect((await thread.ended(1)).turns[0].failure.message).toContain('The runner was told to stop');
});
