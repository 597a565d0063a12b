// Picks the part of a check's output that helps an agent, and tells whether two outputs say the same.
import { stripVTControlCharacters } from 'node:util';
import { firstChars, lastChars } from '../../protocol/text.ts';

const MAX_FAILURE_CHARS = 5000;
const MAX_END_CHARS = 3000;
const MAX_LINE_CHARS = 1000;
const LINES_BEFORE = 2;
const LINES_AFTER = 12;

const FAILURE = /\b(fail(s|ed|ure|ures)?|\w*error|\w*exception|panic(ked)?|traceback|not ok|fatal)\b|[✗✘✖×]/i;
/** A test that passes can have "error" in its name. */
const SUCCESS = /^\s*(✓|✔|√|ok\b|PASS\b|--- PASS\b|# Subtest:)|\b(PASSED|\.\.\. ok)\b/;

/** Returns the lines as a terminal would show them, without colours and without what a progress bar overwrote. */
function linesOf(output: string): string[] {
  return stripVTControlCharacters(output)
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1));
}

/** A long output is cut to its first failures, with the lines around them, and its end, which usually sums up. */
export function usefulPart(output: string): string {
  const text = linesOf(output).join('\n').trim();
  if (text.length <= MAX_FAILURE_CHARS + MAX_END_CHARS) return text;
  const end = lastChars(text, MAX_END_CHARS);
  const lines = text
    .slice(0, -end.length)
    .split('\n')
    .map((line) => firstChars(line, MAX_LINE_CHARS));
  const kept: string[] = [];
  let next = 0;
  for (const [at, line] of lines.entries()) {
    if (!FAILURE.test(line) || SUCCESS.test(line)) continue;
    if (at - LINES_BEFORE > next) kept.push('[…]');
    kept.push(...lines.slice(Math.max(next, at - LINES_BEFORE), at + LINES_AFTER + 1));
    next = at + LINES_AFTER + 1;
  }
  if (!kept.length) return `[…]\n${lastChars(text, MAX_FAILURE_CHARS + MAX_END_CHARS)}`;
  return `${firstChars(kept.join('\n'), MAX_FAILURE_CHARS)}\n[…]\n${end}`;
}

/** Times of day, durations and addresses. A plain count is not among them, because it can show progress. */
const NOISE = /\d\d[:_]\d\d[:_]\d\d([._,]\d+)?|\b\d+\.\d+|\b\d+ ?([mµn]?s|sec|seconds?|min)\b|0x[\da-f]+/gi;

/** Returns a text that is equal for two runs that differ only in timing, including the order of parallel tests. */
export function withoutTiming(output: string): string {
  return linesOf(output.replace(NOISE, '#')).sort().join('\n');
}
