// Notices that a repository's branches have moved, at no cost while they stand still.
import { type FSWatcher, watch } from 'node:fs';
import path from 'node:path';

export class RefWatcher {
  readonly #commonFolder: string;
  readonly #changed: () => void;
  #watchers: FSWatcher[] = [];

  constructor(commonFolder: string, changed: () => void) {
    this.#commonFolder = commonFolder;
    this.#changed = changed;
  }

  /** Call it again after each change, because git removes a folder of refs once it is empty. */
  watch(branches: string[]): void {
    this.close();
    const folders = new Set(['reftable', 'refs/heads', 'refs/remotes']);
    for (const branch of branches) {
      for (
        let folder = path.posix.dirname(branch);
        folder !== '.' && folder !== '/';
        folder = path.posix.dirname(folder)
      )
        folders.add(`refs/heads/${folder}`).add(`refs/remotes/${folder}`);
    }
    for (const folder of folders) {
      try {
        const watcher = watch(path.join(this.#commonFolder, folder), { persistent: false }, this.#changed);
        this.#watchers.push(watcher.on('error', () => watcher.close()));
      } catch {
        // The folder does not exist, or the system has no watches left. Each turn's end still brings a look.
      }
    }
  }

  close(): void {
    for (const watcher of this.#watchers) watcher.close();
    this.#watchers = [];
  }
}
