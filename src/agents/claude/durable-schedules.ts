import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fields, list } from '../common/fields.ts';
import { readWhole } from '../common/files.ts';
import type { DurableCron } from './translate/signals.ts';

export const durableSchedulesFile = (cwd: string) => path.join(cwd, '.claude', 'scheduled_tasks.json');

export function readDurableSchedules(cwd: string, sessionId: string): DurableCron[] | undefined {
  const text = readWhole(durableSchedulesFile(cwd));
  if (text === null) return [];
  try {
    return list(fields(JSON.parse(text ?? '')).tasks).map(({ id, cron, prompt, recurring, createdBySessionId }) => ({
      id: String(id),
      schedule: String(cron),
      prompt: String(prompt),
      recurring: recurring === true,
      isOwn: createdBySessionId === sessionId,
    }));
  } catch {
    return undefined;
  }
}

/** A durable schedule is stored in the project, where any later Claude would run it, so it is removed from the file. */
export function removeDurableSchedule(cwd: string, id: string): void {
  const file = durableSchedulesFile(cwd);
  const text = readWhole(file);
  if (!text) return;
  const saved = JSON.parse(text) as { tasks: { id: string }[] };
  const draft = `${file}.${id}.tmp`;
  writeFileSync(
    draft,
    `${JSON.stringify({ ...saved, tasks: saved.tasks.filter((task) => task.id !== id) }, null, 2)}\n`,
  );
  renameSync(draft, file);
}
