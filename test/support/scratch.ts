import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** An empty folder that is removed when the test finishes. */
export function scratchFolder(): string {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-')));
  onTestFinished(() => {
    try {
      fs.rmSync(folder, { recursive: true, force: true });
    } catch (error) {
      // Windows deletes no open file, and SQLite's driver closes one only when its statements are collected.
      if (process.platform !== 'win32') throw error;
    }
  });
  return folder;
}
