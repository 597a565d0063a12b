// Each system's way to put off sleep. The screen can still turn off and lock.
import { type Command, Inhibitor } from '../system/inhibitor.ts';
import type { Log } from '../system/log.ts';
import { isWsl } from '../system/wsl.ts';

const REASON = 'An agent is at work';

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

/** One list of alternatives for each lock. */
function commands(): Command[][] {
  if (process.platform === 'darwin') return [[['caffeinate', '-i', '-w', String(process.pid)]]];
  if (process.platform === 'win32') return [[POWERSHELL]];
  return [
    // By default polkit refuses `sleep` to a session that is not local, such as one over SSH, and allows `idle`.
    [logind('sleep'), logind('idle')],
    // GNOME keeps its own idle time, and older versions of logind let it suspend past the same user's lock.
    ...(process.env.XDG_CURRENT_DESKTOP?.includes('GNOME') ? [[GNOME]] : []),
    // It is Windows that sleeps.
    ...(isWsl() ? [[POWERSHELL]] : []),
  ];
}

export function sleepInhibitors(log: Log): Inhibitor[] {
  return commands().map((alternatives) => new Inhibitor('keep the machine awake', alternatives, log));
}
