// Keeps text from agents and users from acting on the terminal.

const ESC = '\\x1b';
const CSI = `(?:${ESC}\\[|\\x9b)[0-?]{0,64}[ -/]{0,8}`;
// Bounded, and ended by a line break, so that a stray introducer cannot swallow the rest of a reply.
const STRING = `(?:${ESC}[\\]PX^_]|[\\x90\\x98\\x9d-\\x9f])[^\\x07${ESC}\\n\\x80-\\x9f]{0,4096}`;
const SHORT = `${ESC}[ -/]{0,8}`;
// All but tab and line feed, and the characters that reorder a line.
const CONTROL = '[\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f\\u202a-\\u202e\\u2066-\\u2069]';

const WHOLE = `${CSI}[@-~]|${STRING}(?:\\x07|\\x9c|${ESC}\\\\)|${SHORT}[0-~]|${CONTROL}`;
const UNFINISHED = `(?:${CSI}|${STRING}${ESC}?|${SHORT}|[\\ud800-\\udbff])$`;

const SEQUENCES = new RegExp(WHOLE, 'g');
const SEQUENCES_SO_FAR = new RegExp(`(${UNFINISHED})|${WHOLE}`, 'g');
const CONTROLS = new RegExp(CONTROL, 'g');

export function clean(text: string): string {
  return text.replace(SEQUENCES, '');
}

export function oneLine(text: string): string {
  return clean(text).replace(/\s+/g, ' ').trim();
}

/**
 * Spells control characters out as JSON does. For whatever the user is asked to approve: stripping a sequence would
 * hide the part of a command that lies inside it.
 */
export function spelledOut(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Cleans text that comes in pieces, with the same result wherever it was cut. */
export class StreamCleaner {
  #held = '';

  push(piece: string): string {
    const text = this.#held + piece;
    this.#held = '';
    return text.replace(SEQUENCES_SO_FAR, (_, unfinished?: string) => {
      this.#held = unfinished ?? '';
      return '';
    });
  }

  end(): string {
    const rest = clean(this.#held);
    this.#held = '';
    return rest;
  }
}
