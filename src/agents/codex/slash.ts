// Codex implements slash commands in its clients. These are the commands for which its server has a call.
import type { Catalog } from '../../protocol/agents.ts';
import type { AppServer } from './app-server.ts';
import type { Goal } from './wire.ts';

export const COMMANDS: Catalog['commands'] = [
  { name: 'compact', description: 'Summarise the conversation to free context' },
  {
    name: 'review',
    description: 'Review the uncommitted changes, or what you describe',
    argumentHint: '[instructions]',
  },
  {
    name: 'goal',
    description: 'Set a goal that Codex works on turn after turn, or show it',
    argumentHint: '[objective | pause | resume | clear]',
  },
];

export interface TurnCall {
  method: string;
  params: object;
}

/** Returns the call for a command that runs as a separate turn. */
export function turnCallOf({ name, rest: argument }: { name: string; rest: string }): TurnCall | undefined {
  if (name === 'compact' && !argument) return { method: 'thread/compact/start', params: {} };
  if (name !== 'review') return undefined;
  const target = argument ? { type: 'custom', instructions: argument } : { type: 'uncommittedChanges' };
  return { method: 'review/start', params: { target } };
}

/** Carries out `/goal`, and resolves with the resulting goal. */
export async function changeGoal(server: AppServer, threadId: string, argument: string): Promise<Goal | null> {
  const own = { threadId, origin: 'user' };
  if (!argument) return (await server.call('thread/goal/get', { threadId })).goal;
  if (argument === 'clear') return server.call('thread/goal/clear', own).then(() => null);
  const status = argument === 'pause' ? 'paused' : 'active';
  const objective = argument === 'pause' || argument === 'resume' ? undefined : argument;
  return (await server.call('thread/goal/set', { ...own, status, objective })).goal;
}
