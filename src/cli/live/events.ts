import type { Item, Request, Task, ThreadSummary, TurnRecord } from '../../protocol/records.ts';

/** What happens in a thread, each thing once and in order. With `--json` these are the lines of output. */
export type FeedEvent =
  | { type: 'thread'; thread: ThreadSummary }
  | { type: 'turn.started' | 'turn.cause' | 'turn.ended'; turn: TurnRecord }
  /** More of a text or reasoning item. */
  | { type: 'delta'; itemId: string; kind: 'text' | 'reasoning'; text: string }
  /** An item that has ended, or a plan that has changed. */
  | { type: 'item'; item: Item }
  /** The agent took back text that was already passed on. */
  | { type: 'item.dropped'; itemId: string }
  | { type: 'task.started' | 'task.ended'; task: Task }
  /** More of the output of a task that is followed by itself. */
  | { type: 'output'; taskId: string; text: string }
  | { type: 'request.opened' | 'request.closed'; request: Request };

export type Emit = (event: FeedEvent) => void;
