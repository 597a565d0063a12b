import { once } from 'node:events';
import { createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { History } from '../../client/history.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { maskTriggerUrls } from '../../protocol/secrets.ts';
import { retryingCall } from '../daemon.ts';
import { asJson } from '../export/json.ts';
import { add } from '../grammar.ts';
import { currentState, importedThread } from '../ids.ts';
import { type JsonOption, note, write } from '../text/output.ts';

export function define(program: Command): void {
  add(program, 'export [thread]', 'write a whole thread as Markdown or JSON', exportThread)
    .option('-o, --output <file>', 'write to this new file; JSON if it ends in .json')
    .option('--force', 'replace the file if it exists');
}

async function exportThread(name: string | undefined, options: JsonOption & { output?: string; force?: boolean }) {
  const { output } = options;
  if (output && !options.force && existsSync(output)) {
    throw new AfterturnError('invalid_input', `${output} exists. Name another file, or add --force to replace it.`);
  }
  const named = await importedThread(name);
  const format =
    options.json || output?.endsWith('.json') ? asJson : (await import('../export/markdown.ts')).asMarkdown;
  const pieces = masked(format(await currentState(named), new History(retryingCall(named.client), named.threadId)));
  if (output) return save(pieces, output);
  for await (const piece of pieces) if (!write(process.stdout, piece)) await once(process.stdout, 'drain');
}

async function* masked(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const piece of pieces) yield maskTriggerUrls(piece);
}

/** Writes to a temporary file first, so that a failed export leaves no partial file. */
async function save(pieces: AsyncIterable<string>, file: string): Promise<void> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(pieces, createWriteStream(partial, { flags: 'wx', mode: 0o600 }));
    renameSync(partial, file);
  } catch (error) {
    rmSync(partial, { force: true });
    if (error instanceof AfterturnError) throw error;
    throw new Error(`Cannot write ${file}: ${messageOf(error).replace(/, \w+ '.*/s, '')}.`);
  }
  note(`Wrote ${file}`);
}
