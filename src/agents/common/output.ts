const ANCHOR_CHARS = 400;

/**
 * What a running tool's newest snapshot of its output adds to the one before. Agents cut a long output's start off,
 * so the place is found by the older snapshot's end. Repetitive output can fool that; the final result replaces it.
 */
export function addedOutput(before: string, now: string): string {
  if (now.startsWith(before)) return now.slice(before.length);
  const anchor = before.slice(-ANCHOR_CHARS);
  const at = now.lastIndexOf(anchor);
  return at === -1 ? `\n${now}` : now.slice(at + anchor.length);
}
