// The page's one connection to its daemon, and what every screen knows from it.

import { type FollowedList, ListFollower } from '../../client/list-follower.ts';
import type { News } from '../../protocol/live.ts';
import type { Output } from '../../protocol/outputs.ts';
import { type CallName, mayCall } from '../../protocol/routes.ts';
import { relativeTo } from '../ui/format.ts';
import { reconnects } from '../ui/hooks.ts';
import { Store, useStore } from '../ui/store.ts';
import { throttled } from '../ui/throttle.ts';
import { PageClient } from './page-client.ts';
import { token } from './token.ts';

export const client = new PageClient({
  url: location.origin,
  get token() {
    return token.getState() ?? '';
  },
});

export const threadList = new Store<FollowedList>({ connectivity: 'connecting' });
export const agentList = new Store<Output<'listAgents'> | undefined>(undefined);
/** The machine that the open page is about; none means this one. `agentList` and the home folder are that machine's. */
export const shownMachine = new Store<string | undefined>(undefined);
const homeFolder = new Store<string | undefined>(undefined);
const caller = new Store<{ paired?: boolean }>({ paired: true });
const newsListeners = new Set<(news: News) => void>();
let follower: ListFollower | undefined;

export const threadPages = { loadMore: async () => follower?.loadMore() };

export const watchRemoteThread = (threadId?: string) => follower?.setWatching(threadId);

export function connect(): () => void {
  const list = new ListFollower(client, (news) => {
    for (const listener of newsListeners) listener(news);
  });
  follower = list;
  const shown = throttled(list, ({ connectivity }) => connectivity !== threadList.getState().connectivity);
  shown.subscribe(() => threadList.set(shown.getState()));
  const ends = [
    onConnected(recover),
    onConnected(describeCaller),
    onConnected(describeMachine),
    shownMachine.subscribe(describeMachine),
  ];
  return () => {
    for (const end of ends) end();
    list.close();
  };
}

function recover(): void {
  client.reconnected();
  reconnects.set(reconnects.getState() + 1);
}

/** For a call that names no thread, and is about the open page's agents or folders. */
export function onShownMachine(): { machine?: string } {
  return { machine: shownMachine.getState() };
}

function describeCaller(): void {
  client.call('status').then(
    ({ paired }) => caller.set({ paired }),
    () => {},
  );
}

/** For offering only what this device may do. Until the daemon has said, that is what any device may. */
export function useMayCall(): (name: CallName) => boolean {
  const known = useStore(caller);
  return (name) => mayCall(known, name);
}

function describeMachine(): void {
  const asked = onShownMachine();
  const isCurrent = () => asked.machine === shownMachine.getState();
  // A failure here means that a connection dropped, and the next one asks anew.
  Promise.all([
    client.call('listAgents', asked).then((agents) => isCurrent() && agentList.set(agents)),
    client.call('status', asked).then(({ home }) => isCurrent() && homeFolder.set(home)),
  ]).catch(() => {});
}

/** Reads the list as it comes, since `threadList` can be behind the news. */
export async function untilAnswered(threadId: string): Promise<void> {
  const isWaiting = ({ threads }: FollowedList) => threads?.find(({ id }) => id === threadId)?.status === 'waiting';
  await follower?.until((list) => !isWaiting(list));
}

export function onNews(listener: (news: News) => void): () => void {
  newsListeners.add(listener);
  return () => void newsListeners.delete(listener);
}

/** Calls back each time that the connection comes up, to this daemon or from it to another machine. */
export function onConnected(listener: () => void): () => void {
  let linksBefore = 0;
  return threadList.subscribe(() => {
    const { connectivity, machines = [] } = threadList.getState();
    const links = connectivity === 'live' ? 1 + machines.filter(({ state }) => state === 'connected').length : 0;
    const cameUp = links > linksBefore;
    linksBefore = links;
    if (cameUp) listener();
  });
}

export function useConnectivity() {
  return useStore(threadList, ({ connectivity }) => connectivity);
}

/** Writes paths with `~` for the home folder. */
export function useShortPath(): (path: string) => string {
  const home = useStore(homeFolder);
  return (path) => {
    if (path === home) return '~';
    const inside = home ? relativeTo(home, path) : path;
    return inside === path ? path : `~/${inside}`;
  };
}
