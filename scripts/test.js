// `npm test`: installs what the tests need, builds, and runs them. Arguments go to vitest.
import { install, root, run } from './install.js';

install(root);
for (const script of ['ensure-agents.js', 'ensure-browser.js', 'build.js'])
  run(process.execPath, [`scripts/${script}`]);
run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], { stdio: 'inherit' });
