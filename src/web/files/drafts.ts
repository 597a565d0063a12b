// Keeps unsaved edits in the browser. The changes go to localStorage at each keystroke, because that write cannot be cut
// off by a reload. The text that they apply to can be large, so it goes to IndexedDB once.

import { ChangeSet, Text } from '@codemirror/state';
import { del, get, set } from 'idb-keyval';
import { t } from '../language/text.ts';
import { readStored, storedKeys, writeStored } from '../ui/storage.ts';
import { toast } from '../ui/Toasts.tsx';

/** A file as it was on disk. */
export interface Version {
  version: string;
  doc: Text;
}

const prefixOf = (threadId: string) => `edit.${threadId}.`;

export function unsavedPaths(threadId: string): string[] {
  const prefix = prefixOf(threadId);
  return storedKeys().flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
}

export class FileDraft {
  readonly #key: string;
  /** The version whose text this tab has stored or loaded. Without one, a stored draft is another tab's. */
  #version?: string;

  constructor(threadId: string, path: string) {
    this.#key = prefixOf(threadId) + path;
  }

  async load(onDisk?: Version): Promise<{ base: Version; changes: ChangeSet } | undefined> {
    const stored = readStored<{ version: string; changes: unknown }>(this.#key);
    if (!stored) return undefined;
    const { version } = stored;
    this.#version = version;
    const isCurrent = version === onDisk?.version;
    // A reload can have cut off the first write of the copy.
    if (isCurrent) this.#storeBase(onDisk.doc);
    const lines = isCurrent ? undefined : await get<string[]>(this.#baseKey()).catch(() => {});
    const base = lines ? { version, doc: Text.of(lines) } : onDisk;
    if (base?.version === version) return { base, changes: ChangeSet.fromJSON(stored.changes) };
    toast(t('The file has changed, and this browser has lost the text that your unsaved edits were made to.'));
    this.clear();
    return undefined;
  }

  store({ version, doc }: Version, changes: ChangeSet): void {
    if (version !== this.#version) {
      this.clear();
      this.#version = version;
      this.#storeBase(doc);
    }
    writeStored(this.#key, { version, changes: changes.toJSON() });
  }

  clear(): void {
    if (!this.#version) return;
    writeStored(this.#key, undefined);
    del(this.#baseKey()).catch(() => {});
    this.#version = undefined;
  }

  /** Without this copy, the edits still survive as long as the file does not change. */
  #storeBase(doc: Text): void {
    set(this.#baseKey(), doc.toJSON()).catch(() => {});
  }

  #baseKey(): string {
    return `${this.#key} ${this.#version}`;
  }
}
