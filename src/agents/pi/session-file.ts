// Pi's session files, as its docs/session-format.md describes them.
import { jsonLinesIn } from '../common/json-lines.ts';
import type { Message } from './frames.ts';

export interface Entry extends Pick<Message, 'content' | 'display' | 'usage'> {
  type: string;
  /** Entries form a tree from version 2 on. */
  id?: string;
  parentId?: string | null;
  timestamp: string;
  cwd?: string;
  name?: string;
  message?: Message;
}

export const entriesIn = (file: string) => jsonLinesIn<Entry>(file);
