// Adds Afterturn's script to a page as it streams, ahead of the page's own scripts.
import { Transform } from 'node:stream';

const MAX_PROLOGUE_BYTES = 64 * 1024;
/** What may come before the script. Anything ahead of the doctype would put the page in quirks mode. */
const PROLOGUE = /^(?:\xEF\xBB\xBF|\s|<!--[\s\S]*?-->|<(?:!doctype|\?xml|html|head)\b(?:[^>"']|"[^"]*"|'[^']*')*>)*/i;
/** The rest of the text may still turn out to be part of the prologue. */
const UNDECIDED = /^(?:$|\xEF\xBB?$|<[^>]*$|<!--|<(?:!doctype|html|head)\b)/i;

export function injecting(tag: string): Transform {
  let held: Buffer | undefined = Buffer.alloc(0);
  function release(isLast: boolean): Buffer | undefined {
    if (!held) return undefined;
    const text = held.toString('latin1', 0, MAX_PROLOGUE_BYTES);
    const at = PROLOGUE.exec(text)?.[0].length ?? 0;
    if (!isLast && held.length < MAX_PROLOGUE_BYTES && UNDECIDED.test(text.slice(at))) return undefined;
    const whole = Buffer.concat([held.subarray(0, at), Buffer.from(tag), held.subarray(at)]);
    held = undefined;
    return whole;
  }
  return new Transform({
    transform(chunk: Buffer, _, next) {
      if (!held) return next(null, chunk);
      held = Buffer.concat([held, chunk]);
      next(null, release(false));
    },
    flush: (next) => next(null, release(true)),
  });
}
