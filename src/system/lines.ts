import type { Readable } from 'node:stream';

const NEWLINE = 0x0a;

/**
 * Calls `onLine` for each non-empty line, in linear time. A line longer than `maxBytes` destroys the stream. Node's
 * `readline` does not suit JSON lines: it has no length limit, and newer versions also split at U+2028.
 */
export function readLines(source: Readable, maxBytes: number, onLine: (line: string) => void): void {
  let parts: Buffer[] = [];
  let bytes = 0;
  const keep = (part: Buffer) => {
    bytes += part.length;
    parts.push(part);
    if (bytes > maxBytes) source.destroy(new Error(`A line is longer than ${maxBytes} bytes.`));
    return bytes <= maxBytes;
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
