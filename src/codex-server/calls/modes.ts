// Chooses the permission mode when the user switches to another agent's model or leaves Plan, which both name no mode.
import { carriedMode, modesWithin, RANK } from '../../protocol/ranks.ts';
import type { Connection } from '../connection.ts';
import { RpcError } from '../frames.ts';
import { type Head, PLAN } from '../translate/threads.ts';

async function infoOf(connection: Connection, agent: string) {
  return (await connection.call('listAgents')).agents.find(({ name }) => name === agent);
}

/** Carries the mode over to another agent for a draft. The daemon does the same for the threads that it already has. */
export async function modeForDraft(connection: Connection, from: string, mode: string | undefined, to: string) {
  if (mode === undefined || from === to) return mode;
  const [earlier = {}, next = {}] = await Promise.all([infoOf(connection, from), infoOf(connection, to)]);
  const carried = carriedMode(earlier, mode, next);
  if (carried) return carried.mode;
  throw new RpcError(
    `${to} has no mode that is known to allow as little as "${mode}". Start it with \`afterturn codex --agent ${to} --mode MODE\`.`,
  );
}

export function enterPlan(connection: Connection, { id, agent, settings }: Head): string {
  if (settings.mode !== PLAN) connection.modesBeforePlan.set(`${id} ${agent}`, settings.mode ?? null);
  return PLAN;
}

/** Returns the mode from before Plan, or else one that asks, since the agent's default may allow anything. */
export async function leavePlan(connection: Connection, threadId: string, agent: string): Promise<string | null> {
  const before = connection.modesBeforePlan.get(`${threadId} ${agent}`);
  connection.modesBeforePlan.delete(`${threadId} ${agent}`);
  if (before !== undefined) return before;
  return modesWithin(RANK.asks, (await infoOf(connection, agent)) ?? {}).find((mode) => mode !== PLAN) ?? null;
}
