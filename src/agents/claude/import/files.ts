// Where Claude keeps a session and its subagents.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { FoundSession } from '../../../protocol/imports.ts';
import type { AgentTerminal } from '../../adapter.ts';
import { lastTimeIn, lineAt } from '../../common/json-lines.ts';
import type { Sidechain } from './sidechains.ts';

export interface SubagentFile {
  id: string;
  file: string;
  /** The id of the tool call, or of the skill's prompt, that started the subagent. Older versions do not record it. */
  startedBy?: string;
  description?: string;
  /** Set if the subagent's records are inside the session's own file. */
  sidechain?: Sidechain;
}

export const projectsFolder = (env: NodeJS.ProcessEnv) =>
  env.CLAUDE_CONFIG_DIR
    ? path.join(env.CLAUDE_CONFIG_DIR, 'projects')
    : path.join(env.HOME ?? homedir(), '.claude/projects');

export async function fileOf({ id, cwd }: Pick<FoundSession, 'id' | 'cwd'>, env: NodeJS.ProcessEnv): Promise<string> {
  const projects = projectsFolder(env);
  const within = (folder: string) => path.join(projects, folder, `${id}.jsonl`);
  const usual = within(cwd.replace(/[^a-z0-9]/gi, '-'));
  const file = existsSync(usual) ? usual : (await readdir(projects)).map(within).find(existsSync);
  if (!file) throw new Error(`Its file is no longer in ${projects}.`);
  return file;
}

/** The file of another session in the same folder, such as the one that a fork came from. */
export const fileBeside = (file: string, sessionId: string) =>
  path.join(path.dirname(file), `${path.basename(sessionId)}.jsonl`);

interface Line {
  type: string;
  timestamp: string;
  origin?: { kind: string };
}

/** Task notifications do not count, since a resume alone writes one for each lost task. If Claude replies, the reply counts. */
const isMessage = ({ type, origin }: Line) =>
  type === 'assistant' || (type === 'user' && origin?.kind !== 'task-notification');

export const lastMessageTimeIn = (file: string, since?: number) => lastTimeIn(file, isMessage, since);

export const hasNewEntries: AgentTerminal['hasNewEntries'] = async ({ since, withSubagents, ...session }, env) => {
  const file = await fileOf(session, env);
  for (const one of [file, ...(withSubagents ? await subagentFiles(file) : [])])
    if ((await lastMessageTimeIn(one, since)) > since) return true;
  return false;
};

export async function subagentsOf(sessionFile: string): Promise<SubagentFile[]> {
  const found: SubagentFile[] = [];
  for (const file of await subagentFiles(sessionFile)) {
    const about = await readFile(file.replace(/jsonl$/, 'meta.json'), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    const id = path.basename(file, '.jsonl').slice('agent-'.length);
    const startedBy = about?.isWholeTurn ? (await lineAt<{ promptId?: string }>(file, 0))?.promptId : about?.toolUseId;
    found.push({ id, file, startedBy, description: about?.description });
  }
  return found;
}

async function subagentFiles(sessionFile: string): Promise<string[]> {
  const folder = path.join(sessionFile.slice(0, -'.jsonl'.length), 'subagents');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.flatMap((name) => (/^agent-.+\.jsonl$/.test(path.basename(name)) ? path.join(folder, name) : []));
}
