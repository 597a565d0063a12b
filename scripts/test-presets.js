// `npm run test:presets`: installs the ACP agents that are too large for `npm test`, and tests them. Arguments go to vitest.
import path from 'node:path';
import { install, root, run } from './install.js';

install(root);
// Some of them need the newer Node that this fetches.
await import('./ensure-agents.js');
install(path.join(root, 'test/presets'));
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/presets/vitest.config.ts'];
run(process.execPath, [...vitest, ...process.argv.slice(2)], { stdio: 'inherit' });
