// The SDK lists the sessions. Afterturn reads their files itself, because the SDK's readers hold a whole session in
// memory, leave out what precedes a compaction, and silently skip damaged lines.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import type { Importer } from '../adapter.ts';
import { openingIn } from './import/entries.ts';
import { fileOf, projectsFolder } from './import/files.ts';
import { SessionReader } from './import/session-reader.ts';

export async function openImporter(): Promise<Importer> {
  return {
    async list() {
      if (!existsSync(projectsFolder(process.env))) return [];
      const { listSessions } = await import('@anthropic-ai/claude-agent-sdk');
      const found = [];
      for (const { sessionId: id, customTitle, summary, cwd = homedir(), lastModified } of await listSessions()) {
        // The SDK ignores a prompt that begins with an editor's context, and may use a subagent's prompt instead.
        const opening = () => fileOf({ id, cwd }, process.env).then(openingIn);
        const title = customTitle ?? (await opening().catch(() => undefined)) ?? summary;
        found.push({ id, title, cwd, updatedAt: lastModified });
      }
      return found;
    },
    read: async (session, writer) => new SessionReader(await fileOf(session, process.env), writer).run(),
  };
}
