// Finds the files of a Codex thread. Rewinding in Codex's terminal starts a new file, based on the previous one.
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { AgentTerminal } from '../adapter.ts';
import { lastTimeIn } from '../common/json-lines.ts';
import { columnIn } from '../common/own-database.ts';

const DAY_MS = 86_400_000;

const homeOf = (env: NodeJS.ProcessEnv) => env.CODEX_HOME ?? path.join(env.HOME ?? homedir(), '.codex');
const namesIn = (folder: string) => readdir(folder).catch(() => []);

/** A file's id starts with a time, and it is in the folder of that local day. A thread's first file has its id. */
export async function fileOf(fileId: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const began = Number.parseInt(fileId.replace('-', '').slice(0, 12), 16) || 0;
  const days = [began, began - DAY_MS, began + DAY_MS].map((time) => new Date(time).toISOString().slice(0, 10));
  for (const within of [...days.map((day) => path.join('sessions', ...day.split('-'))), 'archived_sessions']) {
    const folder = path.join(homeOf(env), within);
    const name = (await namesIn(folder)).find((one) => one.endsWith(`${fileId}.jsonl`));
    if (name) return path.join(folder, name);
  }
  return undefined;
}

export const isLaterFile = (file: string, threadId: string) => path.basename(file).includes(`${threadId}_`);

/** Codex's index names a thread's latest file. Without it, every day's folder would have to be searched. */
async function indexedFileOf(threadId: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folder = env.CODEX_SQLITE_HOME ?? homeOf(env);
  const versions = (await namesIn(folder)).flatMap((name) => name.match(/^state_(\d+)\.sqlite$/)?.[1] ?? []);
  const index = path.join(folder, `state_${Math.max(...versions.map(Number))}.sqlite`);
  return columnIn(index, 'SELECT rollout_path FROM threads WHERE id = ?', threadId)[0] as string | undefined;
}

export const hasNewEntries: AgentTerminal['hasNewEntries'] = async ({ id, since }, env) => {
  // The index may not be found, because Codex's config file can move it.
  const file = (await indexedFileOf(id, env).catch(() => undefined)) ?? (await fileOf(id, env));
  if (!file) return false;
  const wentBack = isLaterFile(file, id);
  const counts = ({ type }: { type: string; timestamp: string }) =>
    type === 'response_item' || (wentBack && type === 'session_meta');
  return (await lastTimeIn(file, counts, since)) > since;
};
