import { isUtf8 } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Command, Option } from 'commander';
import { EDITORS, type Editor, editorLink, fullPath } from '../../client/editors.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { parsePosition } from '../../protocol/file-position.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { quoted } from '../../system/shell.ts';
import { CommandError } from '../exit.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { openLink } from '../open-link.ts';
import { fileName } from '../render/changes.ts';
import { spelledOut } from '../text/clean.ts';
import { type JsonOption, note, print, report, writeExactly } from '../text/output.ts';

export function define(program: Command): void {
  const group = addGroup(program, 'file', "list, find, read and edit the files of a thread's checkout");
  add(group, 'ls [thread] [path]', 'list a folder', list);
  add(group, 'find <thread> <query...>', 'find files by a part of their path', find);
  add(group, 'show <thread> <path>', 'print a file, or the lines PATH:FROM-TO', show);
  add(group, 'edit <thread> <path>', 'edit a file in $VISUAL or $EDITOR, and save it', edit);
  add(group, 'save <thread> <path>', "replace a file's text with stdin", save)
    .addOption(new Option('--if-version <version>', 'the version from `file show --json`').conflicts('new'))
    .option('--new', 'create the file');
  add(group, 'open <thread> <path>', 'open PATH or PATH:LINE in a desktop editor', open)
    .addOption(new Option('--editor <name>', 'the editor').choices(Object.keys(EDITORS)).default('vscode'))
    .option('--print', "only print the editor's link");
}

async function list(name: string | undefined, folder: string | undefined, options: JsonOption): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const listing = await client.call('listFiles', { threadId, path: folder });
  report(
    options,
    listing,
    listing.entries.map((entry) => fileName(entry.name) + (entry.kind === 'folder' ? '/' : '')),
  );
  if (listing.more) note('The folder has more entries. Use `afterturn file find`.');
}

async function find(name: string, words: string[], options: JsonOption): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const found = await client.call('searchFiles', { threadId, q: words.join(' ') });
  report(options, found, found.files.map(fileName));
  if (!found.files.length && !options.json) note('No file matches.');
}

/** A name such as `notes:2` is a file of that name if there is one, and otherwise line 2 of `notes`. */
async function namedFile(name: string, given: string) {
  const named = await namedThread(name);
  const { files } = await named.client.call('locateFiles', { threadId: named.threadId, names: [given], exact: true });
  return { ...named, position: files[0] ? { path: given } : parsePosition(given) };
}

async function show(name: string, given: string, options: JsonOption): Promise<void> {
  const { client, threadId, position } = await namedFile(name, given);
  const { line, endLine = line } = position;
  const args = { threadId, path: position.path };
  if (!options.json && !line && !process.stdout.isTTY)
    return void writeExactly(process.stdout, await client.call('getFileBytes', args));
  const file = await client.call('getFile', args);
  // The whole text goes with the version, so that saving it cannot drop the other lines.
  if (options.json) return report(options, file);
  const lines = file.text.split(/\r?\n/);
  if (!lines.at(-1)) lines.pop();
  if (file.readOnly) note(file.readOnly.message);
  if (line && line > lines.length) throw new AfterturnError('not_found', `${file.path} has no line ${line}.`);
  print((line ? lines.slice(line - 1, endLine) : lines).map(spelledOut));
}

async function edit(name: string, given: string, options: JsonOption): Promise<void> {
  const { client, threadId, position } = await namedFile(name, given);
  const { text, version, readOnly, path: file } = await client.call('getFile', { threadId, path: position.path });
  if (readOnly) throw new AfterturnError('unsupported', `${file} is read-only here. ${readOnly.message}`);
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-edit-'));
  // The name comes from another machine perhaps, and goes through a shell.
  const copy = path.join(folder, path.basename(file).replace(/[^\w.-]/g, '_'));
  fs.writeFileSync(copy, text);
  try {
    const { status } = spawnSync(`${editor} ${process.platform === 'win32' ? `"${copy}"` : quoted(copy)}`, {
      shell: true,
      stdio: 'inherit',
    });
    if (status !== 0) throw new CommandError('failed', `${editor} failed, so nothing was saved.`);
    const edited = textOf(fs.readFileSync(copy));
    if (edited === text) report(options, { path: file, version }, 'No changes.');
    else
      report(
        options,
        await client.call('saveFile', { threadId, path: file, text: edited, version }),
        `Saved ${fileName(file)}.`,
      );
  } catch (error) {
    if (!fs.existsSync(copy) || fs.readFileSync(copy, 'utf8') === text) fs.rmSync(folder, { recursive: true });
    else throw new CommandError('failed', `${messageOf(error)} Your version is in ${copy}.`);
    throw error;
  }
  fs.rmSync(folder, { recursive: true });
}

async function save(name: string, file: string, options: JsonOption & { ifVersion?: string; new?: boolean }) {
  if (!options.ifVersion && !options.new)
    throw new AfterturnError(
      'invalid_input',
      'Give --if-version with the version from `afterturn file show --json`, or --new.',
    );
  const { client, threadId } = await namedThread(name);
  if (process.stdin.isTTY) note('Type the text, then press Ctrl-D on an empty line.');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LIMITS.editedFileBytes)
      throw new AfterturnError('too_large', `The text is larger than ${LIMITS.editedFileBytes / 2 ** 20} MiB.`);
    chunks.push(chunk);
  }
  const text = textOf(Buffer.concat(chunks));
  const saved = await client.call('saveFile', { threadId, path: file, text, version: options.ifVersion ?? null });
  report(options, saved, `Saved ${fileName(saved.path)}. Its version is ${saved.version}.`);
}

function textOf(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new AfterturnError('invalid_input', 'The text is not UTF-8, so nothing was saved.');
}

async function open(name: string, given: string, options: JsonOption & { editor: Editor; print?: boolean }) {
  const { client, threadId, summary, position } = await namedFile(name, given);
  const { root, path: file } = await client.call('getFile', { threadId, path: position.path });
  const { machines } = await client.call('listMachines');
  const ssh = machines.find((machine) => machine.name === summary.machine)?.ssh;
  if (summary.machine && !ssh)
    throw new AfterturnError('unsupported', `${summary.machine} is not reached over SSH. Use \`afterturn file edit\`.`);
  const url = editorLink(options.editor, { ...position, root, path: file, ssh });
  if (!options.print && !options.json && !(await openLink(url)))
    note('There is no desktop here. Open this link on one:');
  report(options, { url, path: fullPath({ root, path: file }) }, url);
}
