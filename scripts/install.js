// Installs a folder's locked dependencies unless they are there already.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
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

export function install(folder, ...flags) {
  const stamp = path.join(folder, 'node_modules', '.installed');
  const wanted = createHash('sha256')
    .update(fs.readFileSync(path.join(folder, 'package-lock.json')))
    .digest('hex');
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === wanted) return;
  run('npm', ['ci', '--include=dev', '--no-audit', '--no-fund', '--loglevel=error', ...flags], { cwd: folder });
  fs.writeFileSync(stamp, wanted);
}
