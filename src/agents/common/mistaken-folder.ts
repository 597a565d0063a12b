/** OpenCode 1.19 percent-decodes a path once too often. This returns the wrong folder that it would use, if any. */
export function mistakenFolder(folder: string): string | undefined {
  try {
    const decoded = decodeURIComponent(folder);
    return decoded === folder ? undefined : decoded;
  } catch {
    // OpenCode does not change a name that cannot be decoded.
    return undefined;
  }
}
