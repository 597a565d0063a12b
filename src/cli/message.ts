// Gathers a message from the arguments, stdin and attached files, and sends it.
import { randomUUID } from 'node:crypto';
import { fstatSync } from 'node:fs';
import type { Client } from '../client/client.ts';
import { readUpload, type Upload, uploaded } from '../client/files.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { Input } from '../protocol/inputs.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { WhenBusy } from '../protocol/records.ts';
import { titleFrom } from '../protocol/title.ts';
import { isStdinPiped } from '../system/pipeline.ts';
import { retryingCall, withRetries } from './daemon.ts';
import { note } from './text/output.ts';

const STDIN_TIMEOUT_MS = 1000;

export interface Draft {
  id: string;
  text: string;
  files: Upload[];
  check?: Input<'sendMessage'>['check'];
}

export async function draft(words: string[], attach: string[] = [], mayBeEmpty = false): Promise<Draft> {
  if (attach.length > LIMITS.attachmentsPerMessage) {
    throw new AfterturnError('too_large', `A message can carry ${LIMITS.attachmentsPerMessage} files at most.`);
  }
  const files = await Promise.all(attach.map(readUpload));
  return { id: randomUUID(), text: await readText(words, mayBeEmpty || files.length > 0), files };
}

export const titleOf = ({ text, files }: Draft) => titleFrom({ text, attachments: files });

export async function deliver(
  client: Client,
  threadId: string,
  { id, text, files, check }: Draft,
  whenBusy?: WhenBusy,
) {
  const attachments = await upload(client, threadId, files);
  return withRetries(() => client.call('sendMessage', { threadId, id, text, attachments, whenBusy, check }));
}

export function upload(client: Client, threadId: string, files: Upload[]) {
  return uploaded(retryingCall(client), threadId, files);
}

/** Joins the arguments and any piped input. A last argument of `-` waits for stdin without a time limit. */
export async function readText(words: string[], mayBeEmpty = false): Promise<string> {
  const asksForStdin = words.at(-1) === '-';
  const typed = (asksForStdin ? words.slice(0, -1) : words).join(' ');
  const waits = asksForStdin || words.length === 0;
  const piped = process.stdin.isTTY && !asksForStdin ? '' : await readStdin(waits);
  const text = [typed, piped.trimEnd()].filter(Boolean).join('\n\n');
  if (text.length > LIMITS.messageChars) throw tooLong();
  if (text.trim() || mayBeEmpty) return text;
  throw new AfterturnError('invalid_input', 'The message is empty. Give it as an argument, or pipe it in.');
}

async function readStdin(waits: boolean): Promise<string> {
  const { stdin } = process;
  if (stdin.isTTY) note('Type the message, then press Ctrl-D on an empty line.');
  let silence: NodeJS.Timeout | undefined;
  let text = '';
  try {
    return await new Promise((resolve, reject) => {
      // Many programs that run this command leave stdin open and never write to it, so the wait is limited.
      if (!waits && !fstatSync(0).isFile()) {
        silence = setTimeout(() => {
          if (isStdinPiped()) return note('Waiting for the command that is piped in.');
          note('Nothing came on stdin within a second, so it is left out. End the prompt with - to wait for it.');
          resolve('');
        }, STDIN_TIMEOUT_MS);
      }
      stdin.setEncoding('utf8').on('error', reject);
      stdin.on('end', () => resolve(text));
      stdin.on('data', (chunk) => {
        clearTimeout(silence);
        text += chunk;
        if (text.length > LIMITS.messageChars) reject(tooLong());
      });
    });
  } finally {
    clearTimeout(silence);
    stdin.destroy();
  }
}

function tooLong(): AfterturnError {
  const max = LIMITS.messageChars.toLocaleString('en');
  return new AfterturnError(
    'too_large',
    `A message can have ${max} characters at most. Put it in a file and name that.`,
  );
}
