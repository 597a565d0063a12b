import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { after, gate } from '../../src/scripted/steps.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';
import { json } from '../cli/support.ts';
import { runOwn } from '../history/rigs.ts';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { askedIn, outline, waitingIn } from '../support/thread.ts';
import { limitReached } from './limited.ts';
import { eventually } from './receiver.ts';

const RESET = 4_000_000_000;
const schedulesOf = async (host) => (await host.client.call('listSchedules', {})).schedules;

test('a message is sent later, once, through a crash; a cron schedule is in the time zone of its maker', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const made = await host.cli(['schedule', 'add', 'last', '--cron', '0 9 29 2 *', 'Leap', '--json'], {
    env: { TZ: 'Asia/Tokyo' },
  });
  const { id, nextAt, timeZone } = JSON.parse(made.stdout);
  expect([timeZone, new Date(nextAt).toISOString().slice(5, 16)]).toEqual(['Asia/Tokyo', '02-29T00:00']);
  const misread = await host.cli(['schedule', 'add', 'last', '--at', '18:30', 'x'], { env: { TZ: 'IST-5:30' } });
  expect(misread.stderr).toContain('cannot follow TZ=IST-5:30');
  await json(host, ['schedule', 'add', 'last', '--in', '1s', '--attach', 'README.md', '##later']);
  await host.kill();
  await host.start();
  expect(outline(await thread.ended(1))).toEqual([['user', 'completed', '##later', 'later-0']]);
  expect(thread.view.turns[0].items[0].attachments).toMatchObject([{ name: 'README.md', bytes: 9 }]);
  await eventually(() => schedulesOf(host)).toMatchObject([{ id }]);

  expect((await host.cli(['stop', 'last', '--all'])).stdout).toContain('Paused 1 schedule.');
  expect((await host.cli(['schedule'])).stdout).toMatch(/paused +0 9 29 2 \* \(Asia\/Tokyo\) +Leap/);
  await json(host, ['schedule', 'edit', id.slice(0, 8), 'Leap again']);
  expect(await json(host, ['schedule', 'resume', id])).toMatchObject({ paused: false, nextAt, text: 'Leap again' });
  await json(host, ['schedule', 'rm', id]);
  expect(await schedulesOf(host)).toEqual([]);

  for (const [input, error] of [
    [{ at: 1, timeZone: 'Asia/Tokyo' }, '1970-01-01 09:00 (Asia/Tokyo) has passed'],
    [{}, 'either'],
    [{ cron: '0 9 * *' }, 'it needs five fields'],
    [{ cron: '0 0 9 * * *' }, 'it needs five fields'],
    [{ cron: '0 9 * * *', timeZone: 'Mars/Olympus' }, 'not a time zone'],
    [{ cron: '0 9 * * *', text: ' ' }, 'empty'],
    [
      { cron: '0 9 * * *', attachments: [{ id: `${'0'.repeat(16)}-a`, name: 'a', mediaType: 'a/b', bytes: 1 }] },
      'no attachment',
    ],
  ])
    await expect(thread.call('createSchedule', { text: 'x', ...input })).rejects.toThrow(error);
});

test('a run starts no agent in a folder that is not trusted; it says so and keeps its text', async () => {
  const host = await startHost();
  const thread = await host.thread();
  const { id: scheduleId } = await thread.call('createSchedule', { text: '##kept', at: RESET * 1000 });
  await host.kill();
  fs.writeFileSync(path.join(host.cwd, '.mcp.json'), JSON.stringify({ mcpServers: { some: { command: 'true' } } }));
  const store = new Store(new Database(host.paths.database));
  store.schedules.write({ ...store.schedules.get(scheduleId), nextAt: Date.now() - 86_400_000 });
  store.db.close();
  await host.start();
  await eventually(() => schedulesOf(host)).toMatchObject([{ paused: true, lastRun: { outcome: 'failed' } }]);
  await eventually(async () => (await host.client.call('listNotifications', {})).notifications).toMatchObject([
    { kind: 'failed', text: expect.stringContaining('.mcp.json') },
  ]);
  expect((await host.client.call('status')).liveAgents).toBe(0);
  await expect(thread.call('createSchedule', { text: 'x', at: Date.now() })).rejects.toMatchObject({
    code: 'folder_untrusted',
  });

  await host.client.call('setTrust', { cwd: host.cwd });
  await thread.call('updateSchedule', { scheduleId, paused: false });
  expect(askedIn((await thread.ended(1)).turns[0])).toBe('##kept');
});

test('after a usage limit, a thread carries on when it resets with its held messages, or now with another agent', async () => {
  const held = gate();
  const plays = {
    first: [after(held, limitReached(RESET))],
    second: [limitReached(RESET)],
    third: [limitReached(RESET)],
  };
  const host = await startHost(plays, { setUp: (place) => ({ ...codexEnvironment(place), TZ: 'Asia/Tokyo' }) });
  const thread = await host.thread({ agent: 'codex' });
  await expect(thread.call('carryOn')).rejects.toThrow('did not hit a usage limit');
  await thread.send('##first');
  await held.reached;
  await thread.send('##queued');
  held.open();
  expect(waitingIn(await thread.ended(1))).toEqual([['##queued', 'held']]);
  expect((await json(host, ['usage'])).limits).toMatchObject([
    { agent: 'codex', name: '5 hours', usedPercent: 100, resetsAt: RESET * 1000 },
  ]);

  await eventually(async () => (await host.client.call('listNotifications')).notifications[0]?.text).toMatch(
    /^Failed: The limit resets at 2096-10-02 16:06 \(Asia\/Tokyo\)\. \w/,
  );

  expect((await host.cli(['show'])).stdout).toContain('continues after the limit resets');
  expect((await json(host, ['carry-on', 'last'])).schedule.nextAt).toBe(RESET * 1000 + 60_000);
  expect((await host.cli(['show'])).stdout).toMatch(/scheduled +2096-10-02 16:07 · A usage limit/);
  plays.first = [];
  await thread.call('carryOn', { at: Date.now() });
  expect((await thread.ended(3)).turns.slice(1).map(askedIn)).toEqual([
    expect.stringContaining('Carry on'),
    '##queued',
  ]);
  await eventually(() => schedulesOf(host)).toEqual([]);

  // It is dropped when the user has gone on in the terminal.
  await thread.send('##third');
  await thread.ended(4);
  await thread.call('getResumeCommand');
  await eventually(async () => (await host.client.call('status')).liveAgents).toBe(0);
  await runOwn(host, 'codex', '##there', true);
  await thread.call('carryOn', { at: Date.now() });
  await eventually(() => schedulesOf(host)).toEqual([]);
  expect((await thread.load()).turns.slice(4).map(askedIn)).toEqual(['##there']);

  const { stderr } = await host.cli(['send', 'last', '-f', '##second'], { env: { TZ: 'UTC' } });
  expect(stderr).toContain('continues after the limit resets, at 2096-10-02 07:06');
  plays.second = [];
  await thread.call('carryOn');
  await json(host, ['carry-on', 'last', '--agent', 'claude']);
  expect((await thread.ended(7)).turns[6]).toMatchObject({ agent: 'claude', status: 'completed' });
  expect(await schedulesOf(host)).toEqual([]);
});
