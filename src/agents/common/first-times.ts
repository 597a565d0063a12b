const MAX_REMEMBERED = 1000;

/** Tells whether a text comes for the first time, so that what an agent keeps repeating is said once. */
export function firstTimes(): (text: string) => boolean {
  const seen = new Set<string>();
  return (text) => {
    if (seen.has(text)) return false;
    if (seen.size === MAX_REMEMBERED) seen.clear();
    seen.add(text);
    return true;
  };
}
