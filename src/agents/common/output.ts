const ANCHOR_CHARS = 400;

/**
 * Returns what a running tool's latest output snapshot adds to the previous one. Agents cut off the start of long
 * output, so this looks for the end of the previous one. Repetitive output can mislead it until the result arrives.
 */
export function addedOutput(before: string, now: string): string {
  if (now.startsWith(before)) return now.slice(before.length);
  const anchor = before.slice(-ANCHOR_CHARS);
  const at = now.lastIndexOf(anchor);
  return at === -1 ? `\n${now}` : now.slice(at + anchor.length);
}
