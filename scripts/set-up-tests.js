// Installs and builds all that the tests and benchmarks need.
import { spawnSync } from 'node:child_process';
import { aptInstall, canUseApt, install, root, run } from './install.js';

install(root);
if (spawnSync('tmux', ['-V']).error) {
  if (canUseApt) aptInstall('tmux');
  else console.error("There is no tmux, so the tests of Codex's terminal UI will fail. Install it.");
}
for (const script of ['ensure-agents.js', 'ensure-browser.js', 'ensure-sshd.js', 'build.js'])
  run(process.execPath, [`scripts/${script}`]);
