import { createReadStream } from 'node:fs';
import { LIMITS } from '../../protocol/limits.ts';

const NEWLINE = 0x0a;

/**
 * A file's records, as fast as they are taken. `end` is the offset after each. A line that holds no JSON object, or is
 * longer than an agent's frame may be, has no `entry`.
 */
export async function* jsonLinesIn<Entry>(file: string): AsyncGenerator<{ entry?: Entry; end: number }> {
  let parts: Buffer[] = [];
  let start = 0;
  let offset = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      const end = offset + at + 1;
      if (end - start > 1) yield { entry: parsed([...parts, chunk.subarray(from, at)]), end };
      [parts, start, from] = [[], end, at + 1];
    }
    offset += chunk.length;
    if (offset - start <= LIMITS.agentFrameBytes) parts.push(chunk.subarray(from));
  }
  if (offset > start) yield { entry: parsed(parts), end: offset };
}

function parsed<Entry>(parts: Buffer[]): Entry | undefined {
  try {
    const value = JSON.parse(Buffer.concat(parts).toString());
    return typeof value === 'object' && value ? value : undefined;
  } catch {
    return undefined;
  }
}
