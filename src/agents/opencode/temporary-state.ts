import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/**
 * A temporary state folder for a short run. OpenCode 1.19 starts an `npm install` in the background, and leaves its
 * lock behind if it exits early. The next thread's server would wait a minute for that lock to go stale.
 */
export function temporaryState() {
  const folder = mkdtempSync(path.join(tmpdir(), 'afterturn-opencode-'));
  return { env: { XDG_STATE_HOME: folder }, remove: () => rmSync(folder, { recursive: true, force: true }) };
}
