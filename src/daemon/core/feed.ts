import { preview } from '../../protocol/clip.ts';
import type { ListEvent, ListFrame, ThreadFrame } from '../../protocol/live.ts';
import { summaryOf } from '../../thread/status.ts';
import type { Entry } from './ledger.ts';

/** Gets each frame with its JSON, which is encoded once for all followers. */
export type Follower<Frame> = (frame: Frame, json: string) => void;

/** Sends applied changes to the clients that follow a thread or the thread list. */
export class Feed {
  readonly #threads = new Map<string, Set<Follower<ThreadFrame>>>();
  readonly #list = new Set<Follower<ListFrame>>();

  followThread(id: string, follower: Follower<ThreadFrame>): () => void {
    const followers = this.#threads.get(id) ?? new Set();
    this.#threads.set(id, followers.add(follower));
    return () => {
      if (followers.delete(follower) && !followers.size) this.#threads.delete(id);
    };
  }

  followList(follower: Follower<ListFrame>): () => void {
    this.#list.add(follower);
    return () => this.#list.delete(follower);
  }

  announce(news: ListEvent): void {
    tell(this.#list, news);
  }

  publish({ before, state, changes, deleted, cut, imported }: Entry): void {
    const { id, rev } = state.head;
    const followers = this.#threads.get(id);
    if (deleted) {
      tell(followers, { type: 'deleted' });
      tell(this.#list, { type: 'deleted', threadId: id });
      return;
    }
    let summary = before?.head === state.head ? undefined : summaryOf(state);
    if (summary && before && JSON.stringify(summary) === JSON.stringify(summaryOf(before))) summary = undefined;
    if (cut !== undefined || imported) tell(followers, { type: 'reset' });
    else if (followers && (summary || changes.length)) {
      const shown = changes.map((change) => (change.type === 'put' ? preview(change) : change));
      tell(followers, { type: 'changes', cursor: rev, changes: shown, summary });
    }
    if (summary) tell(this.#list, { type: 'summary', summary });
  }
}

export function tell<Frame>(followers: Set<Follower<Frame>> | undefined, frame: Frame): void {
  if (!followers?.size) return;
  const json = JSON.stringify(frame);
  for (const follower of followers) follower(frame, json);
}
