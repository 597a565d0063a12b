import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { oneLine } from '../text/clean.ts';

/** Reads one line of standard input for each prompt, without echoing it on the terminal. */
export async function readSecrets(prompts: string[]): Promise<string[]> {
  if (!prompts.length) return [];
  const { stdin, stderr } = process;
  const terminal = Boolean(stdin.isTTY);
  const reader = createInterface({ input: stdin, output: new PassThrough().resume(), terminal, historySize: 0 });
  const lines = reader[Symbol.asyncIterator]();
  const secrets: string[] = [];
  for (const prompt of prompts) {
    if (terminal) stderr.write(`${oneLine(prompt)} (hidden) `);
    secrets.push((await lines.next()).value ?? '');
    if (terminal) stderr.write('\n');
  }
  reader.close();
  return secrets;
}
