// `npm run bench`: installs what the benchmarks need, builds, and runs them. Arguments go to bench/main.ts.
import './setup-tests.js';
import { run } from './install.js';

run(process.execPath, ['--import', 'tsx', 'bench/main.ts', ...process.argv.slice(2)], { stdio: 'inherit' });
