const MAX_REMEMBERED = 1000;

/** Returns a function that tells whether a text is new, so that a message which an agent repeats is shown once. */
export function firstTimeFilter(): (text: string) => boolean {
  const seen = new Set<string>();
  return (text) => {
    if (seen.has(text)) return false;
    if (seen.size === MAX_REMEMBERED) seen.clear();
    seen.add(text);
    return true;
  };
}
