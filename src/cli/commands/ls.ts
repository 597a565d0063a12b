import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { ThreadStatus, ThreadSummary } from '../../protocol/records.ts';
import { isInside } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { currentFolder, everyThread } from '../ids.ts';
import { STATUS_PAINT } from '../render/paints.ts';
import { oneLine } from '../text/clean.ts';
import { ago, excerpt, shortId, shownPath } from '../text/format.ts';
import { type JsonOption, paint } from '../text/output.ts';
import { reportList } from '../text/table.ts';

interface ListOptions extends JsonOption {
  limit?: number;
  all?: boolean;
  archived?: boolean;
  here?: boolean;
  machine?: string;
  status?: ThreadStatus;
}

const MAX_PORTS = 2;
const FOLDER_CHARS = 28;

export async function define(program: Command): Promise<void> {
  // `main.ts` runs this command without the parser when it can, so this file must not import the parser.
  const { wholeNumber } = await import('../options.ts');
  add(program, 'ls', 'list threads', ls)
    .alias('list')
    .option(
      '-n, --limit <count>',
      'how many to list, besides pinned and busy threads (default: 30)',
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
    );
}

export async function ls(options: ListOptions): Promise<void> {
  const { threads, hasMore } = await gather(options);
  const isFiltered = options.archived || options.here || options.status || options.machine;
  await reportList(
    options,
    { threads, hasMore },
    {
      header: ['ID', 'STATUS', 'ACTIVE', 'AGENT', 'FOLDER', 'TITLE'],
      rows: threads.map(rowOf),
      empty: isFiltered ? 'No thread matches.' : 'No threads yet. Try `afterturn run "…"` or `afterturn demo`.',
      remarks: hasMore ? [paint.dim('There are more; add --all.')] : [],
    },
  );
}

async function gather({ all, archived, here, machine, status, limit = 30 }: ListOptions) {
  const client = await daemon();
  if (machine && !(await client.call('listMachines')).machines.some(({ name }) => name === machine))
    throw new AfterturnError('not_found', `There is no machine "${machine}". See \`afterturn machine ls\`.`);
  const found = new Map<string, ThreadSummary>();
  const folder = here && currentFolder();
  let hasMore = false;
  if (all || here || machine || status) {
    for await (const thread of everyThread(client, { archived, limit: 1000 })) {
      if ((status && thread.status !== status) || (machine && thread.machine !== machine)) continue;
      if (folder && (thread.machine || !isIn(folder, thread))) continue;
      hasMore = !all && found.size >= limit && thread.status === 'idle' && !thread.pinned;
      if (hasMore) break;
      found.set(thread.id, thread);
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

function rowOf(thread: ThreadSummary): string[] {
  const folder = [...(thread.machine ? oneLine(thread.cwd) : shownPath(thread.worktree?.project ?? thread.cwd))];
  const cut = folder.length > FOLDER_CHARS ? `…${folder.slice(1 - FOLDER_CHARS).join('')}` : folder.join('');
  return [
    shortId(thread.id),
    statusCell(thread),
    ago(thread.updatedAt),
    excerpt(thread.agent),
    thread.machine ? `${paint.cyan(thread.machine)}:${cut}` : cut,
    `${thread.pinned ? paint.yellow('* ') : ''}${excerpt(thread.title, 200)}${thread.worktree ? paint.dim(` [${excerpt(thread.worktree.branch)}${branchNote(thread)}]`) : ''}`,
  ];
}

function statusCell({ status, lastTurnStatus, heldMessages, unreachable, ports, unattended }: ThreadSummary): string {
  if (unreachable) return paint.red('unreachable');
  const wentWrong = status === 'idle' && (lastTurnStatus === 'failed' || lastTurnStatus === 'interrupted');
  const parts = [STATUS_PAINT[status](status)];
  if (unattended?.pause) parts.push(paint.yellow('at a limit'));
  if (wentWrong) parts.push(paint.red(lastTurnStatus));
  if (ports)
    parts.push(
      paint.green(
        ports
          .slice(0, MAX_PORTS)
          .map(({ port }) => `:${port}`)
          .join(' '),
      ),
    );
  if (heldMessages) parts.push(paint.yellow(`${heldMessages} paused`));
  return parts.join(', ');
}

function branchNote({ merge, branchStatus }: ThreadSummary): string {
  if (merge && !merge.endedAt) return merge.goal === 'merge' ? ', merging' : ', updating';
  const { state, behind } = branchStatus ?? {};
  if (state === 'merged' || state === 'conflict') return `, ${state}`;
  return `${state === 'ahead' ? ', ahead' : ''}${behind ? ', behind' : ''}`;
}
