import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { LIMITS } from '../../protocol/limits.ts';
import { tryOr } from '../../system/try-or.ts';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 256 * 1024;
const TAIL_BYTES = 16 * 1024;
/** Without this limit, a file in an unexpected format would be read in full on every check. */
const MAX_TAIL_BYTES = 16 * 1024 * 1024;
/** Claude writes records in batches, so the records of two processes can be out of order by this much. */
const MAX_DISORDER_MS = 5000;

/**
 * Reads a file's records on demand, starting at the offset `first`. `end` is the offset just after each line. `entry`
 * is missing for a line that is not a JSON object or that exceeds the size limit of an agent's frame.
 */
export async function* jsonLinesIn<Entry>(file: string, first = 0): AsyncGenerator<{ entry?: Entry; end: number }> {
  let parts: Buffer[] = [];
  let start = first;
  let offset = first;
  for await (const chunk of createReadStream(file, {
    start: first,
    highWaterMark: CHUNK_BYTES,
  }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      const end = offset + at + 1;
      const line = parts.length
        ? textOf([...parts, chunk.subarray(from, at)])
        : chunk.toString('utf8', from, at).trim();
      if (line) yield { entry: parsed(line), end };
      [parts, start, from] = [[], end, at + 1];
    }
    offset += chunk.length;
    if (offset - start <= LIMITS.agentFrameBytes) parts.push(chunk.subarray(from));
  }
  const rest = textOf(parts);
  if (rest) yield { entry: parsed(rest), end: offset };
}

export async function lineAt<Entry>(file: string, offset: number): Promise<Entry | undefined> {
  for await (const { entry } of jsonLinesIn<Entry>(file, offset)) return entry;
  return undefined;
}

/** Returns the time of the last record for which `counts` is true, or 0 if the file has not changed since `since`. */
export async function lastTimeIn<Entry extends { timestamp: string }>(
  file: string,
  counts: (entry: Entry) => boolean,
  since = 0,
): Promise<number> {
  const { size, mtimeMs } = await stat(file);
  if (mtimeMs <= since) return 0;
  for (let bytes = TAIL_BYTES; ; bytes *= 4) {
    let time = 0;
    for await (const { entry } of jsonLinesIn<Entry>(file, Math.max(0, size - bytes)))
      if (entry && counts(entry)) time = Date.parse(entry.timestamp) || time;
    if (time || bytes >= Math.min(size, MAX_TAIL_BYTES)) return time;
  }
}

/** Maps each record later than `since` through `pick`. Only the end of the file is read, back to about that time. */
export async function linesSince<Entry extends { timestamp: string }, Picked>(
  file: string,
  since: number,
  pick: (entry: Entry, at: number) => Picked | undefined,
): Promise<Picked[]> {
  const { size, mtimeMs } = await stat(file);
  if (mtimeMs <= since) return [];
  let start = size;
  for (let bytes = TAIL_BYTES; start > 0; bytes *= 2) {
    start = Math.max(0, size - bytes);
    if (await beginsBy(file, start, since - MAX_DISORDER_MS)) break;
  }
  const picked: Picked[] = [];
  for await (const { entry } of jsonLinesIn<Entry>(file, start)) {
    const at = Date.parse(entry?.timestamp ?? '');
    const one = entry && at > since ? pick(entry, at) : undefined;
    if (one) picked.push(one);
  }
  return picked;
}

/** Whether the first record with a timestamp, starting at `offset`, is no later than `time`. */
async function beginsBy(file: string, offset: number, time: number): Promise<boolean> {
  for await (const { entry } of jsonLinesIn<{ timestamp?: string }>(file, offset))
    if (entry?.timestamp) return Date.parse(entry.timestamp) <= time;
  return false;
}

const textOf = (parts: Buffer[]) => Buffer.concat(parts).toString().trim();

function parsed<Entry>(line: string): Entry | undefined {
  const value = tryOr(() => JSON.parse(line), undefined);
  return typeof value === 'object' && value ? value : undefined;
}
