// The frames of GET /api/live.

import type { Change } from './changes.ts';
import type { Delivery, Notification } from './notifications.ts';
import type { ItemPage, Thread, ThreadSummary, TurnPage } from './records.ts';
import type { Machine } from './remote.ts';

/** A browser cannot set headers on a WebSocket, so it offers `[LIVE_PROTOCOL, TOKEN_PROTOCOL + token]`. */
export const LIVE_PROTOCOL = 'afterturn';
export const TOKEN_PROTOCOL = 'bearer.';
export const HEARTBEAT_MS = 15_000;
/** How often a client repeats that the user is looking at the thread. */
export const WATCH_RENEW_MS = 20_000;

/** The frames for a client that gives `?thread=ID`. The first is a snapshot, or the changes since `&cursor=N`. */
export type ThreadFrame =
  | { type: 'snapshot'; thread: Thread }
  | { type: 'changes'; cursor: number; changes: Change[]; summary?: ThreadSummary }
  | { type: 'turns'; before?: number; after?: number; page: TurnPage }
  | { type: 'items'; turnId?: string; taskId?: string; before?: number; page: ItemPage }
  /** The thread changed in a way that a list of changes cannot express, such as a rewind. A snapshot follows. */
  | { type: 'reset' }
  | { type: 'deleted' }
  | { type: 'heartbeat' };

/** These frames go only to clients that follow the thread list at that moment. A resync does not repeat them. */
export type ListEvent =
  | { type: 'notification'; notification: Notification }
  | { type: 'undelivered'; delivery: Delivery }
  | { type: 'schedules'; threadId: string }
  /** The config file of this machine, or of the one that is named, has changed. */
  | { type: 'config'; machine?: string };

/**
 * The frames for a client that names no thread: the first page of the list, then each summary that changes. The page is
 * sent again when a machine is added or removed.
 */
export type ListFrame =
  | ListEvent
  | { type: 'threads'; threads: ThreadSummary[]; next?: string; machines?: Machine[] }
  | { type: 'summary'; summary: ThreadSummary }
  | { type: 'deleted'; threadId: string }
  | { type: 'heartbeat' };
