// Reads the examples from which an agent learns how a repository words its commits and pull requests.
import fs from 'node:fs/promises';
import path from 'node:path';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';
import { isInside } from '../system/paths.ts';
import { git, textOf } from './git.ts';
import type { Repository } from './repository.ts';

const MAX_MESSAGE_CHARS = 600;
const MAX_TEMPLATE_CHARS = 8000;
/** GitHub looks for a template in these folders, in this order. */
const TEMPLATE_FOLDERS = ['.github', '', 'docs'];
const TEMPLATE_NAME = /^pull_request_template(\.(md|txt))?$/i;

/** Returns the newest messages first, without those of merges. */
export async function commitMessages({ root }: Repository, range: string, count: number): Promise<string> {
  // `rev-list` reads none of the `log.*` settings, one of which would run the repository's signing program.
  const args = ['rev-list', '--no-merges', `--max-count=${count}`, '--format=%B%x00', range, '--'];
  const messages = (await textOf(git(args, { cwd: root }))).split('\0').slice(0, -1);
  return messages
    .map((text) => firstChars(text.replace(/^\s*commit \w+\n/, '').trim(), MAX_MESSAGE_CHARS))
    .join('\n---\n');
}

/** Where a folder holds several templates and there is no default one, this returns the first by name. */
export async function pullRequestTemplate({ root }: Repository): Promise<string | undefined> {
  const entriesOf = async (folder: string) =>
    (await fs.readdir(folder).catch((): string[] => [])).sort().map((name) => path.join(folder, name));
  const listed = await Promise.all(TEMPLATE_FOLDERS.map((folder) => entriesOf(path.join(root, folder))));
  const named = listed.flat().filter((file) => TEMPLATE_NAME.test(path.basename(file)));
  const inFolders = (await Promise.all(named.map(entriesOf))).flat().filter((file) => file.endsWith('.md'));
  for (const file of [...named, ...inFolders]) {
    // A link must not send a file from outside the checkout to the model.
    const real = await fs.realpath(file).catch(() => undefined);
    const stats = real && isInside(root, real) ? await fs.stat(real) : undefined;
    if (real && stats?.isFile() && stats.size <= LIMITS.snapshotFileBytes)
      return firstChars(await fs.readFile(real, 'utf8'), MAX_TEMPLATE_CHARS);
  }
  return undefined;
}
