import { vi } from 'vitest';
import { PATIENCE_MS } from './patience.ts';

// These give up after a second, and unlike `expect.poll` they have no setting.
for (const name of ['waitFor', 'waitUntil']) {
  const wait = vi[name];
  vi[name] = (read, options = {}) =>
    wait(read, typeof options === 'number' ? options : { timeout: PATIENCE_MS, ...options });
}
