/** The other folder, if any, that OpenCode 1.19 takes this one for: it percent-decodes the path once too often. */
export function mistakenFolder(folder: string): string | undefined {
  try {
    const decoded = decodeURIComponent(folder);
    return decoded === folder ? undefined : decoded;
  } catch {
    // OpenCode leaves such a name as it is.
    return undefined;
  }
}
