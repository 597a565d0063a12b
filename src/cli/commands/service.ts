import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { connect, findDaemon } from '../../client/local.ts';
import { AfterturnError, hasCode, messageOf } from '../../protocol/errors.ts';
import { Inhibitor } from '../../system/inhibitor.ts';
import { fileLog } from '../../system/log.ts';
import { dataPaths } from '../../system/paths.ts';
import { isWsl } from '../../system/wsl.ts';
import { add, addGroup } from '../grammar.ts';
import { endDaemon, serviceDaemon } from '../lifecycle.ts';
import { readConfig } from '../read-config.ts';
import { installedService, serviceFor } from '../service/manager.ts';
import { shownPath } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';
import { serve } from './serve.ts';

const paths = dataPaths();
const WSL_ADVICE =
  'The service keeps WSL running through wsl.exe, but Windows does not start WSL: open it once after each restart. If WSL still stops, set instanceIdleTimeout=-1 under [general] in .wslconfig.';

export function define(program: Command): void {
  const group = addGroup(program, 'service', 'start the daemon at login and after a crash');
  add(group, 'install', 'write and start a systemd user unit or a launchd agent', install).option(
    '--print',
    'only print the file',
  );
  add(group, 'run', 'what the service runs', supervised, { hidden: true });
  add(group, 'uninstall', 'remove it; agents keep working', uninstall);
}

async function install(options: JsonOption & { print?: boolean }): Promise<void> {
  const service = serviceFor(paths);
  if (!service)
    throw new AfterturnError('unsupported', 'A service needs systemd or launchd, and this system has neither.');
  const { file, manager } = service;
  const text = service.text();
  if (options.print) return report(options, { file, text }, text.trimEnd());
  await readConfig();
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  mkdirSync(path.dirname(file), { recursive: true });
  const earlier = existsSync(file) ? readFileSync(file) : undefined;
  writeFileSync(file, text, { mode: 0o600 });
  await service.register().catch((error: unknown) => {
    if (earlier) writeFileSync(file, earlier);
    else rmSync(file);
    throw new Error(`${messageOf(error)}\nNothing was installed. Any supervisor can run \`afterturn serve\` instead.`);
  });
  // The old daemon is stopped only after registering succeeded, so a machine with no service manager keeps its daemon.
  const old = await findDaemon();
  if (old) await endDaemon(old, true);
  await service.start();
  const { url } = await serviceDaemon();
  report(
    options,
    { file, url },
    `Installed ${shownPath(file)}. The daemon runs at ${url}, and ${manager} starts it at login and after a crash.`,
    "Of this shell's variables it has only PATH and LANG. Give agents any others in the config: `afterturn config init`.",
    ...(manager === 'systemd' ? ['To keep it running while you are logged out: `loginctl enable-linger`.'] : []),
    ...(isWsl() ? [WSL_ADVICE] : []),
  );
}

async function uninstall(options: JsonOption): Promise<void> {
  const service = installedService(paths);
  if (!service) return report(options, { removed: false }, 'No service is installed.');
  const wasRunning = await findDaemon();
  // The manager ends the daemon with SIGTERM, which leaves agents working.
  await service.unregister();
  rmSync(service.file);
  await service.forget();
  if (wasRunning) await connect();
  const rest = wasRunning ? ' The daemon runs on by itself; `afterturn daemon stop` ends it.' : '';
  report(options, { removed: true, file: service.file }, `Removed ${shownPath(service.file)}.${rest}`);
}

/**
 * The service manager runs this. It exits with 0 when a retry would be useless or harmful: a service that kept retrying
 * while another daemon ran would take over as soon as the user stopped that daemon.
 */
async function supervised(): Promise<void> {
  await serve({}).catch((error: unknown) => {
    if (!hasCode(error, 'daemon_unavailable') && !hasCode(error, 'bad_config')) throw error;
    note(error.message);
    process.exit(0);
  });
  keepWslRunning();
}

/** WSL stops a distribution soon after its last `wsl.exe` exits, even if systemd is still running services in it. */
function keepWslRunning(): void {
  const name = process.env.WSL_DISTRO_NAME;
  if (!name) return;
  const log = fileLog(paths.log, 'daemon');
  new Inhibitor('keep WSL running', [['wsl.exe', '--distribution', name, '--exec', 'cat']], log).hold();
}
