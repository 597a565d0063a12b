import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { messageOf } from '../../protocol/errors.ts';
import { builtFile } from '../../system/build.ts';
import { nodePath } from '../../system/node-path.ts';
import { type DataPaths, dataFolder } from '../../system/paths.ts';
import { launchdPlist, plistString, type ServiceDefinition, systemdCommand, systemdUnit } from './definition.ts';

/** Only these variables are copied into the service's file, because the shell's other variables can hold secrets. */
const COPIED_VARIABLES = ['PATH', 'LANG', 'WSL_DISTRO_NAME'];
const MANAGER_TIMEOUT_MS = 30_000;
const RETRY_MS = 250;
/** `launchctl bootstrap` exits with EIO or EALREADY while a job of the same name is still being removed. */
const STILL_LOADED = [5, 37];
/** `launchctl bootstrap` exits with these codes if the user is not logged in at the Mac's screen. */
const NO_DOMAIN = [112, 125];

export interface Service {
  manager: 'systemd' | 'launchd';
  file: string;
  text(): string;
  /** Whether an installed file names this Node and this copy of Afterturn. */
  runsThisBuild(installed: string): boolean;
  /** Makes the manager read the file, and start it at login. */
  register(): Promise<void>;
  /** Starts the service, unless it is already running. */
  start(): Promise<void>;
  /** Stops and disables the service. Call it before deleting the file. */
  unregister(): Promise<void>;
  /** Tells the manager that the file is gone. Call it after deleting the file. */
  forget(): Promise<void>;
}

/** Returns this platform's service for a data folder, whether or not it is installed. */
export function serviceFor(paths: DataPaths): Service | undefined {
  const suffix = createHash('sha256').update(paths.folder).digest('hex').slice(0, 8);
  const copied = Object.entries(process.env).filter(([name, value]) => value && COPIED_VARIABLES.includes(name));
  const definition: ServiceDefinition = {
    name: paths.folder === dataFolder({}) ? 'afterturn' : `afterturn-${suffix}`,
    command: [nodePath(), builtFile('afterturn.js'), 'service', 'run'],
    env: { ...(Object.fromEntries(copied) as Record<string, string>), AFTERTURN_HOME: paths.folder },
    log: paths.log,
  };
  if (process.platform === 'linux') return systemd(definition);
  return process.platform === 'darwin' ? launchd(definition) : undefined;
}

export function installedService(paths: DataPaths): Service | undefined {
  const service = serviceFor(paths);
  return service && existsSync(service.file) ? service : undefined;
}

function systemd(definition: ServiceDefinition): Service {
  const unit = `${definition.name}.service`;
  const systemctl = (...args: string[]) => call('systemctl', '--user', ...args);
  return {
    manager: 'systemd',
    file: path.join(process.env.XDG_CONFIG_HOME || path.join(homedir(), '.config'), 'systemd', 'user', unit),
    text: () => systemdUnit(definition),
    runsThisBuild: (installed) => installed.includes(systemdCommand(definition.command)),
    async register() {
      await systemctl('daemon-reload');
      await systemctl('enable', unit);
    },
    async start() {
      // A unit that hit its start limit refuses to start until it is reset. One that is not loaded has nothing to reset.
      await systemctl('reset-failed', unit).catch(() => {});
      await systemctl('start', unit);
    },
    unregister: () => systemctl('disable', '--now', unit),
    forget: () => systemctl('daemon-reload'),
  };
}

function launchd(definition: ServiceDefinition): Service {
  const file = path.join(homedir(), 'Library', 'LaunchAgents', `${definition.name}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${definition.name}`;
  // `bootout` fails if the job is not loaded. That is the state we want, so the error is ignored.
  const unload = () => call('launchctl', 'bootout', target).catch(() => {});
  // Loading is retried because `bootout` returns before the old job has exited, which can take 20 s by default.
  async function load(deadline = Date.now() + MANAGER_TIMEOUT_MS): Promise<void> {
    try {
      await call('launchctl', 'bootstrap', domain, file);
    } catch (error) {
      const { code } = (error as Error).cause as { code: number };
      if (NO_DOMAIN.includes(code))
        throw new Error(`${messageOf(error)}\nLog in at this Mac's screen first. An SSH session is not enough.`);
      if (!STILL_LOADED.includes(code) || Date.now() > deadline) throw error;
      await sleep(RETRY_MS);
      await load(deadline);
    }
  }
  return {
    manager: 'launchd',
    file,
    text: () => launchdPlist(definition),
    runsThisBuild: (installed) => definition.command.every((word) => installed.includes(plistString(word))),
    async register() {
      await unload();
      await load();
    },
    // If the job is not loaded, for example after a failed install, loading it also starts it.
    start: () => call('launchctl', 'kickstart', target).catch(() => load(0)),
    unregister: unload,
    forget: async () => {},
  };
}

async function call(program: string, ...args: string[]): Promise<void> {
  await promisify(execFile)(program, args, { timeout: MANAGER_TIMEOUT_MS }).catch((error) => {
    const reason = error.code === 'ENOENT' ? `${program} is not on the PATH` : error.stderr?.trim() || error.message;
    throw new Error(`\`${program} ${args.join(' ')}\` failed: ${reason}`, { cause: error });
  });
}
