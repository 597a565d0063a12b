// Holds the page's connection to the daemon, and the state from it that all screens share.

import { createContext, useContext } from 'react';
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

interface Description {
  agents?: Output<'listAgents'>;
  home?: string;
}

export const client = new PageClient({
  url: location.origin,
  get token() {
    return token.getState() ?? '';
  },
});

export const threadList = new Store<FollowedList>({ connectivity: 'connecting' });
export const agentList = new Store<Output<'listAgents'> | undefined>(undefined);
/** The machine of the open page, or undefined for this one. `agentList` describes that machine. */
export const shownMachine = new Store<string | undefined>(undefined);
/** The machine of the thread that a component is part of. Two threads side by side can be on different machines. */
export const ThreadMachine = createContext<{ name?: string } | undefined>(undefined);
/** What is known of each machine that was shown, by name. This machine's name is empty. */
const described = new Store<Record<string, Description | undefined>>({});
/** What this machine's daemon says of itself and of this device. */
const status = new Store<Pick<Output<'status'>, 'paired' | 'configProblems'>>({ paired: true });
const newsListeners = new Set<(news: ListEvent) => void>();
let follower: ListFollower | undefined;

export const threadPages = { loadMore: async () => follower?.loadMore() };

export const watchRemoteThreads = (threadIds: string[]) => follower?.setWatching(threadIds);

export function connect(): () => void {
  const list = new ListFollower(client, (news) => {
    for (const listener of newsListeners) listener(news);
  });
  follower = list;
  const shown = throttled(list, ({ connectivity }) => connectivity !== threadList.getState().connectivity);
  shown.subscribe(() => threadList.set(shown.getState()));
  addEventListener('offline', reconnect);
  const ends = [
    () => removeEventListener('offline', reconnect),
    onConnected(recover),
    onConnected(loadStatus),
    onConnected(describeShown),
    shownMachine.subscribe(describeShown),
    onNews((news) => {
      if (news.type !== 'config') return;
      describeMachine(news.machine);
      loadStatus();
    }),
  ];
  return () => {
    for (const end of ends) end();
    list.close();
  };
}

/** A socket can look open for half a minute after the network has gone. One on loopback is back at once. */
function reconnect(): void {
  for (const link of client.links) link.reconnectIfSilent(Number.POSITIVE_INFINITY);
}

function recover(): void {
  client.reconnected();
  reconnects.set(reconnects.getState() + 1);
}

/** Returns the `machine` argument for a call that names no thread but concerns the open page's agents or folders. */
export function onShownMachine(): { machine?: string } {
  return { machine: shownMachine.getState() };
}

function loadStatus(): void {
  client.call('status').then(
    (answer) => status.set(answer),
    () => {},
  );
}

/** Tells which calls this device may make. Until the daemon answers, it assumes the limits of a paired device. */
export function useMayCall(): (name: CallName) => boolean {
  const known = useStore(status);
  return (name) => mayCall(known, name);
}

export const useHasConfigProblem = () => useStore(status, ({ configProblems }) => !!configProblems?.length);

function describeShown(): void {
  const known = described.getState()[shownMachine.getState() ?? '']?.agents;
  if (known) agentList.set(known);
  describeMachine(shownMachine.getState());
}

export function describeMachine(machine: string | undefined): void {
  function learn(part: Description): void {
    const all = described.getState();
    described.set({ ...all, [machine ?? '']: { ...all[machine ?? ''], ...part } });
    if (part.agents && machine === shownMachine.getState()) agentList.set(part.agents);
  }
  // A failure here means that the connection dropped. The calls are repeated when it is back.
  Promise.all([
    client.call('listAgents', { machine }).then((agents) => learn({ agents })),
    client.call('status', { machine }).then(({ home }) => learn({ home })),
  ]).catch(() => {});
}

/** Returns the machine of the component's thread, or else that of the page. */
export function useMachine(): string | undefined {
  const shown = useStore(shownMachine);
  const own = useContext(ThreadMachine);
  return own ? own.name : shown;
}

export function useAgentList(): Output<'listAgents'> | undefined {
  const machine = useMachine();
  return useStore(described, (all) => all[machine ?? '']?.agents);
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
  const machine = useMachine();
  const home = useStore(described, (all) => all[machine ?? '']?.home);
  return (path) => {
    if (path === home) return '~';
    const inside = home ? relativeTo(home, path) : path;
    return inside === path ? path : `~/${inside}`;
  };
}
