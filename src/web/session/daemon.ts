// The page's one connection to its daemon, and what every screen knows from it.
import { Client } from '../../client/client.ts';
import { type FollowedList, ListFollower } from '../../client/list-follower.ts';
import type { Output } from '../../protocol/outputs.ts';
import { relativeTo } from '../ui/format.ts';
import { paced } from '../ui/paced.ts';
import { Store, useStore } from '../ui/store.ts';
import { token } from './token.ts';

export const client = new Client({
  url: location.origin,
  get token() {
    return token.getState() ?? '';
  },
});

export const threadList = new Store<FollowedList>({ connectivity: 'connecting' });
export const agentList = new Store<Output<'listAgents'> | undefined>(undefined);
const homeFolder = new Store<string | undefined>(undefined);
let follower: ListFollower | undefined;

export const threadPages = { loadMore: async () => follower?.loadMore() };

export function connect(): () => void {
  const list = new ListFollower(client);
  follower = list;
  const shown = paced(list, ({ connectivity }) => connectivity !== threadList.getState().connectivity);
  shown.subscribe(() => threadList.set(shown.getState()));
  const unsubscribe = onConnected(() => {
    // A failure here means that the connection dropped again, and the next one asks anew.
    Promise.all([
      client.call('listAgents').then((agents) => agentList.set(agents)),
      client.call('status').then(({ home }) => homeFolder.set(home)),
    ]).catch(() => {});
  });
  return () => {
    unsubscribe();
    list.close();
  };
}

/** Calls back each time that the connection comes up. */
export function onConnected(listener: () => void): () => void {
  let wasLive = false;
  return threadList.subscribe(() => {
    const isLive = threadList.getState().connectivity === 'live';
    const cameUp = isLive && !wasLive;
    wasLive = isLive;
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
