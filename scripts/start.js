// `npm start`: installs and builds whatever is missing or stale, then runs the command line.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { install, root, run } from './install.js';

const changedAt = (name) => fs.statSync(path.join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = fs.readdirSync(path.join(root, 'src'), { recursive: true }).map((name) => path.join('src', name));
const builtAt = Math.min(changedAt('dist/afterturn.js'), changedAt('dist/web/index.html'));

install(root);
if ([...sources, 'package-lock.json'].some((name) => changedAt(name) > builtAt)) {
  run(process.execPath, ['scripts/build.js', 'node', 'web']);
}

// Ctrl-C is for the command to handle; it reaches the whole process group.
process.on('SIGINT', () => {});
const args = [path.join(root, 'dist/afterturn.js'), ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { cwd: process.env.INIT_CWD, stdio: 'inherit' }).status ?? 1;
