// The SDK lists the sessions. Their files are read here: its own readers hold a whole session in memory, leave out what
// precedes a compaction, and pass over a damaged line without a word.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Importer } from '../adapter.ts';
import { Replay } from './import/replay.ts';

export async function openImporter(): Promise<Importer> {
  const projects = path.join(process.env.CLAUDE_CONFIG_DIR ?? path.join(homedir(), '.claude'), 'projects');

  async function fileOf(id: string): Promise<string> {
    const folders = await readdir(projects);
    const file = folders.map((folder) => path.join(projects, folder, `${id}.jsonl`)).find(existsSync);
    if (!file) throw new Error(`Its file is no longer in ${projects}.`);
    return file;
  }

  return {
    async list() {
      if (!existsSync(projects)) return [];
      const { listSessions } = await import('@anthropic-ai/claude-agent-sdk');
      return (await listSessions()).map(({ sessionId, customTitle, firstPrompt, summary, cwd, lastModified }) => ({
        id: sessionId,
        title: customTitle ?? firstPrompt ?? summary,
        cwd: cwd ?? homedir(),
        updatedAt: lastModified,
      }));
    },
    read: async ({ id }, past) => (await Replay.of(await fileOf(id), past)).run(),
  };
}
