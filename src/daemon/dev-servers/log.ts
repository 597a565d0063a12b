// Reads what a dev server has printed: from its terminal while that runs, and afterwards from the file that it saved.
import { readFile } from 'node:fs/promises';
import { get, type IncomingMessage } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { RUN_TERMINAL, type TerminalLog } from '../../protocol/terminal.ts';
import type { Parts } from './parts.ts';

const ANSWER_TIMEOUT_MS = 3000;

/** The folder of a thread's attachments is deleted with the thread. */
export const logFileOf = ({ paths }: Parts, threadId: string) =>
  path.join(paths.attachments, threadId, 'dev-server.json');

export async function savedLog(parts: Parts, threadId: string): Promise<TerminalLog> {
  return readFile(logFileOf(parts, threadId), 'utf8')
    .then(JSON.parse)
    .catch(() => ({ output: '' }));
}

/** Undefined if no terminal is open, or if it does not answer. */
export async function liveLog({ terminals }: Parts, threadId: string): Promise<TerminalLog | undefined> {
  const socketPath = terminals.socketOf(threadId, RUN_TERMINAL);
  if (!socketPath) return undefined;
  const options = { socketPath, agent: false, signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) };
  return new Promise<IncomingMessage>((resolve, reject) => get(options, resolve).on('error', reject))
    .then(text)
    .then(JSON.parse)
    .catch(() => undefined);
}
