// Installs a folder's locked dependencies unless they are there already.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '..');

export function run(command, args, options = {}) {
  // npm is a .cmd file on Windows, which only a shell can run.
  const shell = process.platform === 'win32' && command === 'npm';
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ['inherit', 2, 2], shell, ...options });
  if (status === 0) return;
  console.error(`\`${command} ${args.join(' ')}\` failed${error ? `: ${error.message}` : ''}`);
  process.exit(status ?? 1);
}

export function install(folder, flags = ['--include=dev']) {
  const stat = (name) => fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false });
  // A linked node_modules is another checkout's to manage.
  if (stat('node_modules')?.isSymbolicLink()) return;
  // npm writes this record of the tree last, so a broken-off install has none.
  if (stat('node_modules/.package-lock.json')?.mtimeMs >= stat('package-lock.json').mtimeMs) return;
  run('npm', ['ci', ...flags, '--no-audit', '--no-fund', '--loglevel=error'], { cwd: folder });
}

export const isDebian = fs.existsSync('/etc/debian_version');
export const isRoot = process.getuid?.() === 0;
export const canUseApt = isDebian && isRoot;

/** Only for packages that bring no service. */
export function aptInstall(...packages) {
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  run('apt-get', ['update'], options);
  run('apt-get', ['install', '--yes', '--no-install-recommends', ...packages], options);
}
