import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';

/** Returns a text's first line as a title, ending in `…` if anything was left out. */
export function oneLine(text: string, maxChars: number = LIMITS.titleChars): string {
  const whole = text.trim();
  const [line = ''] = firstChars(whole, maxChars).split('\n', 1);
  return line === whole ? line : `${firstChars(line, maxChars - 1)}…`;
}
