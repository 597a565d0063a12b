// Installs and builds all that the tests and benchmarks need.
import { spawnSync } from 'node:child_process';
import { aptInstall, canUseApt, install, root, run } from './install.js';

install(root);
const PACKAGES = { tmux: 'tmux', ssh: 'openssh-client', openssl: 'openssl' };
const missing = Object.keys(PACKAGES).filter((program) => spawnSync(program, ['-V']).error);
if (missing.length && canUseApt) aptInstall(...missing.map((program) => PACKAGES[program]));
else if (missing.length) console.error(`Some tests will fail until you install: ${missing.join(', ')}.`);
for (const script of ['ensure-agents.js', 'ensure-browser.js', 'ensure-sshd.js', 'ensure-forges.js', 'build.js'])
  run(process.execPath, [`scripts/${script}`]);
