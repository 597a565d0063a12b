import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';

/** A text's first line as a title. It ends in `…` where anything is left out. */
export function oneLine(text: string, mostChars: number = LIMITS.titleChars): string {
  const whole = text.trim();
  const [line = ''] = firstChars(whole, mostChars).split('\n', 1);
  return line === whole ? line : `${firstChars(line, mostChars - 1)}…`;
}
