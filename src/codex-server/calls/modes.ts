// The permission mode after a choice that names none: another agent's model, or leaving Plan.
import { carriedMode, modesWithin, RANK } from '../../protocol/ranks.ts';
import { RpcError } from '../frames.ts';
import { type Head, PLAN } from '../project/threads.ts';
import type { Door } from '../server.ts';

async function infoOf(door: Door, agent: string) {
  return (await door.call('listAgents')).agents.find(({ name }) => name === agent);
}

/** For a thread that the daemon does not have yet. Once it has, it does the same at a switch. */
export async function modeForDraft(door: Door, from: string, mode: string | undefined, to: string) {
  if (mode === undefined || from === to) return mode;
  const [earlier = {}, next = {}] = await Promise.all([infoOf(door, from), infoOf(door, to)]);
  const carried = carriedMode(earlier, mode, next);
  if (carried) return carried.mode;
  throw new RpcError(
    `${to} has no mode that is known to allow as little as "${mode}". Start it with \`afterturn codex --agent ${to} --mode MODE\`.`,
  );
}

export function enterPlan(door: Door, { id, agent, settings }: Head): string {
  if (settings.mode !== PLAN) door.modesBeforePlan.set(`${id} ${agent}`, settings.mode ?? null);
  return PLAN;
}

/** The mode that the thread had before, or else one that asks. The agent's default may allow anything. */
export async function leavePlan(door: Door, threadId: string, agent: string): Promise<string | null> {
  const before = door.modesBeforePlan.get(`${threadId} ${agent}`);
  door.modesBeforePlan.delete(`${threadId} ${agent}`);
  if (before !== undefined) return before;
  return modesWithin(RANK.asks, (await infoOf(door, agent)) ?? {}).find((mode) => mode !== PLAN) ?? null;
}
