import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

/**
 * Calls `onLine` for each non-empty line, in time linear in the input. It splits on LF alone, as JSON lines need:
 * `readline` also splits at U+2028 on newer Node, and has no limit. A line over `mostBytes` destroys the stream.
 */
export function readLines(source: Readable, mostBytes: number, onLine: (line: string) => void): void {
  let parts: Buffer[] = [];
  let bytes = 0;
  const keep = (part: Buffer) => {
    bytes += part.length;
    parts.push(part);
    if (bytes > mostBytes) source.destroy(new Error(`A line is longer than ${mostBytes} bytes.`));
    return bytes <= mostBytes;
  };
  source.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (!keep(chunk.subarray(start, end))) return;
      const line = (parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts)).toString();
      parts = [];
      bytes = 0;
      start = end + 1;
      if (line) onLine(line);
    }
    if (start < chunk.length) keep(chunk.subarray(start));
  });
}
