// Pi's session files are a documented interface. Its RPC mode cannot list sessions, and returns a session only as one frame.
import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import type { FoundSession } from '../../protocol/imports.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { textOf } from './frames.ts';
import { entriesIn } from './session-file.ts';
import { asTyped, SessionReader } from './session-reader.ts';

export async function openImporter({ launch }: AgentContext): Promise<Importer> {
  return {
    async list() {
      const folder = await sessionFolder(launch);
      const sessions: FoundSession[] = [];
      for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
        // Extensions keep their subagents' sessions in deeper folders.
        const isSession = name.endsWith('.jsonl') && name.split(path.sep).length <= 2;
        const session = isSession && (await describe(path.join(folder, name)).catch(() => undefined));
        if (session) sessions.push(session);
      }
      return sessions;
    },
    read: ({ id }, writer) => new SessionReader(writer).run(id),
  };
}

async function sessionFolder({ args, env }: Launch): Promise<string> {
  const flag = (name: string) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
  const expanded = (given: string) => given.replace(/^~(?=$|[/\\])/, () => homedir());
  const own = expanded(flag('--agent-dir') ?? env.PI_CODING_AGENT_DIR ?? '~/.pi/agent');
  const settings = await readFile(path.join(own, 'settings.json'), 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  return expanded(
    flag('--session-dir') ?? env.PI_CODING_AGENT_SESSION_DIR ?? settings?.sessionDir ?? path.join(own, 'sessions'),
  );
}

/** Reads only the start of the file, so that long sessions do not slow the list down. */
async function describe(file: string): Promise<FoundSession | undefined> {
  let cwd: string | undefined;
  let name: string | undefined;
  for await (const { entry } of entriesIn(file)) {
    if (!entry) continue;
    cwd ??= entry.cwd;
    name = entry.name ?? name;
    if (!cwd) return undefined;
    if (entry.message?.role !== 'user') continue;
    const updatedAt = Math.round((await stat(file)).mtimeMs);
    return { id: file, title: name ?? asTyped(textOf(entry.message.content)), cwd, updatedAt };
  }
  return undefined;
}
