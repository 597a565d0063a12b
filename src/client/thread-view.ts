// Applies live frames to a thread. The functions are pure, and objects that a frame does not change are reused.
import { appended, type Change, isOpen, type Put, upserted, without } from '../protocol/changes.ts';
import type { ThreadFrame } from '../protocol/live.ts';
import type { Item, ItemPage, Task, Thread, Turn } from '../protocol/records.ts';
import { type LoadedTurns, withTurnPage } from './turn-pages.ts';

export interface ThreadView extends Thread, Pick<LoadedTurns, 'gaps'> {
  /** Subagents' items by task id, for the transcripts that were asked for. */
  transcripts: Record<string, ItemPage>;
}

export function applyFrame(view: ThreadView | undefined, frame: ThreadFrame): ThreadView | undefined {
  if (frame.type === 'snapshot') return { ...frame.thread, transcripts: {} };
  if (!view) return view;
  switch (frame.type) {
    case 'changes': {
      const { turns, hasEarlierTurns, tasks, queue, requests, transcripts, gaps } = frame.changes.reduce(
        applyChange,
        view,
      );
      const { cursor } = frame;
      // The new summary replaces the old one. Merging would keep optional fields that have been removed.
      const summary = frame.summary && view.machine ? { ...frame.summary, machine: view.machine } : frame.summary;
      return { ...(summary ?? view), turns, hasEarlierTurns, tasks, queue, requests, transcripts, gaps, cursor };
    }
    case 'turns': {
      // Ignore a page that was requested before a snapshot replaced the view.
      if (frame.after === undefined && !view.turns.some(({ seq }) => seq === frame.before)) return view;
      const tasks = frame.page.tasks.reduce((all, task) => upserted(all, task), view.tasks);
      return { ...view, ...withTurnPage(view, frame), tasks };
    }
    case 'items':
      if (frame.taskId && frame.before === undefined) {
        return { ...view, transcripts: { ...view.transcripts, [frame.taskId]: frame.page } };
      }
      return editPage(view, frame, (page) =>
        frame.before === page.items[0]?.seq
          ? { items: [...frame.page.items, ...page.items], hasEarlierItems: frame.page.hasEarlierItems }
          : page,
      );
    case 'reset':
    case 'deleted':
    case 'heartbeat':
      return view;
  }
}

function applyChange(view: ThreadView, change: Change): ThreadView {
  if (change.type === 'put') return applyPut(view, change);
  if (change.type === 'append' && change.kind === 'task') {
    return { ...view, tasks: view.tasks.map((task) => (task.id === change.id ? appended(task, change.text) : task)) };
  }
  const isTarget = (item: Item) => item.id === change.id;
  const turnId = change.taskId ? undefined : view.turns.findLast((turn) => turn.items.findLast(isTarget))?.id;
  return editItems(view, { turnId, taskId: change.taskId }, ({ items }) => {
    if (change.type === 'remove') return without(items, change.id);
    const index = items.findLastIndex(isTarget);
    const item = items[index];
    return item ? items.with(index, appended(item, change.text)) : items;
  });
}

function applyPut(view: ThreadView, put: Put): ThreadView {
  switch (put.kind) {
    case 'turn': {
      const known = view.turns.findLast((turn) => turn.id === put.record.id);
      if (!known && view.hasEarlierTurns && isBefore(put.record, view.turns, view)) return view;
      const turn: Turn = { ...put.record, items: known?.items ?? [], hasEarlierItems: known?.hasEarlierItems ?? false };
      return { ...view, turns: upserted(view.turns, turn) };
    }
    case 'item':
      return editItems(view, put.record, ({ items, hasEarlierItems }) =>
        hasEarlierItems && isBefore(put.record, items, view) ? items : withItem(items, put.record),
      );
    case 'task':
      return {
        ...view,
        tasks: isListed(view, put.record) ? upserted(view.tasks, put.record) : without(view.tasks, put.record.id),
      };
    case 'request':
      return {
        ...view,
        requests: isOpen(put) ? upserted(view.requests, put.record) : without(view.requests, put.record.id),
      };
    case 'message': {
      const queue = isOpen(put)
        ? upserted(view.queue, put.record, (message) => message.position)
        : without(view.queue, put.record.id);
      return { ...view, queue };
    }
  }
}

/** Inserts or replaces an item. Items are sorted by `seq` and most changes are recent, so it searches from the end. */
function withItem(items: Item[], item: Item): Item[] {
  const at = items.findLastIndex(({ seq }) => seq <= item.seq);
  return items[at]?.id === item.id ? items.with(at, item) : items.toSpliced(at + 1, 0, item);
}

/** Whether a record is older than the loaded page. Adding it would leave a gap, so it waits for its own page. */
function isBefore(record: { seq: number }, loaded: { seq: number }[], { cursor }: ThreadView): boolean {
  // A removal can empty the page. Then compare with the cursor, which is lower than the `seq` of any new record.
  return record.seq < (loaded[0]?.seq ?? cursor + 1);
}

function isListed(view: ThreadView, task: Task): boolean {
  return task.status === 'running' || view.turns.findLast((turn) => turn.id === task.turnId) !== undefined;
}

interface Owner {
  turnId?: string;
  taskId?: string;
}

function editItems(view: ThreadView, owner: Owner, edit: (page: ItemPage) => Item[]): ThreadView {
  return editPage(view, owner, (page) => ({ items: edit(page), hasEarlierItems: page.hasEarlierItems }));
}

function editPage(view: ThreadView, { turnId, taskId }: Owner, edit: (page: ItemPage) => ItemPage): ThreadView {
  if (taskId) {
    const transcript = Object.hasOwn(view.transcripts, taskId) ? view.transcripts[taskId] : undefined;
    return transcript ? { ...view, transcripts: { ...view.transcripts, [taskId]: edit(transcript) } } : view;
  }
  const index = view.turns.findLastIndex((turn) => turn.id === turnId);
  const turn = view.turns[index];
  return turn ? { ...view, turns: view.turns.with(index, { ...turn, ...edit(turn) }) } : view;
}
