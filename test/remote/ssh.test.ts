import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, numbered, say, shell, use } from '../../src/scripted/steps.ts';
import { json } from '../cli/support.ts';
import { outline } from '../support/thread.ts';
import { listOf, twoMachines } from './rig.ts';

test('a reply goes on while the link is cut, and arrives whole and once when it is back', async () => {
  const [beforeCut, duringCut] = [gate(), gate()];
  const [first, second, third] = ['A', 'B', 'C'].map((label) => numbered(label, 30));
  const { near, far, sshd } = await twoMachines({
    long: [say(first, beforeCut, second, duringCut, third)],
    tool: [use(shell('touch made-there')), say('Made.')],
  });
  // No daemon runs there yet.
  expect(await near.cli(['machine', 'add', 'work', 'box'])).toMatchObject({ code: 0, stderr: '' });
  far.attach();
  const list = listOf(near);
  const id = (await near.cli(['run', '--machine', 'work', '-C', '~/project', '-d', '##long'])).stdout.trim();
  const thread = await near.follow(id);
  const direct = await far.follow(id);
  await thread.saying('A-30');
  expect(await list.thread(id, ({ status }) => status === 'running')).toMatchObject({ machine: 'work', cwd: far.cwd });

  sshd.cut();
  await list.thread(id, ({ unreachable }) => unreachable);
  beforeCut.open();
  await direct.saying('B-30');
  expect(outline(thread.view)[0][3]).toBe(first.join('').trim());
  await expect(thread.load()).rejects.toMatchObject({
    code: 'daemon_unavailable',
    message: expect.stringContaining('work is unreachable'),
  });
  expect((await near.cli(['ls'])).stdout).toMatch(/ work:.*project.*unreachable/s);

  // The last known list outlives this daemon too.
  await near.kill();
  await near.start();
  expect((await near.client.call('listThreads')).threads).toMatchObject([{ id, machine: 'work', status: 'running' }]);

  sshd.restore();
  await thread.saying('B-30');
  duringCut.open();
  await thread.ended(1);
  expect(outline(thread.view)).toEqual([
    ['user', 'completed', '##long', [...first, ...second, ...third].join('').trim()],
  ]);
  expect(await list.thread(id, ({ status }) => status === 'idle')).not.toHaveProperty('unreachable');
  const fresh = await thread.load();
  expect([fresh.machine, thread.view.machine, thread.view.turns]).toEqual(['work', 'work', fresh.turns]);
  expect(fresh.turns).toEqual((await direct.load()).turns);

  await near.cli(['send', id.slice(0, 8), '##tool']);
  await thread.request();
  expect(await near.cli(['allow', id.slice(0, 8)])).toMatchObject({ code: 0 });
  await thread.ended(2);
  expect(fs.existsSync(path.join(far.cwd, 'made-there'))).toBe(true);
  expect(near.processes().filter(({ command }) => command.includes('runner.js'))).toEqual([]);
});

test('the daemon lives through cut after cut, with sockets open and transfers under way', async () => {
  const { near, far, sshd } = await twoMachines();
  await near.client.call('addMachine', { name: 'work', ssh: 'box' });
  const { id: threadId } = await near.client.call('createThread', { machine: 'work', cwd: far.cwd });
  const list = listOf(near);
  const file = { threadId, name: 'a.bin', mediaType: 'application/octet-stream' };
  for (let cuts = 0; cuts < 12; cuts++) {
    const threads = await Promise.all([1, 2, 3, 4, 5].map(() => near.follow(threadId)));
    const upload = cuts % 2 && near.client.call('uploadAttachment', file, Buffer.alloc(2_000_000)).catch(() => {});
    await threads[0].load();
    sshd.cut();
    await Promise.all([upload, list.machine('work', 'unreachable')]);
    for (const { follower } of threads) follower.close();
    sshd.restore();
    await near.client.call('reconnectMachine', { name: 'work' });
    await list.machine('work', 'connected');
  }
  expect((await near.client.call('status')).pid).toBe(near.daemon.pid);
});

test('a machine that falls silent holds nothing else up, and is soon marked', async () => {
  const { near, far, sshd } = await twoMachines();
  await near.client.call('addMachine', { name: 'work', ssh: 'box' });
  const list = listOf(near);
  const { id } = await near.client.call('createThread', { machine: 'work', cwd: far.cwd });
  await list.thread(id);

  sshd.freeze();
  const stuck = near.client.call('getThread', { threadId: id }).catch((error) => error);
  const own = await near.thread();
  const idsOf = async (query) => (await near.client.call('listThreads', query)).threads.map((each) => each.id);
  expect(await idsOf({})).toEqual([own.id, id]);
  expect(await idsOf({ prefix: id.slice(0, 8) })).toEqual([id]);
  expect(await idsOf({ archived: true })).toEqual([]);
  // All that was answered while the call to the silent machine still waited.
  expect(await Promise.race([stuck, 'waiting'])).toBe('waiting');

  expect(await stuck).toMatchObject({ code: 'daemon_unavailable', retryable: true });
  expect((await list.machine('work', 'unreachable')).machines[0].problem).toContain('stopped answering');
});

test("a machine that cannot be added says why, in ssh's own words, with the next step", async () => {
  const { near } = await twoMachines();
  const refusal = async (...where: string[]) => {
    const { code, stderr } = await near.cli(['machine', 'add', 'work', ...where]);
    expect(code).not.toBe(0);
    return stderr;
  };
  expect(await refusal('stranger')).toMatch(/Host key verification failed.*`ssh stranger`/s);
  expect(await refusal('locked')).toMatch(/Permission denied \(publickey\).*ssh-agent/s);
  expect(await refusal('box', '--program', '/nowhere/afterturn')).toMatch(/Leave out --program.*npm install -g/s);
  for (const ssh of ['-V', 'me@-V', 'ssh://-V', 'two words', '$(box)', ''])
    await expect(near.client.call('addMachine', { name: 'work', ssh })).rejects.toMatchObject({
      code: 'invalid_input',
    });
  expect(await json(near, ['machine', 'ls'])).toEqual({ machines: [] });
});
