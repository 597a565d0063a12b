// Claude streams no command's output. It tells the last 8 KiB when asked, and leaves the whole in a file.
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../protocol/limits.ts';
import { readEnd } from '../common/files.ts';
import type { Controls } from './cli.ts';

const BUSY_POLL_MS = 250;
const QUIET_POLL_MS = 1000;

/** Reports new output for as long as `isLive` says so. What came faster than it can be read is left out. */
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
  // Leaves room for the first line, so that nothing further on cuts it again.
  const end = readEnd(file, LIMITS.outputChars - 100);
  return end?.skippedBytes ? `[${end.skippedBytes} earlier bytes left out]\n${end.text}` : end?.text;
}
