import { createContext, use } from 'react';
import type { FollowedThread, ThreadFollower } from '../../client/thread-follower.ts';
import type { ThreadView } from '../../client/thread-view.ts';
import type { Thread } from '../../protocol/records.ts';
import { type Source, type Store, useStore } from '../ui/store.ts';
import type { Place } from './recent.ts';

export type Reviewed = { turn: string } | { view: 'uncommitted' | 'branch' };

export type Pane =
  | { kind: 'review'; of?: Reviewed }
  | { kind: 'files'; path?: string; line?: number; endLine?: number }
  | { kind: 'activity' }
  | { kind: 'preview'; url?: string }
  | { kind: 'task'; taskId: string };

export interface OpenThread {
  threadId: string;
  follower: ThreadFollower;
  /** The follower's state, throttled to a rate that is cheap to render. */
  shown: Source<FollowedThread>;
  pane: Store<Pane | undefined>;
  place: Place;
}

export const ThreadContext = createContext<OpenThread | undefined>(undefined);

export function useOpenThread(): OpenThread {
  return use(ThreadContext) as OpenThread;
}

/** Selects one part of the loaded thread, so that a component renders again only when that part changes. */
export function useThread<Part>(select: (thread: ThreadView) => Part): Part {
  return useStore(useOpenThread().shown, ({ thread }) => select(thread as ThreadView));
}

export function isBusy({ turns, queue }: Thread): boolean {
  return turns.at(-1)?.status === 'running' || queue.some(({ state }) => state === 'sent');
}
