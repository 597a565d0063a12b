import type { ThreadSummary } from '../../protocol/records.ts';
import { projectKey } from '../inbox/filter.ts';
import { t } from '../language/text.ts';
import { needsUser } from '../thread/status.tsx';
import { projectOf } from '../ui/format.ts';

export type SidebarRow = { key: string } & (
  | { kind: 'heading'; label: string }
  | { kind: 'project'; cwd: string; machine?: string; collapsed: boolean }
  | { kind: 'thread'; thread: ThreadSummary; namesProject: boolean }
  | { kind: 'more'; project: string; count: number }
);

const SHOWN_PER_PROJECT = 6;

interface Folding {
  collapsed: readonly string[];
  /** Projects that show all their threads. */
  unfolded: ReadonlySet<string>;
  openId?: string;
}

/** Lists the threads that need the user, then the pinned ones, then each project. `threads` must be newest first. */
export function sidebarRows(threads: ThreadSummary[], { collapsed, unfolded, openId }: Folding): SidebarRow[] {
  const needing: ThreadSummary[] = [];
  const pinned: ThreadSummary[] = [];
  const projects = new Map<string, ThreadSummary[]>();
  for (const thread of threads) {
    if (needsUser(thread)) needing.push(thread);
    else if (thread.pinned) pinned.push(thread);
    else if (!projects.get(projectKey(thread))?.push(thread)) projects.set(projectKey(thread), [thread]);
  }

  const rows: SidebarRow[] = [];
  const add = (list: ThreadSummary[], namesProject: boolean) => {
    for (const thread of list) rows.push({ kind: 'thread', key: thread.id, thread, namesProject });
  };
  for (const [label, list] of [
    [t('Needs you'), needing],
    [t('Pinned'), pinned],
  ] as const) {
    if (list.length) rows.push({ kind: 'heading', key: label, label });
    add(list, true);
  }
  for (const [project, list] of projects) {
    const first = list[0] as ThreadSummary;
    const isCollapsed = collapsed.includes(project);
    const room = isCollapsed ? 0 : unfolded.has(project) ? list.length : SHOWN_PER_PROJECT;
    const isActive = ({ status, unread }: ThreadSummary) => !isCollapsed && (status !== 'idle' || unread);
    const shown = list.filter((thread, index) => index < room || isActive(thread) || thread.id === openId);
    rows.push({ kind: 'project', key: project, cwd: projectOf(first), machine: first.machine, collapsed: isCollapsed });
    add(shown, false);
    const count = list.length - shown.length;
    if (count && !isCollapsed) rows.push({ kind: 'more', key: `more ${project}`, project, count });
  }
  return rows;
}
