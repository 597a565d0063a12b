// Installs and builds all that the tests and benchmarks need.
import { install, root, run } from './install.js';

install(root);
for (const script of ['ensure-agents.js', 'ensure-browser.js', 'ensure-sshd.js', 'build.js'])
  run(process.execPath, [`scripts/${script}`]);
