// Installs what `npm run test:windows` needs: Wine, and in .cache/windows a Node and an Afterturn for Windows.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { aptInstall, canUseApt, install, root, run } from './install.js';

const node = path.join(root, '.cache/windows/node');
const app = path.join(root, '.cache/windows/afterturn');
const has = (program) => !spawnSync(program, ['--version']).error;

function giveUp(reason) {
  console.error(`The smoke test under Wine ${reason}.`);
  process.exit(1);
}

if (process.platform !== 'linux' || process.arch !== 'x64') giveUp('runs only on Linux on x86-64');
if (!has('wine')) {
  if (!canUseApt) giveUp('needs Wine. On Debian or Ubuntu: sudo apt-get install --no-install-recommends wine wine64');
  aptInstall('wine', 'wine64');
}

if (!fs.existsSync(node)) {
  if (!has('micromamba')) giveUp('needs micromamba, to fetch a Node for Windows. Install it, and run this again');
  const unfinished = `${node}.new`;
  fs.rmSync(unfinished, { recursive: true, force: true });
  const source = ['--platform', 'win-64', '--override-channels', '-c', 'conda-forge'];
  run('micromamba', ['create', '-qy', '-p', unfinished, ...source, 'nodejs=22']);
  fs.renameSync(unfinished, node);
}

install(root);
install(path.join(root, 'test/agents'));
fs.mkdirSync(app, { recursive: true });
for (const name of ['package.json', 'package-lock.json']) {
  const [wanted, copy] = [fs.readFileSync(path.join(root, name)), path.join(app, name)];
  // A newer lock file is what makes `install` start again.
  if (!fs.existsSync(copy) || !wanted.equals(fs.readFileSync(copy))) fs.writeFileSync(copy, wanted);
}
install(app, ['--omit=dev', '--ignore-scripts', '--os=win32', '--cpu=x64']);
run(process.execPath, ['scripts/build.js', 'node'], {
  env: { ...process.env, AFTERTURN_DIST: path.join(app, 'dist') },
});
