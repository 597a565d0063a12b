// The frames of GET /api/live.

import type { Change } from './changes.ts';
import type { Delivery, Notification } from './notifications.ts';
import type { ItemPage, Thread, ThreadSummary, TurnPage } from './records.ts';
import type { Machine } from './remote.ts';

/** A browser cannot set headers on a WebSocket, so it offers `[LIVE_PROTOCOL, TOKEN_PROTOCOL + token]`. */
export const LIVE_PROTOCOL = 'afterturn';
export const TOKEN_PROTOCOL = 'bearer.';
export const HEARTBEAT_MS = 15_000;
/** How often a client says again that it is watching. */
export const WATCH_RENEW_MS = 20_000;

/** With `?thread=ID`. The first frame is a snapshot, or the changes since `&cursor=N`. */
export type ThreadFrame =
  | { type: 'snapshot'; thread: Thread }
  | { type: 'changes'; cursor: number; changes: Change[]; summary?: ThreadSummary }
  | { type: 'turns'; before?: number; after?: number; page: TurnPage }
  | { type: 'items'; turnId?: string; taskId?: string; before?: number; page: ItemPage }
  /** A snapshot follows: the thread has changed in a way that changes cannot tell, as by a rewind. */
  | { type: 'reset' }
  | { type: 'deleted' }
  | { type: 'heartbeat' };

/** Told to whoever follows the list at that moment, and not caught up on. */
export type News =
  | { type: 'notification'; notification: Notification }
  | { type: 'undelivered'; delivery: Delivery }
  | { type: 'schedules'; threadId: string };

/** With no thread: the first page of the list, then each summary that changes. The page comes anew when a machine comes or goes. */
export type ListFrame =
  | News
  | { type: 'threads'; threads: ThreadSummary[]; next?: string; machines?: Machine[] }
  | { type: 'summary'; summary: ThreadSummary }
  | { type: 'deleted'; threadId: string }
  | { type: 'heartbeat' };
