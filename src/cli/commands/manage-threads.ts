import { type Command, Option } from 'commander';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import { placementOf } from '../../protocol/inbox.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import type { WorktreeContents } from '../../protocol/removal.ts';
import { CommandError } from '../exit.ts';
import { add } from '../grammar.ts';
import { type Named, namedThread } from '../ids.ts';
import { endingText } from '../in-the-way.ts';
import { confirm } from '../terminal/confirm.ts';
import { counted, excerpt, shortId, shownPath } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';
import {
  choiceOf,
  keptLines,
  type TeardownOptions,
  withTeardown,
  withTeardownOptions,
  workLines,
} from '../worktree-removal.ts';

type Preview = Output<'previewDelete'>;
type ForceOption = { force?: boolean };
type RemoveOptions = JsonOption & Pick<Input<'deleteThread'>, 'worktree'> & ForceOption & TeardownOptions;
type UndoOptions = JsonOption & { undo?: boolean };

export function define(program: Command): void {
  add(program, 'rename <thread> <title...>', 'give a thread another title', rename);
  add(program, 'pin <thread...>', 'keep threads at the top of the list', pin).option('--undo', 'unpin them');
  add(program, 'done <thread...>', 'mark threads as dealt with, until something new happens', done).option(
    '--undo',
    'show them again',
  );
  withTeardownOptions(
    add(program, 'archive <thread...>', 'stop and hide threads, and remove their merged, clean worktrees', archive),
  )
    .option('--keep-worktree', 'leave their worktrees')
    .option('-f, --force', 'do not ask, even if something would end')
    .option('--undo', 'unarchive them');
  withTeardownOptions(add(program, 'rm <thread...>', 'delete threads permanently', remove))
    .option('-f, --force', 'do not ask, even if something would end')
    .addOption(
      new Option(
        '--worktree <action>',
        'default: delete a worktree unless it holds work that exists only there',
      ).choices(['keep', 'discard']),
    );
}

async function rename(name: string, words: string[], options: JsonOption): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const thread = await client.call('updateThread', { threadId, title: words.join(' ') });
  report(options, thread, `Renamed ${labelOf(thread)}`);
}

async function pin(names: string[], options: UndoOptions): Promise<void> {
  return update(await resolveAll(names), { pinned: !options.undo }, options.undo ? 'Unpinned' : 'Pinned', options);
}

async function done(names: string[], options: UndoOptions): Promise<void> {
  const all = await resolveAll(names);
  const open = all.find(
    ({ summary }) => !options.undo && !placementOf(summary).isDismissible && placementOf(summary).group !== 'done',
  );
  if (open) {
    const problem = `${labelOf(open.summary)} is still at work, or waits for an answer.`;
    throw new AfterturnError('session_busy', `${problem} See \`afterturn show ${shortId(open.threadId)}\`.`);
  }
  return update(all, { dismissed: !options.undo }, options.undo ? 'Marked as not done:' : 'Marked as done:', options);
}

async function archive(
  names: string[],
  options: UndoOptions & RemoveOptions & { keepWorktree?: boolean },
): Promise<void> {
  const all = await resolveAll(names);
  if (!options.undo && !options.force) {
    const previews = await Promise.all(all.map(({ client, threadId }) => client.call('previewArchive', { threadId })));
    if (previews.some(({ endings }) => endings.length)) await confirmRemoval('Archive', all, previews, options);
  }
  if (options.undo) return update(all, { archived: false }, 'Unarchived', options);
  const threads: Output<'updateThread'>[] = [];
  const lines: string[] = [];
  const { keepWorktree } = options;
  for (const { client, threadId, summary } of all) {
    const patch = { threadId, archived: true, keepWorktree };
    let thread = await client.call('updateThread', { ...patch, ...choiceOf(options) });
    const kept = thread.keptWorktree;
    if (kept?.needsApproval) {
      const remove = (choice: object) =>
        client.call('removeWorktree', { root: kept.root, machine: summary.machine, ...choice });
      const { keptWorktree } = await withTeardown(options, remove).catch((error: unknown) => {
        if (!hasCode(error, 'command_unapproved')) throw error;
        note(error.message);
        return { keptWorktree: kept };
      });
      thread = { ...(await client.call('updateThread', { threadId })), keptWorktree };
    }
    threads.push(thread);
    lines.push(`Archived ${labelOf(thread)}`);
    if (thread.keptWorktree) lines.push(...keptLines(thread.keptWorktree));
    else if (thread.worktree?.removed) lines.push('Its worktree is removed. Restoring the thread brings it back.');
  }
  report(options, { threads }, ...lines);
}

async function remove(names: string[], options: RemoveOptions): Promise<void> {
  const all = await resolveAll(names);
  const previews: Preview[] = [];
  for (const { client, threadId } of all) previews.push(await client.call('previewDelete', { threadId }));
  const wasShown = !options.force && (await confirmRemoval('Delete', all, previews, options));
  const kept = [];
  const saved = [];
  const lines = [];
  for (const [at, { client, threadId, summary }] of all.entries()) {
    const { worktree } = previews[at] ?? {};
    const version = wasShown ? worktree?.version : undefined;
    // Work that the user was not shown is never discarded. That can happen when two of these threads share a worktree.
    const wish = wasShown && !version && options.worktree === 'discard' ? undefined : options.worktree;
    const versionsId = wasShown ? previews[at]?.versionsId : undefined;
    const { keptWorktree, savedVersions } = await withTeardown(options, (choice) =>
      client.call('deleteThread', { threadId, worktree: wish, version, versionsId, ...choice }),
    );
    lines.push(`Deleted ${labelOf(summary)}`);
    if (savedVersions) {
      saved.push(savedVersions);
      lines.push(`Saved the versions of files that existed only in its undo history to ${shownPath(savedVersions)}.`);
    }
    if (!keptWorktree) continue;
    kept.push(keptWorktree);
    lines.push(...keptLines(keptWorktree));
  }
  const deleted = all.map(({ threadId }) => threadId);
  report(
    options,
    { deleted, keptWorktrees: kept.length ? kept : undefined, savedVersions: saved.length ? saved : undefined },
    ...lines,
  );
}

/** Returns true if the user confirmed. Without a terminal to ask on, it throws if anything would be ended. */
async function confirmRemoval(verb: 'Archive' | 'Delete', all: Named[], previews: Preview[], options: RemoveOptions) {
  const threads = all.map(({ summary }, at) => ({ label: labelOf(summary), endings: [], ...previews[at] }));
  const about = threads.flatMap(({ label, endings, worktree }) => [
    label,
    ...(endings.length ? ['  This would end:', ...endings.map((ending) => `    ${endingText(ending)}`)] : []),
    ...(worktree ? worktreeLines(worktree, options.worktree).map((line) => `  ${line}`) : []),
  ]);
  const question = `${verb} ${counted(threads.length, 'thread')}${verb === 'Delete' ? ' permanently' : ''}?`;
  const answer = await confirm(options, about, question, verb);
  if (answer === false) throw new CommandError('stopped', `Nothing was ${verb.toLowerCase()}d.`);
  // File versions do not block the command, because the daemon saves them if the user was not asked.
  const busy = threads.find(({ endings }) => endings.some(({ kind }) => kind !== 'version'));
  if (answer || !busy) return answer;
  const ended = busy.endings.map(endingText).join('; ');
  const problem = `${busy.label} is in use. This would end: ${ended}.`;
  throw new AfterturnError('session_busy', `${problem} Add --force to ${verb.toLowerCase()} it anyway.`);
}

function worktreeLines(worktree: WorktreeContents, wish: RemoveOptions['worktree']): string[] {
  const { root, reason, work } = worktree;
  const name = `Its worktree ${shownPath(root)}`;
  if (wish === 'keep') return [`${name} stays.`];
  const deleted = worktree.keepsBranch
    ? 'will be deleted too, but not its branch'
    : 'and its branch will be deleted too';
  if (!reason) return [`${name} ${deleted}.`];
  if (!work.length) return [`${name} stays. ${excerpt(reason, 300)}`];
  const fate = wish === 'discard' ? `${deleted}, with` : 'stays, unless you add --worktree discard. It has';
  return [`${name} ${fate} this work that exists only there:`, ...workLines(worktree)];
}

async function update(
  all: Named[],
  patch: { pinned?: boolean; archived?: boolean; dismissed?: boolean },
  verb: string,
  options: JsonOption,
) {
  const threads: ThreadSummary[] = [];
  for (const { client, threadId } of all) {
    threads.push(await client.call('updateThread', { threadId, ...patch }));
  }
  report(options, { threads }, ...threads.map((thread) => `${verb} ${labelOf(thread)}`));
}

/** One wrong name stops the command before it has changed anything. */
async function resolveAll(names: string[]): Promise<Named[]> {
  const all = new Map<string, Named>();
  for (const name of names) {
    const named = await namedThread(name);
    all.set(named.threadId, named);
  }
  return [...all.values()];
}

function labelOf({ id, title }: ThreadSummary): string {
  return `${shortId(id)} "${excerpt(title)}"`;
}
