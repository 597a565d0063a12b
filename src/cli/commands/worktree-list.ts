import path from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { sizeText, WORKTREE_STATES } from '../../client/worktrees.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { KeptWorktree, ListedWorktree } from '../../protocol/worktrees.ts';
import { daemon } from '../daemon.ts';
import { fromEveryMachine } from '../every-machine.ts';
import { CommandError } from '../exit.ts';
import { add, addGroup } from '../grammar.ts';
import { confirm } from '../terminal/confirm.ts';
import { oneLine } from '../text/clean.ts';
import { counted, excerpt, shortId, shownPlace } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { keptLines, type TeardownOptions, withTeardown, withTeardownOptions, workLines } from '../worktree-removal.ts';

type Listed = ListedWorktree & { machine?: string };
type RemoveOptions = JsonOption & TeardownOptions & { merged?: boolean; discard?: boolean; force?: boolean };

export function define(program: Command): void {
  const group = addGroup(program, 'worktrees', 'list the worktrees on disk, and clean them up');
  add(group, 'ls', 'list them, with their size and state', list, { isDefault: true });
  withTeardownOptions(
    add(group, 'rm [worktree...]', 'remove worktrees, by folder or thread, and archive their threads', remove),
  )
    .option('--merged', 'remove all that are merged and clean')
    .option('--discard', 'also delete work that exists only there')
    .option('-f, --force', 'do not ask');
}

function listAll(client: Client, sizes: boolean): Promise<Listed[]> {
  return fromEveryMachine(client, 'worktrees', async (machine) => {
    const { worktrees } = await client.call('listWorktrees', { machine, sizes });
    return worktrees.map((worktree) => ({ ...worktree, machine }));
  });
}

const placeOf = ({ root, machine }: Listed) => shownPlace({ cwd: root, machine });
const threadsOf = ({ threads }: Listed) =>
  threads
    .map(({ id, title, archived }) => `${shortId(id)} ${excerpt(title, 30)}${archived ? ' (archived)' : ''}`)
    .join(', ');

async function list(options: JsonOption): Promise<void> {
  const worktrees = await listAll(await daemon(), true);
  const rows = worktrees.map((each) => [
    WORKTREE_STATES[each.state],
    sizeText(each.bytes),
    oneLine(each.branch),
    threadsOf(each) || 'none',
    placeOf(each),
  ]);
  const lines = rows.length
    ? await table(rows, ['STATE', 'SIZE', 'BRANCH', 'THREADS', 'FOLDER'])
    : 'There are no worktrees.';
  report(options, { worktrees }, lines);
}

function named(all: Listed[], name: string): Listed {
  const isNamed = ({ root, threads }: Listed) =>
    root === name || root === path.resolve(name) || threads.some(({ id }) => name && id.startsWith(name));
  const [found, another] = all.filter(isNamed);
  if (found && !another) return found;
  const problem = found ? `"${name}" fits several worktrees.` : `No worktree has the folder or the thread "${name}".`;
  throw new AfterturnError(found ? 'invalid_input' : 'not_found', `${problem} \`afterturn worktrees\` lists them.`);
}

async function remove(names: string[], options: RemoveOptions): Promise<void> {
  if (!names.length && !options.merged) throw new AfterturnError('invalid_input', 'Name a worktree, or add --merged.');
  const client = await daemon();
  const all = await listAll(client, false);
  const merged = all.filter(({ state }) => options.merged && state === 'merged');
  const chosen = [...new Set([...names.map((name) => named(all, name)), ...merged])];
  if (chosen.length && !options.force) await confirmRemoval(chosen, options);
  const [removed, kept, lines]: [string[], KeptWorktree[], string[]] = [[], [], []];
  for (const each of chosen) {
    const { root, machine } = each;
    const version = options.discard ? each.version : undefined;
    const { keptWorktree } = await withTeardown(options, (choice) =>
      client.call('removeWorktree', { root, machine, version, ...choice }),
    );
    if (keptWorktree) kept.push(keptWorktree);
    else removed.push(root);
    lines.push(
      ...(keptWorktree
        ? keptLines(keptWorktree)
        : [`Removed ${placeOf(each)}. Its branch ${oneLine(each.branch)} stays.`]),
    );
  }
  report(options, { removed, keptWorktrees: kept }, ...(lines.length ? lines : ['No worktree is merged and clean.']));
  if (kept.length) process.exitCode = 1;
}

async function confirmRemoval(chosen: Listed[], options: RemoveOptions): Promise<void> {
  const about = chosen.flatMap((each) => [
    `${placeOf(each)}${each.threads.length ? `, of ${threadsOf(each)}` : ''}`,
    ...(options.discard ? workLines(each) : []),
  ]);
  const discards = options.discard && chosen.some(({ work }) => work.length);
  const question = `Remove ${counted(chosen.length, 'worktree')}${discards ? ', with that work' : ''}?`;
  const answer = await confirm(options, about, question, 'Remove');
  if (answer === false) throw new CommandError('stopped', 'Nothing was removed.');
  if (!answer && discards)
    throw new AfterturnError('invalid_input', [...about, 'Add --force to delete that work.'].join('\n'));
}
