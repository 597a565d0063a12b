// Reads Pi's session files, as its docs/session-format.md describes them.
import type { AgentTerminal, SessionEntry } from '../adapter.ts';
import { jsonLinesIn, lastTimeIn, linesSince } from '../common/json-lines.ts';
import { type Compaction, checkpointOf, type Message } from './frames.ts';

export interface StoredMessage extends Message {
  provider?: string;
  model?: string;
  /** Pi's bundled subagent extension keeps its subagents' transcripts in `results`. */
  details?: Message['details'] & { results?: Child[] };
}

export interface Child {
  agent: string;
  task: string;
  messages: StoredMessage[];
  status?: string;
  exitCode?: number | null;
  errorMessage?: string;
}

export interface Entry extends Compaction, Pick<StoredMessage, 'content' | 'display' | 'usage' | 'provider' | 'model'> {
  type: string;
  /** Entries form a tree from version 2 on. */
  id?: string;
  parentId?: string | null;
  timestamp: string;
  cwd?: string;
  name?: string;
  message?: StoredMessage;
}

export const entriesIn = (file: string) => jsonLinesIn<Entry>(file);

/** Returns the folder in which the session was started, which its first entry names. */
export async function folderOf(file: string): Promise<string | undefined> {
  for await (const { entry } of entriesIn(file)) return entry?.cwd;
  return undefined;
}

export const hasNewEntries: AgentTerminal['hasNewEntries'] = async ({ id: file, since }) =>
  (await lastTimeIn<Entry>(file, ({ type }) => type === 'message' || type === 'branch_summary', since)) > since;

const ROLES: Record<string, SessionEntry['role']> = { user: 'prompt', custom_message: 'prompt', assistant: 'reply' };

export const entriesSince: NonNullable<AgentTerminal['entriesSince']> = ({ id: file, since }) =>
  linesSince<Entry, SessionEntry>(file, since, ({ type, id, parentId, message }, at) =>
    id
      ? { id, parentId, at, role: ROLES[message?.role ?? type], checkpoint: message && checkpointOf(message) }
      : undefined,
  );
