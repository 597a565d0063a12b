import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import { client, shownMachine } from '../session/daemon.ts';
import type { Tone } from '../ui/marks.tsx';
import { Store } from '../ui/store.ts';

export type Check = Omit<AgentCheck, 'state'> & { state: AgentCheck['state'] | 'checking' | 'unknown' };

export const CHECK_STATES: Record<Check['state'], [string, Tone]> = {
  ready: ['Ready', 'good'],
  missing: ['Not installed', 'idle'],
  too_old: ['Too old', 'waiting'],
  signed_out: ['Signed out', 'waiting'],
  broken: ['Does not start', 'bad'],
  checking: ['Checking…', 'idle'],
  unknown: ['Not checked', 'idle'],
};

/** A check runs the agent's program, and a browser has only six connections to share with the user's own calls. */
const AT_ONCE = 2;

export const checks = new Store<ReadonlyMap<string, Check>>(new Map());
shownMachine.subscribe(() => checks.set(new Map()));

function record(agent: string, check: Check): void {
  checks.set(new Map(checks.getState()).set(agent, check));
}

/** One that was ready is checked only `again`. */
export function checkAgents(agents: string[], again = false): void {
  const machine = shownMachine.getState();
  const waiting = agents.filter((agent) => again || checks.getState().get(agent)?.state !== 'ready');
  for (const agent of again ? waiting : []) record(agent, { state: 'checking' });
  const work = async () => {
    for (let agent = waiting.shift(); agent; agent = waiting.shift()) {
      const failed = (error: unknown): Check => ({ state: 'unknown', fix: messageOf(error) });
      const check = await client.call('checkAgent', { agent, machine }).catch(failed);
      if (machine !== shownMachine.getState()) return;
      record(agent, check);
    }
  };
  for (let count = 0; count < AT_ONCE; count++) void work();
}
