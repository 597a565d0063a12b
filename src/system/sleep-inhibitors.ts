// The commands that keep each operating system from sleeping. The screen can still turn off and lock.
import { type Command, Inhibitor } from './inhibitor.ts';
import type { Log } from './log.ts';
import { isWsl } from './wsl.ts';

/** A machine can sleep as soon as the lock is released, so leave time for a queued message or a notification. */
export const AFTER_WORK_MS = 15_000;
const REASON = 'An agent is working';

/** ES_CONTINUOUS | ES_SYSTEM_REQUIRED, in decimal: PowerShell reads 0x80000001 as a negative number. */
const EXECUTION_STATE = 2147483649;
const POWERSHELL: Command = [
  'powershell.exe',
  '-NoProfile',
  '-NonInteractive',
  '-Command',
  [
    "$ErrorActionPreference = 'Stop'",
    `$power = Add-Type -Name Power -Namespace Afterturn -PassThru -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'`,
    `[void]$power::SetThreadExecutionState(${EXECUTION_STATE})`,
    '[void][Console]::In.ReadToEnd()',
  ].join('; '),
];

const logind = (what: string): Command => [
  'systemd-inhibit',
  `--what=${what}`,
  '--who=Afterturn',
  `--why=${REASON}`,
  '--mode=block',
  'cat',
];
const GNOME: Command = [
  'gnome-session-inhibit',
  '--app-id',
  'Afterturn',
  '--reason',
  REASON,
  '--inhibit',
  'suspend',
  'cat',
];

/** Returns one list for each lock. A list holds alternative commands, to be tried in order. */
function commands(): Command[][] {
  if (process.platform === 'darwin') return [[['caffeinate', '-i', '-w', String(process.pid)]]];
  if (process.platform === 'win32') return [[POWERSHELL]];
  return [
    // By default, polkit denies a `sleep` lock to a remote login such as SSH, but allows an `idle` lock.
    [logind('sleep'), logind('idle')],
    // GNOME has its own idle timer, and older versions of logind let it suspend despite a lock of the same user.
    ...(process.env.XDG_CURRENT_DESKTOP?.includes('GNOME') ? [[GNOME]] : []),
    // Under WSL, Windows decides when the machine sleeps.
    ...(isWsl() ? [[POWERSHELL]] : []),
  ];
}

export function sleepInhibitors(log: Log): Inhibitor[] {
  return commands().map((alternatives) => new Inhibitor('keep the machine awake', alternatives, log));
}
