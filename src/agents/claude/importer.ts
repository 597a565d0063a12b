// The SDK lists the sessions. Their files are read here: its own readers hold a whole session in memory, leave out what
// precedes a compaction, and pass over a damaged line without a word.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import type { Importer } from '../adapter.ts';
import { openingIn } from './import/entries.ts';
import { fileOf, projectsFolder } from './import/files.ts';
import { Replay } from './import/replay.ts';

export async function openImporter(): Promise<Importer> {
  return {
    async list() {
      if (!existsSync(projectsFolder(process.env))) return [];
      const { listSessions } = await import('@anthropic-ai/claude-agent-sdk');
      const found = [];
      for (const { sessionId: id, customTitle, summary, cwd = homedir(), lastModified } of await listSessions()) {
        // The SDK passes over a prompt that begins with an editor's context, and can take a subagent's instead.
        const opening = () => fileOf({ id, cwd }, process.env).then(openingIn);
        const title = customTitle ?? (await opening().catch(() => undefined)) ?? summary;
        found.push({ id, title, cwd, updatedAt: lastModified });
      }
      return found;
    },
    read: async (session, past) => new Replay(await fileOf(session, process.env), past).run(),
  };
}
