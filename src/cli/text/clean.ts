// Removes escape sequences and control characters, so that text from agents and users cannot control the terminal.

const ESC = '\\x1b';
const CSI = `(?:${ESC}\\[|\\x9b)[0-?]{0,64}[ -/]{0,8}`;
// A control string has a maximum length and ends at a line break, so a stray opener cannot hide the rest of a reply.
const STRING = `(?:${ESC}[\\]PX^_]|[\\x90\\x98\\x9d-\\x9f])[^\\x07${ESC}\\n\\x80-\\x9f]{0,4096}`;
const SHORT = `${ESC}[ -/]{0,8}`;
// Matches all control characters except tab and line feed, and the Unicode characters that change text direction.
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
 * Shows control characters as JSON escapes. Use it for anything that the user is asked to approve, because removing an
 * escape sequence would hide any part of a command that is inside it.
 */
export function spelledOut(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Cleans text that arrives in pieces. The result does not depend on where the pieces were split. */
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
