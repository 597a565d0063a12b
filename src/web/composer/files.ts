// Attached files stay in IndexedDB until their message is sent, so they survive a reload or a lost connection.

import { delMany, get, set } from 'idb-keyval';
import { LIMITS } from '../../protocol/limits.ts';
import type { Attachment } from '../../protocol/records.ts';
import { lastChars } from '../../protocol/text.ts';
import { client } from '../connection/daemon.ts';
import type { PageCallOptions } from '../connection/page-client.ts';
import { t } from '../language/text.ts';
import { readStored, storedKeys } from '../ui/storage.ts';

export interface LocalFile {
  id: string;
  name: string;
  mediaType: string;
  /** The length of a folded paste. */
  lines?: number;
}

/** Returns a version 4 UUID. `crypto.randomUUID` is missing on plain HTTP, which a phone may use. */
export function newId(): string {
  const random = crypto.getRandomValues(new Uint8Array(36));
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (place, at: number) => {
    const digit = (random[at] ?? 0) % 16;
    return (place === 'x' ? digit : 8 + (digit % 4)).toString(16);
  });
}

export async function storeFile(file: File): Promise<LocalFile> {
  if (file.size > LIMITS.attachmentBytes) {
    const limit = LIMITS.attachmentBytes / 2 ** 20;
    throw new Error(
      t("{name} is larger than {limit} MiB. Put it in the project's folder and name it with @.", {
        name: file.name,
        limit,
      }),
    );
  }
  const id = newId();
  // Store the bytes, because a File is only a reference to a file on disk that can change.
  await set(id, await file.arrayBuffer());
  return { id, name: lastChars(file.name, 255) || 'file', mediaType: file.type || 'application/octet-stream' };
}

export async function readFile({ id, name, mediaType }: LocalFile): Promise<Blob> {
  const bytes = await get<ArrayBuffer>(id);
  if (!bytes) throw new Error(t('This browser no longer has {name}. Edit the message and attach it again.', { name }));
  return new Blob([bytes], { type: mediaType });
}

export async function uploadFile(threadId: string, file: LocalFile, options?: PageCallOptions): Promise<Attachment> {
  const bytes = new Uint8Array(await (await readFile(file)).arrayBuffer());
  return client.call('uploadAttachment', { threadId, name: file.name, mediaType: file.mediaType }, bytes, options);
}

/** Deletes stored files, except those that a draft or a pending message still uses (several can share one file). */
export function deleteFiles(files: LocalFile[]): void {
  if (!files.length) return;
  const holders = storedKeys().filter((key) => /^(draft|pending)\./.test(key));
  const held = holders.flatMap((key) => readStored<{ files: LocalFile[] }>(key)?.files ?? []);
  const ids = files.map(({ id }) => id).filter((id) => !held.some((file) => file.id === id));
  // A failure is ignored, because a leftover file only takes up space.
  delMany(ids).catch(() => {});
}
