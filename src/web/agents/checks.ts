import pLimit from 'p-limit';
import { useEffect } from 'react';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import { agentList, client, shownMachine, useMachine } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { whenWorthRetrying } from '../ui/hooks.ts';
import type { MenuEntry } from '../ui/Menu.tsx';
import type { Tone } from '../ui/marks.tsx';
import { Store, useStore } from '../ui/store.ts';
import { useRealAgents } from './agents.ts';

export type Check = Omit<AgentCheck, 'state'> & { state: AgentCheck['state'] | 'checking' | 'unknown' };

export const CHECK_STATES: Record<Check['state'], [string, Tone]> = {
  ready: [t('Ready'), 'good'],
  missing: [t('Not installed'), 'idle'],
  too_old: [t('Too old'), 'waiting'],
  signed_out: [t('Signed out'), 'waiting'],
  broken: [t('Does not start'), 'bad'],
  checking: [t('Checking…'), 'idle'],
  unknown: [t('Not checked'), 'idle'],
};

/** A check starts the agent's program and is slow. A browser has only six connections, and the user needs some. */
const MAX_CONCURRENT_CHECKS = 2;

export const checks = new Store<ReadonlyMap<string, Check>>(new Map());
shownMachine.subscribe(() => checks.set(new Map()));

function record(agent: string, check: Check): void {
  checks.set(new Map(checks.getState()).set(agent, check));
}

/**
 * Returns menu entries for the installed agents other than `own`. While checks finish, entries are only added at the
 * end, so that nothing moves under the pointer.
 */
export function useOtherAgents(own: string) {
  const agents = useRealAgents();
  const shownChecks = useStore(checks);
  // The checks are those of the active thread's machine, which says nothing about a thread beside it.
  const checked = useMachine() === useStore(shownMachine) ? shownChecks : new Map<string, Check>();
  const others = agents
    .filter(({ name }) => name !== own)
    .map(({ name, label }) => ({ name, label, state: checked.get(name)?.state ?? 'checking' }));
  const pending = others.findIndex(({ state }) => state === 'checking');
  const installed = (pending < 0 ? others : others.slice(0, pending)).filter(({ state }) => state !== 'missing');
  const closing =
    pending >= 0 ? [t('Looking for other agents…')] : installed.length ? [] : [t('No other agent is installed.')];
  return {
    entriesOf: (run: (agent: string) => void): MenuEntry[] => [
      ...installed.map(({ name, label, state }) => ({ label, description: problemOf(state), run: () => run(name) })),
      ...closing,
    ],
    problem: problemOf(checked.get(own)?.state),
    onOpen: () => checkAgents(agents.flatMap(({ name }) => (checks.getState().has(name) ? [] : name))),
  };
}

/** Checks the agents of the shown machine, and again whenever their list is replaced, as after a reconnect. */
export function useAgentChecks() {
  const agents = useRealAgents();
  const checked = useStore(checks);
  const names = agents.map(({ name }) => name).join('\n');
  const list = useStore(agentList);
  useEffect(() => {
    if (list && names) checkAgents(names.split('\n'));
  }, [list, names]);
  return {
    agents,
    checkOf: ({ name }: { name: string }): Check => checked.get(name) ?? { state: 'checking' },
    checkAgain: () => checkAgents(names.split('\n'), true),
  };
}

const problemOf = (state: Check['state'] = 'ready') => (state === 'ready' ? undefined : CHECK_STATES[state][0]);

/** Checks whether the agents are ready. An agent that is known to be ready is skipped unless `again` is set. */
export function checkAgents(agents: string[], again = false): void {
  const machine = shownMachine.getState();
  const waiting = agents.filter((agent) => again || checks.getState().get(agent)?.state !== 'ready');
  for (const agent of again ? waiting : []) record(agent, { state: 'checking' });
  void pLimit(MAX_CONCURRENT_CHECKS).map(waiting, async (agent) => {
    const isShown = () => machine === shownMachine.getState();
    if (!isShown()) return;
    const check = await client.call('checkAgent', { agent, machine }).catch((error: unknown): Check => {
      whenWorthRetrying(error, () => isShown() && checkAgents([agent]));
      return { state: 'unknown', fix: messageOf(error) };
    });
    if (isShown()) record(agent, check);
  });
}
