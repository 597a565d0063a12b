// Text is always built with colour codes. `write` removes them for streams that should have no colour.
import colors from 'picocolors';
import { spelledOut } from './clean.ts';

export const paint = colors.createColors(true);

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes begin with one
const PAINT = /\x1b\[\d+m/g;

export function unpainted(text: string): string {
  return text.replace(PAINT, '');
}

/** Whether every character is known to be one column wide. This check avoids loading Unicode's width tables. */
export function isNarrow(text: string): boolean {
  return /^[ -~¡-¬®-ſ…─-╿]*$/.test(text);
}

/** Whether the stream is a terminal that supports moving the cursor. */
export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

let closedPipeExit = 0;

/** Sets the exit code for a closed output pipe, for commands where 0 would mean that the work succeeded. */
export function onClosedPipeExitWith(code: number): void {
  closedPipeExit = code;
}

export function write(stream: NodeJS.WriteStream, text: string): boolean {
  return writeExactly(stream, isTerminal(stream) && !process.env.NO_COLOR ? text : unpainted(text));
}

export function writeExactly(stream: NodeJS.WriteStream, data: string | Uint8Array): boolean {
  if (!stream.listeners('error').includes(onWriteError)) stream.on('error', onWriteError);
  return stream.write(data);
}

function onWriteError(this: NodeJS.WriteStream, error: NodeJS.ErrnoException): void {
  if (this === process.stderr) return;
  if (error.code === 'EPIPE') process.exit(closedPipeExit);
  process.stderr.write(`error: The output could not be written (${error.message}).\n`);
  process.exit(1);
}

/** Arrays are accepted because a long list could exceed the limit on a call's arguments if it were spread. */
type Lines = (string | string[])[];

function writeLines(stream: NodeJS.WriteStream, lines: Lines): void {
  const all = lines.flat();
  if (all.length) write(stream, `${all.join('\n')}\n`);
}

/** Prints a command's result to stdout. */
export function print(...lines: Lines): void {
  writeLines(process.stdout, lines);
}

/** Prints a message that is not part of the result to stderr. */
export function note(...lines: Lines): void {
  writeLines(process.stderr, lines);
}

/** Serializes JSON that is safe on a terminal. `JSON.stringify` alone leaves some control characters unescaped. */
export function jsonOf(value: unknown): string {
  return spelledOut(JSON.stringify(value));
}

export function jsonLine(value: unknown): string {
  return `${jsonOf(value)}\n`;
}

export interface JsonOption {
  json?: boolean;
}

/** Prints `value` for a script, or `lines` for a person. */
export function report(options: JsonOption, value: unknown, ...lines: Lines): void {
  writeLines(process.stdout, options.json ? [jsonOf(value)] : lines);
}
