// `npm run test:presets`: the tests of this folder, which every other command leaves out.
import path from 'node:path';
import { configDefaults, defineConfig } from 'vitest/config';
import whole from '../../vitest.config.ts';

export default defineConfig({
  ...whole,
  root: path.resolve(import.meta.dirname, '../..'),
  test: { ...whole.test, include: ['test/presets/*.test.ts'], exclude: configDefaults.exclude },
});
