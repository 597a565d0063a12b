// `npm run test:unit`. Arguments go to vitest.
import { install, root, run } from './install.js';

install(root);
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/support/unit.config.ts'];
run(process.execPath, [...vitest, ...process.argv.slice(2)], { stdio: 'inherit' });
