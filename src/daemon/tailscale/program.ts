// Asks the user's own `tailscale` what it can serve, and says what to do when it cannot.
import { homedir } from 'node:os';
import path from 'node:path';
import which from 'which';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { runProgram } from '../../workspace/program.ts';

export const MAX_WAIT_MS = 20_000;
/** Without this, the program in the Mac app opens a window when it has no terminal. */
export const CLI_ENVIRONMENT = { TAILSCALE_BE_CLI: '1' };

/** Tailscale's apps do not put the program on the PATH, and a service has a short PATH. */
const USUAL_PLACES: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['/Applications/Tailscale.app/Contents/MacOS/Tailscale', '/opt/homebrew/bin/tailscale'],
  win32: [path.join(process.env.ProgramFiles ?? '', 'Tailscale', 'tailscale.exe')],
};

const ADVICE_BY_STATE: Record<string, string> = {
  NeedsLogin: 'Tailscale is not signed in. Sign in from its app, or run `tailscale login`, and try again.',
  NeedsMachineAuth:
    'This machine waits for approval on its tailnet. Approve it at https://login.tailscale.com/admin/machines and try again.',
  Stopped: 'Tailscale is turned off. Connect from its app, or run `tailscale up`, and try again.',
};

const ADVICE_BY_COMPLAINT: [RegExp, string][] = [
  [/access denied/i, 'To let your user change Serve, run `sudo tailscale set --operator=$USER` once, and try again.'],
  [
    /failed to connect to local tailscale/i,
    'Open the Tailscale app, or on Linux run `sudo systemctl start tailscaled`, and try again.',
  ],
  [/flag provided but not defined/, 'Update Tailscale, and try again.'],
];

/** Part of `ipnstate.Status`. */
interface Status {
  BackendState?: string;
  Self?: { DNSName?: string };
  CertDomains?: string[] | null;
}

/** Part of `ipn.ServeConfig`. `TCP` is by port, and the others by `host:port`. */
interface ServeConfig {
  TCP?: Record<string, unknown>;
  Web?: Record<string, { Handlers?: Record<string, { Proxy?: string }> }>;
  AllowFunnel?: Record<string, boolean>;
  Foreground?: Record<string, ServeConfig>;
}

export const refusal = (message: string) => new AfterturnError('unsupported', message);

/** Returns Tailscale's own error text, followed by the next step if one is known. */
export function refusalFor(complaint: string): AfterturnError {
  const advice = ADVICE_BY_COMPLAINT.find(([pattern]) => pattern.test(complaint))?.[1];
  // After the first line it suggests running our command with sudo, which would not help.
  const said = advice ? complaint.trim().split('\n')[0] : complaint.trim();
  return refusal(`Tailscale says: ${said}${advice ? `\n${advice}` : ''}`);
}

export async function findTailscale(): Promise<string> {
  for (const place of ['tailscale', ...(USUAL_PLACES[process.platform] ?? [])]) {
    const found = await which(place, { nothrow: true });
    if (found) return found;
  }
  throw refusal(
    "Tailscale was not found. Install it from https://tailscale.com/download on this machine and on the phone, sign both in to the same account, and try again. If it is installed, put `tailscale` on the daemon's PATH.",
  );
}

/** This machine's name on the tailnet, if Tailscale can serve HTTPS under it. */
export async function httpsName(program: string): Promise<string> {
  const { BackendState: state = '', Self, CertDomains } = await ask<Status>(program, ['status', '--peers=false']);
  if (state !== 'Running')
    throw refusal(ADVICE_BY_STATE[state] ?? `Tailscale is not connected yet (${state}). Try again in a moment.`);
  const name = Self?.DNSName?.replace(/\.$/, '').toLowerCase();
  if (name && CertDomains?.length) return name;
  throw refusal(
    'Your tailnet has no HTTPS. At https://login.tailscale.com/admin/dns turn on MagicDNS and then HTTPS Certificates, and try again.',
  );
}

/** The ports that Serve or Funnel has a setting for, and the addresses that it forwards to. */
export async function serveSettings(program: string): Promise<{ ports: number[]; targets: unknown[] }> {
  const whole = await ask<ServeConfig>(program, ['serve', 'status']);
  const configs = [whole, ...Object.values(whole.Foreground ?? {})];
  const keys = configs.flatMap(({ TCP, Web, AllowFunnel }) => Object.keys({ ...TCP, ...Web, ...AllowFunnel }));
  return {
    ports: keys.map((key) => Number(key.split(':').at(-1))),
    targets: configs.flatMap(({ Web }) => Object.values(Web ?? {}).map(({ Handlers }) => Handlers?.['/']?.Proxy)),
  };
}

async function ask<Answer>(program: string, args: string[]): Promise<Partial<Answer>> {
  const options = { cwd: homedir(), env: CLI_ENVIRONMENT, timeoutMs: MAX_WAIT_MS };
  const output = await runProgram(program, [...args, '--json'], options).catch((error: unknown) => {
    throw refusalFor(messageOf(error));
  });
  try {
    return JSON.parse(output.toString()) ?? {};
  } catch {
    throw refusalFor(output.subarray(0, 500).toString() || 'nothing');
  }
}
