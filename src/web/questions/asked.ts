import { Store } from '../ui/store.ts';

export interface Asked {
  text: string;
  /** Set once the question has been sent. */
  run?: AbortController;
  answer?: string;
  problem?: string;
}

/** Each thread's latest side question. It is kept while the user looks at other threads. */
export const sideQuestions = new Store<Record<string, Asked | undefined>>({});

/** Replaces the thread's side question, and cancels the earlier one if it is still open. */
export function setAsked(threadId: string, asked?: Asked): void {
  const all = sideQuestions.getState();
  if (all[threadId]?.run !== asked?.run) all[threadId]?.run?.abort();
  sideQuestions.set({ ...all, [threadId]: asked });
}
