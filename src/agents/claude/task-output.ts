// Claude does not stream a command's output. It returns the last 8 KiB on request, and writes all of it to a file.
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../protocol/limits.ts';
import { readEnd } from '../common/files.ts';
import type { Controls } from './cli.ts';

const BUSY_POLL_MS = 250;
const QUIET_POLL_MS = 1000;

/** Polls for new output while `isLive` is true. Output that exceeds 8 KiB between two polls is partly skipped. */
export async function followOutput(
  controls: Pick<Controls, 'getTaskOutput'>,
  taskId: string,
  isLive: () => boolean,
  onText: (text: string) => void,
): Promise<void> {
  let seenBytes = 0;
  let waitMs = BUSY_POLL_MS;
  while (isLive()) {
    const end = await controls.getTaskOutput(taskId).catch(() => undefined);
    if (end && end.total_bytes > seenBytes) {
      const bytes = Buffer.from(end.output);
      const from = bytes.length - (end.total_bytes - seenBytes);
      onText(from < 0 ? `${seenBytes ? '\n' : ''}…${end.output}` : bytes.toString('utf8', from));
      seenBytes = end.total_bytes;
      waitMs = BUSY_POLL_MS;
    } else waitMs = Math.min(waitMs * 1.2, QUIET_POLL_MS);
    await sleep(waitMs, undefined, { ref: false });
  }
}

export function finalOutput(file: string): string | undefined {
  // This leaves room for the note about skipped bytes, so that the output is not clipped a second time later.
  const end = readEnd(file, LIMITS.outputChars - 100);
  return end?.skippedBytes ? `[${end.skippedBytes} earlier bytes left out]\n${end.text}` : end?.text;
}
