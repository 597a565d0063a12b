// Gives a conversation to another agent, with no more permission than it had.
import { AfterturnError } from '../../protocol/errors.ts';
import { carriedMode, isWithin, RANK, rankOf } from '../../protocol/ranks.ts';
import type { Settings, TurnRecord } from '../../protocol/records.ts';
import { recapBefore } from '../../store/recap-store.ts';
import type { Branch } from '../../thread/rewind.ts';
import type { Head } from '../../thread/state.ts';
import { handOverOf } from '../core/hand-over.ts';
import { type Agent, changedSettings, type SettingsChange } from './agents.ts';
import type { Parts } from './parts.ts';
import { agentIn } from './project-defaults.ts';

/** What a new session of this agent needs in order to know the turns before `seq`, or all turns if there is no `seq`. */
export function branchBefore({ store }: Parts, threadId: string, seq: number | undefined, agent: Agent): Branch {
  const [last] = store.records.turns(threadId, 1, seq).entries;
  return {
    ...branchAfter(last, handOverOf(store.records, threadId, seq), agent),
    ...recapBefore(store.db, threadId, seq),
  };
}

export function branchAfter(last: TurnRecord | undefined, handOver: string | undefined, { info }: Agent): Branch {
  return {
    lastTurn: last && { id: last.id, status: last.status },
    fork: info.capabilities.fork && last?.agent === info.name ? last.checkpoint : undefined,
    handOver,
  };
}

/** The settings with which `to` continues this thread. The mode allows more only if the user chose it. */
export function settingsFor(parts: Parts, head: Head, { info }: Agent, change: SettingsChange): Settings {
  const to = agentIn(parts, head.cwd, info.name);
  const own = [head, head.switchedFrom].find((had) => had?.agent === to.info.name);
  if (own) return changedSettings(to, own.settings, change);
  if (change.mode !== undefined) return changedSettings(to, to.defaults, change);
  const from = parts.agents.find(head.agent);
  const mode = modeOf(parts, head);
  const carried =
    from && mode && isSameProgram(from, to) ? { mode } : carriedMode({ ranks: from?.adapter.ranks }, mode, to.info);
  if (carried) return changedSettings(to, { ...to.defaults, mode: carried.mode }, change);
  const modes = modesOf(parts, to, head.cwd).map(({ id }) => id);
  const present = mode ? `"${labelOf(parts, from, head.cwd, mode)}"` : 'this thread';
  throw new AfterturnError(
    'mode_required',
    `${to.info.label} has no mode that is known to allow as little as ${present}. Choose its mode yourself (\`--mode\` on the command line)${modes.length ? `: ${modes.join(', ')}` : ''}.`,
  );
}

export function switchTo(parts: Parts, threadId: string, agent: Agent, change: SettingsChange): Promise<void> {
  return parts.gate.admit(threadId, 'switchAgent', () => {
    const { head } = parts.engine.state(threadId);
    if (head.agent !== agent.info.name) switchNow(parts, head, agent, change);
  });
}

function switchNow(parts: Parts, head: Head, agent: Agent, change: SettingsChange): void {
  const { engine, agents } = parts;
  const settings = settingsFor(parts, head, agent, change);
  const from = head.switchedFrom ?? head;
  const { mode } = settings;
  const isNewMode = mode && mode !== modeOf(parts, { ...head, ...from });
  const inMode = isNewMode ? ` Its mode is "${labelOf(parts, agent, head.cwd, mode)}".` : '';
  const notice = `Switched from ${agents.find(from.agent)?.info.label ?? from.agent} to ${agent.info.label}.${inMode}`;
  const { fork, handOver } = branchBefore(parts, head.id, undefined, agent);
  engine.act(head.id, { type: 'switchAgent', to: { agent: agent.info.name, settings, notice, fork, handOver } });
}

/** The settings after importing a session that last ran in `mode`. The thread keeps its own mode unless that allows more. */
export function settingsAfterImport(parts: Parts, head: Head, mode: string): Settings {
  const { ranks, modes } = parts.agents.get(head.agent).adapter;
  if (modes && !modes.some(({ id }) => id === mode)) return head.settings;
  const ceiling = rankOf(ranks, mode) ?? RANK.plans;
  return isWithin(ceiling, { ranks }, modeOf(parts, head)) ? head.settings : { ...head.settings, mode };
}

function modeOf({ catalogs }: Parts, { agent, settings, resolved, cwd }: Head): string | undefined {
  return settings.mode ?? resolved.mode ?? catalogs.defaults(agent, cwd)?.mode;
}

/** True for two accounts of one agent, for example. A mode then means the same in both, even if it has no rank. */
function isSameProgram({ launch: a }: Agent, { launch: b }: Agent): boolean {
  return JSON.stringify([a.adapter, a.command, a.args]) === JSON.stringify([b.adapter, b.command, b.args]);
}

function modesOf({ catalogs }: Parts, agent: Agent, cwd: string) {
  const listed = agent.adapter.modes ?? catalogs.known(agent, cwd).modes;
  return listed.length ? listed : Object.keys(agent.info.ranks ?? {}).map((id) => ({ id, label: id }));
}

function labelOf(parts: Parts, agent: Agent | undefined, cwd: string, mode: string): string {
  return (agent && modesOf(parts, agent, cwd).find(({ id }) => id === mode)?.label) ?? mode;
}
