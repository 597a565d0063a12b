// Where Claude keeps a session and its subagents.
import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { FoundSession } from '../../../protocol/imports.ts';
import type { OwnTerminal } from '../../adapter.ts';
import { lastTimeIn, lineAt } from '../../common/json-lines.ts';
import type { Sidechain } from './sidechains.ts';

export interface SubagentFile {
  id: string;
  file: string;
  /** The id of the call, or of the prompt with a skill's command, that began it. Older versions do not note it. */
  begunBy?: string;
  description?: string;
  /** Set if `file` is the session's own. */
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

/** Of the session that a fork came from. */
export const fileBeside = (file: string, sessionId: string) =>
  path.join(path.dirname(file), `${path.basename(sessionId)}.jsonl`);

interface Line {
  type: string;
  timestamp: string;
  origin?: { kind: string };
}

/** A resume alone writes a notification for each task that was lost. One that wakes Claude has a reply after it. */
const isSaid = ({ type, origin }: Line) =>
  type === 'assistant' || (type === 'user' && origin?.kind !== 'task-notification');

export const lastSaidIn = (file: string, since?: number) => lastTimeIn(file, isSaid, since);

export const hasGoneOn: OwnTerminal['hasGoneOn'] = async ({ since, withSubagents, ...session }, env) => {
  const file = await fileOf(session, env);
  for (const one of [file, ...(withSubagents ? await subagentFiles(file) : [])])
    if ((await lastSaidIn(one, since)) > since) return true;
  return false;
};

export async function subagentsOf(sessionFile: string): Promise<SubagentFile[]> {
  const found: SubagentFile[] = [];
  for (const file of await subagentFiles(sessionFile)) {
    const about = await readFile(file.replace(/jsonl$/, 'meta.json'), 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    const id = path.basename(file, '.jsonl').slice('agent-'.length);
    const begunBy = about?.isWholeTurn ? (await lineAt<{ promptId?: string }>(file, 0))?.promptId : about?.toolUseId;
    found.push({ id, file, begunBy, description: about?.description });
  }
  return found;
}

async function subagentFiles(sessionFile: string): Promise<string[]> {
  const folder = path.join(sessionFile.slice(0, -'.jsonl'.length), 'subagents');
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  return names.flatMap((name) => (/^agent-.+\.jsonl$/.test(path.basename(name)) ? path.join(folder, name) : []));
}
