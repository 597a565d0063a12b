import { expect, test } from 'vitest';
import { usefulPart, withoutTiming } from '../../src/daemon/triggers/check-output.ts';

const passing = (count: number) => Array.from({ length: count }, (_, at) => `  ✓ handles error ${at}`);

test('a long output keeps its first failure and its summary, without colours or overwritten lines', () => {
  const failure = ['\x1b[31mFAIL\x1b[0m cart.test.js', '  expected 3, got 4', '  at cart.js:12'];
  const part = usefulPart([...passing(1000), ...failure, ...passing(1000), '10%\r100%\r', '1 failed'].join('\n'));
  expect(part).toMatch(/FAIL cart.test.js\n {2}expected 3, got 4\n {2}at cart.js:12.*\n100%\n1 failed$/s);
  expect(part.length).toBeLessThan(4000);
});

test('two outputs are the same if only times and order differ, and not if a count does', () => {
  const run = (lines: string[]) => withoutTiming(lines.join('\n'));
  const first = run(['Start at 17:43:46', 'a ok 12ms', 'b failed (0.52s)', '2 failed']);
  expect(run(['Start at 17:44:01', 'b failed (1.1s)', 'a ok 9ms', '2 failed'])).toBe(first);
  expect(run(['Start at 17:43:46', 'a ok 12ms', 'b failed (0.52s)', '1 failed'])).not.toBe(first);
});
