import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import { GROUPS, type Group, isUnfinished, placementOf } from '../../protocol/inbox.ts';
import type { ThreadStatus, ThreadSummary } from '../../protocol/records.ts';
import { isInside } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { currentFolder, everyThread } from '../ids.ts';
import { inboxLines } from '../render/inbox.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';

interface ListOptions extends JsonOption {
  limit?: number;
  all?: boolean;
  archived?: boolean;
  here?: boolean;
  machine?: string;
  status?: ThreadStatus;
  group?: Group;
}

export async function define(program: Command): Promise<void> {
  // `main.ts` runs this command without the parser when it can, so this file must not import the parser.
  const { wholeNumber } = await import('../options.ts');
  add(program, 'ls', 'list threads, grouped by what to do next', ls)
    .alias('list')
    .option(
      '-n, --limit <count>',
      'how many to list, besides pinned and unfinished threads (default: 30)',
      wholeNumber(1, 1000),
    )
    .option('-a, --all', 'list all threads')
    .option('--archived', 'list the archived ones')
    .option('--here', 'only those in or below this folder')
    .addOption(program.createOption('--machine <name>', 'only the threads on the named machine').conflicts('here'))
    .addOption(
      program
        .createOption('--status <status>', 'only those with this status')
        .choices(['waiting', 'running', 'background', 'idle']),
    )
    .addOption(program.createOption('--group <group>', 'only those in this group').choices(GROUPS));
}

export async function ls(options: ListOptions): Promise<void> {
  const { threads, hasMore } = await gather(options);
  const isFiltered = options.archived || options.here || options.status || options.group || options.machine;
  if (options.json) {
    const placed = threads.map((thread) => {
      const { group, reason } = placementOf(thread);
      return { ...thread, group, reason };
    });
    return report(options, { threads: placed, hasMore });
  }
  if (!threads.length)
    return note(isFiltered ? 'No thread matches.' : 'No threads yet. Try `afterturn run "…"` or `afterturn demo`.');
  print(await inboxLines(threads));
  if (hasMore) note(paint.dim('There are more; add --all.'));
}

async function gather({ all, archived, here, machine, status, group, limit = 30 }: ListOptions) {
  const client = await daemon();
  if (machine && !(await client.call('listMachines')).machines.some(({ name }) => name === machine))
    throw new AfterturnError('not_found', `There is no machine "${machine}". See \`afterturn machine ls\`.`);
  const found = new Map<string, ThreadSummary>();
  const folder = here && currentFolder();
  let hasMore = false;
  if (all || here || machine || status || group) {
    for await (const thread of everyThread(client, { archived, limit: 1000 })) {
      if ((status && thread.status !== status) || (machine && thread.machine !== machine)) continue;
      if (group && placementOf(thread).group !== group) continue;
      if (folder && (thread.machine || !isIn(folder, thread))) continue;
      if (all || found.size < limit || thread.status !== 'idle' || thread.pinned || isUnfinished(thread))
        found.set(thread.id, thread);
      else hasMore = true;
    }
  } else {
    const page = await client.call('listThreads', { archived, limit });
    for (const thread of page.threads) found.set(thread.id, thread);
    hasMore = page.next !== undefined;
  }
  return { threads: [...found.values()].sort((a, b) => Number(b.pinned) - Number(a.pinned)), hasMore };
}

function isIn(folder: string, { cwd, worktree }: ThreadSummary): boolean {
  return [cwd, worktree?.project ?? cwd].some((inner) => isInside(folder, inner));
}
