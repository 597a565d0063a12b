// Holds the page's connection to the daemon, and the state from it that all screens share.

import { type FollowedList, ListFollower } from '../../client/list-follower.ts';
import type { ListEvent } from '../../protocol/live.ts';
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
/** The machine of the open page, or undefined for this one. `agentList` and `homeFolder` describe that machine. */
export const shownMachine = new Store<string | undefined>(undefined);
const homeFolder = new Store<string | undefined>(undefined);
const caller = new Store<{ paired?: boolean }>({ paired: true });
const newsListeners = new Set<(news: ListEvent) => void>();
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

/** Returns the `machine` argument for a call that names no thread but concerns the open page's agents or folders. */
export function onShownMachine(): { machine?: string } {
  return { machine: shownMachine.getState() };
}

function describeCaller(): void {
  client.call('status').then(
    ({ paired }) => caller.set({ paired }),
    () => {},
  );
}

/** Tells which calls this device may make. Until the daemon answers, it assumes the limits of a paired device. */
export function useMayCall(): (name: CallName) => boolean {
  const known = useStore(caller);
  return (name) => mayCall(known, name);
}

function describeMachine(): void {
  const asked = onShownMachine();
  const isCurrent = () => asked.machine === shownMachine.getState();
  // A failure here means that the connection dropped. The calls are repeated when it is back.
  Promise.all([
    client.call('listAgents', asked).then((agents) => isCurrent() && agentList.set(agents)),
    client.call('status', asked).then(({ home }) => isCurrent() && homeFolder.set(home)),
  ]).catch(() => {});
}

/** Resolves when a thread no longer needs an answer. It reads the follower, as `threadList` is throttled and lags. */
export async function untilAnswered(threadId: string): Promise<void> {
  const isWaiting = ({ threads }: FollowedList) => threads?.find(({ id }) => id === threadId)?.status === 'waiting';
  await follower?.until((list) => !isWaiting(list));
}

export function onNews(listener: (news: ListEvent) => void): () => void {
  newsListeners.add(listener);
  return () => void newsListeners.delete(listener);
}

/** Calls `listener` each time a connection comes up, either to this daemon or from it to another machine. */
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

/** Returns a function that writes the home folder in a path as `~`. */
export function useShortPath(): (path: string) => string {
  const home = useStore(homeFolder);
  return (path) => {
    if (path === home) return '~';
    const inside = home ? relativeTo(home, path) : path;
    return inside === path ? path : `~/${inside}`;
  };
}
