import { createHash } from 'node:crypto';

/** Makes a UUID from the SHA-256 of the text. Such ids are stored, so the same text must always give the same one. */
export function derivedId(text: string, version: 4 | 8 = 8): string {
  const hex = createHash('sha256').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, `$1-$2-${version}$3-8$4-$5`);
}
