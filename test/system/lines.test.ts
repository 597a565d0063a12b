import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLines } from '../../src/system/lines.ts';

async function read(bytes: Buffer, cuts: number[], maxBytes: number) {
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  const source = Readable.from(edges.slice(1).map((end, at) => bytes.subarray(edges[at], end)));
  const lines = [];
  readLines(source, maxBytes, (line) => lines.push(line));
  return { lines, error: await finished(source).catch((error) => error.message) };
}

const line = fc
  .string({ unit: fc.oneof(fc.constantFrom('\u2028', '\r', '\0'), fc.string({ unit: 'grapheme', maxLength: 3 })) })
  .filter((text) => !text.includes('\n'));

test('lines come out whole however the bytes are cut, up to the first that is too long', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.array(fc.nat()),
      fc.integer({ min: 1, max: 150 }),
      async (lines, cuts, maxBytes) => {
        const tooLong = lines.findIndex((text) => Buffer.byteLength(text) > maxBytes);
        expect(await read(Buffer.from(lines.map((text) => `${text}\n`).join('')), cuts, maxBytes)).toEqual({
          lines: lines.slice(0, tooLong === -1 ? undefined : tooLong).filter(Boolean),
          error: tooLong === -1 ? undefined : `A line is longer than ${maxBytes} bytes.`,
        });
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test('arbitrary bytes never throw, and a last line that was cut off is not passed on', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.array(fc.nat()), async (bytes, cuts) => {
      const whole = Buffer.from(bytes).toString().split('\n').slice(0, -1);
      expect(await read(Buffer.from(bytes), cuts, 1000)).toEqual({ lines: whole.filter(Boolean), error: undefined });
    }),
    { seed: 2, numRuns: 500 },
  );
});
