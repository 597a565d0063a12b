import { tryOr } from '../../system/try-or.ts';

/** OpenCode 1.19 percent-decodes a path once too often. This returns the wrong folder that it would use, if any. */
export function mistakenFolder(folder: string): string | undefined {
  // OpenCode does not change a name that cannot be decoded.
  const decoded = tryOr(() => decodeURIComponent(folder), folder);
  return decoded === folder ? undefined : decoded;
}
