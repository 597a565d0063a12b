import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/**
 * For a short run of OpenCode. Version 1.19 begins an `npm install` in the background and, ending sooner, leaves its
 * lock in the state folder; the next thread's server would wait a minute for that lock to go stale.
 */
export function errandState() {
  const folder = mkdtempSync(path.join(tmpdir(), 'afterturn-opencode-'));
  return { env: { XDG_STATE_HOME: folder }, remove: () => rmSync(folder, { recursive: true, force: true }) };
}
