// Lays threads out as the web app's inbox does, in a few short lines each.
import { GROUPS, type Group, gistOf, placementOf, type Reason } from '../../protocol/inbox.ts';
import { standingOf } from '../../protocol/pull-request-state.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { oneLine, spelledOut } from '../text/clean.ts';
import { ago, dollars, dotted, excerpt, shortId, shownPath } from '../text/format.ts';
import { isNarrow, isTerminal, paint, unpainted } from '../text/output.ts';

const DEFAULT_COLUMNS = 80;
const MIN_TITLE_COLUMNS = 24;
const MAX_PORTS = 2;
const MAX_FOLDER_CHARS = 20;
const INDENT = ' '.repeat(10);

const GROUP_NAMES: Record<Group, string> = {
  needs_you: 'Needs you',
  review: 'Ready to review',
  working: 'Working',
  waiting: 'Waiting on something',
  done: 'Done',
};
const PAINTS = {
  needs_you: paint.yellow,
  review: paint.green,
  working: paint.cyan,
  waiting: paint.magenta,
  done: paint.dim,
};
/** Any other reason is shown as its own words. */
const WORDS: Partial<Record<Reason, string>> = {
  request: 'waiting',
  paused: 'at a limit',
  trigger: 'watching',
  pull_request_checks: 'checks running',
  pull_request_review: 'review required',
  done: 'idle',
};

export async function inboxLines(threads: ThreadSummary[]): Promise<string[]> {
  const columns = (isTerminal(process.stdout) && process.stdout.columns) || DEFAULT_COLUMNS;
  const entries = threads.map((thread) => ({ thread, ...placementOf(thread), ...partsOf(thread) }));
  // Loading Unicode's width tables would slow every `ls`, and most lists are Latin.
  const isLatin = entries.every(({ title, place, gist, facts }) => isNarrow(unpainted(title + place + gist + facts)));
  const widthOf = isLatin ? (text: string) => unpainted(text).length : (await import('../text/width.ts')).widthOf;

  /** A reply keeps its end, where the result is. */
  function cut(text: string, room: number, keepsEnd = false): string {
    if (widthOf(text) <= room) return text;
    const kept = keepsEnd ? [...text].slice(-room) : [...text].slice(0, room);
    while (kept.length && widthOf(kept.join('')) >= room) kept.splice(keepsEnd ? 0 : -1, 1);
    return keepsEnd ? `…${kept.join('')}` : `${kept.join('')}…`;
  }

  function linesOf({ thread, title, place, state, gist, facts }: (typeof entries)[number]): string[] {
    const room = columns - INDENT.length;
    const isPlaceBeside = room - widthOf(place) - 2 >= Math.min(MIN_TITLE_COLUMNS, widthOf(title));
    const titleRoom = isPlaceBeside ? room - widthOf(place) - 2 : room;
    // A pipe gets the whole title, so that it can be searched.
    const shown = isTerminal(process.stdout) ? cut(title, titleRoom) : title;
    const isBeside = isPlaceBeside && widthOf(shown) <= titleRoom;
    const beside = isBeside ? ' '.repeat(room - widthOf(shown) - widthOf(place)) + paint.dim(place) : '';
    const said = gist && `: ${cut(gist, room - widthOf(state) - 2, gist === thread.lastReply)}`;
    const rest: string[] = [];
    for (const fact of isBeside ? facts : [...facts, paint.dim(place)]) {
      const joined = dotted(rest.at(-1), fact);
      if (rest.length && widthOf(joined) <= room) rest.splice(-1, 1, joined);
      else rest.push(fact);
    }
    return [`${shortId(thread.id)}  ${shown}${beside}`, ...[state + said, ...rest].map((line) => INDENT + line)];
  }

  return GROUPS.flatMap((group) => {
    const own = entries.filter((entry) => entry.group === group);
    return own.length ? ['', paint.bold(GROUP_NAMES[group]), ...own.flatMap(linesOf)] : [];
  }).slice(1);
}

function partsOf(thread: ThreadSummary) {
  const { machine, cwd, worktree, costUsd } = thread;
  const folder = [...(machine ? oneLine(worktree?.project ?? cwd) : shownPath(worktree?.project ?? cwd))];
  const end = folder.length > MAX_FOLDER_CHARS ? ['…', ...folder.slice(1 - MAX_FOLDER_CHARS)] : folder;
  const where = `${machine ? `${machine}:` : ''}${end.join('')}`;
  return {
    title: `${thread.pinned ? '* ' : ''}${excerpt(thread.title, 200)}`,
    place: dotted(where, excerpt(thread.agent, 20), costUsd && dollars(costUsd), ago(thread.updatedAt)),
    state: stateOf(thread),
    gist: oneLine(spelledOut(gistOf(thread) ?? '')),
    facts: factsOf(thread),
  };
}

function stateOf(thread: ThreadSummary): string {
  if (thread.unreachable) return paint.red('unreachable');
  const { group, reason } = placementOf(thread);
  if (reason === 'held') return paint.yellow(`${thread.heldMessages} paused`);
  return PAINTS[group](WORDS[reason] ?? reason.replaceAll('_', ' '));
}

function factsOf(thread: ThreadSummary): string[] {
  const { changes, worktree, check, pullRequest, ports = [], devServer } = thread;
  const served = ports.slice(0, MAX_PORTS).map(({ port }) => `:${port}`);
  return [
    changes && `${paint.green(`+${changes.added}`)} ${paint.red(`-${changes.removed}`)}`,
    worktree && `[${excerpt(worktree.branch, 48)}${branchNote(thread)}]`,
    check && checkNote(check),
    pullRequest && `#${pullRequest.number} ${standingOf(pullRequest)}`,
    served.length
      ? paint.green(served.join(' '))
      : devServer && devServer.status !== 'stopped' && `server ${devServer.status}`,
  ].filter((fact) => typeof fact === 'string');
}

function checkNote({ state, round }: NonNullable<ThreadSummary['check']>): string {
  if (state === 'working') return `check: round ${round}`;
  return state === 'checking' ? 'check running' : `check ${state.replace('_', ' ')}`;
}

function branchNote({ merge, branchStatus }: ThreadSummary): string {
  if (merge && !merge.endedAt) return merge.goal === 'merge' ? ', merging' : ', updating';
  const { state, behind } = branchStatus ?? {};
  if (state === 'merged' || state === 'conflict') return `, ${state}`;
  return `${state === 'ahead' ? ', ahead' : ''}${behind ? ', behind' : ''}`;
}
