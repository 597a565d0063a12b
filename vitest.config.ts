import { configDefaults, defineConfig } from 'vitest/config';
import { PATIENCE_MS } from './test/support/patience.ts';

export default defineConfig({
  // What the bundler fills in, for tests that import source.
  define: { __VERSION__: '"test"', __BUILD_ID__: '"test"' },
  test: {
    include: ['test/**/*.test.ts'],
    // `npm run test:presets` installs and tests those agents.
    exclude: [...configDefaults.exclude, 'test/presets/**'],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/setup.ts',
    // No result may depend on where the machine stands. `TZ` tries another zone.
    env: { TZ: process.env.TZ ?? 'UTC', LC_ALL: 'C.UTF-8' },
    expect: { poll: { timeout: PATIENCE_MS } },
    // The longest tests start a real agent a dozen times, which on a busy machine takes minutes.
    testTimeout: 600_000,
    hookTimeout: PATIENCE_MS,
    maxWorkers: 2,
  },
});
