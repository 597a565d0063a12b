import { expect, onTestFinished, test, vi } from 'vitest';
import { AFTER_REQUEST_MS, KeepAwake } from '../../src/runner/keep-awake.ts';
import { systemClock } from '../../src/system/clock.ts';
import { exists } from '../../src/system/process-table.ts';
import { AFTER_WORK_MS, sleepInhibitors } from '../../src/system/sleep-inhibitors.ts';
import { linesIn, pretendToBeOn } from '../support/stand-ins.ts';

test('turns and subagents keep the machine awake, an unanswered request for a while, and a server not at all', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let isHeld = false;
  const awake = new KeepAwake(systemClock, [{ hold: () => (isHeld = true), release: () => (isHeld = false) }]);
  const after = (ms: number, ...events) => {
    for (const event of events) awake.follow('a', event);
    vi.advanceTimersByTime(ms);
    return isHeld;
  };
  const DAY_MS = 86_400_000;
  const task = (kind: string) => ({ type: 'task.started', task: { id: kind, kind } });
  const asks = (id: string) => ({ type: 'request.opened', request: { id } });
  expect(after(0, { type: 'turn.started', id: '1' })).toBe(false);
  awake.enable(true);
  expect(after(DAY_MS, task('shell'), task('monitor'), task('schedule'), task('subagent'))).toBe(true);
  expect(after(AFTER_REQUEST_MS - 1, asks('first'))).toBe(true);
  expect(after(AFTER_REQUEST_MS - 1, { type: 'item.added' })).toBe(true);
  expect(after(1)).toBe(false);
  awake.answered('a', 'first');
  expect(after(DAY_MS)).toBe(true);
  expect(after(DAY_MS, asks('second'), { type: 'turn.ended', id: '1' })).toBe(true);
  expect(after(AFTER_WORK_MS - 1, { type: 'task.ended', id: 'subagent' })).toBe(true);
  expect(after(1, { type: 'task.appended', id: 'shell' })).toBe(false);

  awake.follow('b', { type: 'turn.started', id: '1' });
  expect(after(DAY_MS, { type: 'turn.started', id: '2' }, { type: 'exited' })).toBe(true);
  awake.follow('b', { type: 'exited' });
  expect(after(AFTER_WORK_MS)).toBe(false);
});

const HOLDS = 'echo "$(basename "$0") $*" >> ~/held; echo $$ >> ~/pids; exec cat';
// Debian's policy for logind has `allow_any` at "no" for inhibit-block-sleep, and at "yes" for inhibit-block-idle.
const OVER_SSH = `[ "$1" = --what=sleep ] && { echo 'Failed to inhibit: Access denied' >&2; exit 1; }; ${HOLDS}`;
const POWERSHELL = /^powershell.exe -NoProfile .*SetThreadExecutionState\(2147483649\).*ReadToEnd/;

test.for([
  ['macOS', 'darwin', {}, [new RegExp(`^caffeinate -i -w ${process.pid}$`)]],
  ['Windows', 'win32', {}, [POWERSHELL]],
  ['Linux over SSH', 'linux', {}, [/^systemd-inhibit --what=idle .* cat$/]],
  ['GNOME', 'linux', { XDG_CURRENT_DESKTOP: 'ubuntu:GNOME' }, [/^gnome.* --inhibit suspend cat$/, /^systemd/]],
  ['WSL', 'linux', { WSL_DISTRO_NAME: 'Ubuntu' }, [POWERSHELL, /^systemd/]],
] as const)('stand-ins for the inhibitors of %s are held and released', async ([, platform, env, expected]) => {
  const programs = ['caffeinate', 'powershell.exe', 'gnome-session-inhibit'].map((name) => [name, HOLDS]);
  const home = pretendToBeOn(platform, { ...Object.fromEntries(programs), 'systemd-inhibit': OVER_SSH });
  for (const [name, value] of Object.entries({ XDG_CURRENT_DESKTOP: '', ...env })) vi.stubEnv(name, value);
  const locks = sleepInhibitors(() => {});
  for (const lock of [...locks, ...locks]) lock.hold();
  await expect.poll(() => linesIn(home, 'pids').length).toBe(expected.length);
  expect(linesIn(home, 'held').sort()).toEqual(expected.map((line) => expect.stringMatching(line)));
  for (const lock of locks) lock.release();
  await expect.poll(() => linesIn(home, 'pids').map(Number).filter(exists)).toEqual([]);
});
