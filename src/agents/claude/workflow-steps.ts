// A workflow's agents send no frames. Claude writes each agent's messages to a file, which is read as it grows.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonLinesIn } from '../common/json-lines.ts';
import type { WorkflowStep } from './translate/signals.ts';

const POLL_MS = 500;
/** Claude writes in batches, so the last steps can reach the file after the workflow has ended. */
const POLLS_AFTER_END = 4;

export interface WorkflowReader {
  isLive(): boolean;
  /** Whether the workflow's progress has listed this agent yet. */
  knows(agentId: string): boolean;
  onStep(agentId: string, step: WorkflowStep): void;
}

export async function followSteps(folder: string, { isLive, knows, onStep }: WorkflowReader): Promise<void> {
  const offsets = new Map<string, number>();
  for (let pollsLeft = POLLS_AFTER_END; pollsLeft > 0; pollsLeft -= Number(!isLive())) {
    await sleep(POLL_MS, undefined, { ref: false });
    // The folder does not exist until the first step is written.
    for (const name of await readdir(folder).catch(() => [])) {
      const agentId = /^agent-(.+)\.jsonl$/.exec(name)?.[1];
      const [file, offset = 0] = [path.join(folder, name), offsets.get(name)];
      if (!agentId || !knows(agentId) || (await stat(file)).size <= offset) continue;
      for await (const { entry, end } of jsonLinesIn<WorkflowStep>(file, offset)) {
        // The offset is not advanced past an incomplete line, so that line is read again at the next poll.
        if (!entry) continue;
        offsets.set(name, end);
        onStep(agentId, entry);
      }
    }
  }
}
