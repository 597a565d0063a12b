import { defineConfig } from 'vitest/config';

export default defineConfig({
  // What the bundler fills in, for tests that import source.
  define: { __VERSION__: '"test"', __BUILD_ID__: '"test"' },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    // Most tests run a real agent, which on a busy machine can take many seconds to start.
    testTimeout: 180_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
  },
});
