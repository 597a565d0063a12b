import type { Item, Request, Task, ThreadSummary, TurnRecord } from '../../protocol/records.ts';

/** The events of a followed thread, each emitted once and in order. With `--json`, they are the lines of output. */
export type FeedEvent =
  | { type: 'thread'; thread: ThreadSummary }
  | { type: 'turn.started' | 'turn.cause' | 'turn.ended'; turn: TurnRecord }
  /** A text or reasoning item has received more text. */
  | { type: 'delta'; itemId: string; kind: 'text' | 'reasoning'; text: string }
  /** An item that has ended, or a plan that has changed. */
  | { type: 'item'; item: Item }
  /** The agent discarded text that was already emitted. */
  | { type: 'item.dropped'; itemId: string }
  | { type: 'task.started' | 'task.ended'; task: Task }
  /** A task has more output. This is emitted only when that single task is being followed. */
  | { type: 'output'; taskId: string; text: string }
  | { type: 'request.opened' | 'request.closed'; request: Request };

export type Emit = (event: FeedEvent) => void;
