// `npm test`: installs what the tests need, builds, and runs them. Arguments go to vitest.
import './setup-tests.js';
import { run } from './install.js';

run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], { stdio: 'inherit' });
