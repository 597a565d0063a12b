// Everything is painted as it is composed; the paint comes off here for a stream that should have none.
import colors from 'picocolors';
import { spelledOut } from './clean.ts';

export const paint = colors.createColors(true);

// biome-ignore lint/suspicious/noControlCharactersInRegex: colour codes begin with one
const PAINT = /\x1b\[\d+m/g;

export function unpainted(text: string): string {
  return text.replace(PAINT, '');
}

/** Whether the cursor can be moved there. */
export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

let closedPipeExit = 0;

/** For a command whose exit code 0 would claim more than that its reader had enough. */
export function onClosedPipeExitWith(code: number): void {
  closedPipeExit = code;
}

export function write(stream: NodeJS.WriteStream, text: string): boolean {
  if (!stream.listeners('error').includes(onWriteError)) stream.on('error', onWriteError);
  return stream.write(isTerminal(stream) && !process.env.NO_COLOR ? text : unpainted(text));
}

function onWriteError(this: NodeJS.WriteStream, error: NodeJS.ErrnoException): void {
  if (this === process.stderr) return;
  if (error.code === 'EPIPE') process.exit(closedPipeExit);
  process.stderr.write(`error: The output could not be written (${error.message}).\n`);
  process.exit(1);
}

/** A command's result. */
export function print(...lines: string[]): void {
  write(process.stdout, `${lines.join('\n')}\n`);
}

/** A remark that is no part of the result. */
export function note(...lines: string[]): void {
  write(process.stderr, `${lines.join('\n')}\n`);
}

/** Lossless, yet safe on a terminal: JSON leaves some control characters as they are. */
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
export function report(options: JsonOption, value: unknown, ...lines: string[]): void {
  if (options.json) print(jsonOf(value));
  else if (lines.length) print(lines.join('\n'));
}
