// One agent cannot obey another's rules. So where they would give a child more than its parent has, the user decides.
import { createHash } from 'node:crypto';
import type { Rule } from '../../agents/adapter.ts';
import { RANK, RANK_NAMES } from '../../protocol/ranks.ts';
import type { Store } from '../../store/store.ts';
import type { Consent } from '../../thread/consent.ts';
import type { Head } from '../../thread/state.ts';
import type { Agent } from '../agents/agents.ts';
import { trustKey } from '../trust/trust.ts';
import { isUnranked } from './permission.ts';

interface Place {
  cwd: string;
  mode?: string;
}

export interface Sender extends Place {
  /** Absent for an outside client. */
  agent?: Agent;
  label: string;
  ceiling: number;
}

/** A rule can hold a secret, so only this is stored. */
const digestOf = (text: string) => createHash('sha256').update(text).digest('base64url').slice(0, 22);

export const consentKey = (store: Store, cwd: string) => `consent:${trustKey(store, cwd)}` as const;

function rulesOf({ adapter, launch, info }: Agent, { cwd, mode }: Place): Rule[] {
  try {
    if (adapter.rulesIn) return adapter.rulesIn(cwd, launch, mode);
  } catch {
    // A variable of its set-up is malformed.
  }
  return [{ text: `any rule of the set-up "${info.name}", which Afterturn cannot read`, effect: 'either' }];
}

/** One line for each rule. A rule is shared only by the same kind of agent, in the same words. */
export function differences(sender: Sender, child: Agent, place: Place) {
  const { agent: parent, label, cwd, ceiling } = sender;
  const [parents, childs] = [parent ? rulesOf(parent, sender) : [], rulesOf(child, place)];
  function only(own: Rule[], others: Rule[], effect: Rule['effect'], heading: string): string[] {
    const shared = new Set(parent?.adapter === child.adapter ? others.map(({ text }) => text) : []);
    const unshared = own.filter(
      (rule) => (rule.effect === effect || rule.effect === 'either') && !shared.has(rule.text),
    );
    return [...new Set(unshared.map(({ text }) => `${heading}: ${text.replace(/\s+/g, ' ')}`))];
  }
  const childLabel = child.info.label === label ? 'its child' : child.info.label;
  // Below this rank, a child in a worktree asks before it touches its parent's folder.
  const reachesBack = place.cwd !== cwd && ceiling >= RANK.screened;
  const binding = reachesBack ? childs.filter(({ relative }) => !relative) : childs;
  return {
    unbound: only(parents, binding, 'limits', `Binds ${label}, not ${childLabel}`),
    gained:
      ceiling < RANK.anything
        ? only(
            childs,
            parents,
            'grants',
            `Frees ${child.info.label}, not ${child.info.label === label ? 'its parent' : label}`,
          )
        : [],
  };
}

/** What to ask before the child gets a message, unless the user has agreed to all of it. */
export function consentFor(store: Store, sender: Sender, agent: Agent, child: Head) {
  const { unbound, gained } = differences(sender, agent, { cwd: child.cwd, mode: child.settings.mode });
  const lines = [...unbound, ...gained];
  if (isUnranked(agent) && sender.ceiling < RANK.anything) {
    const [mode, rank] = [child.settings.mode ?? 'that it starts in', RANK_NAMES[sender.ceiling]];
    lines.push(`Frees ${agent.info.label}, not ${sender.label} (rank ${rank}): whatever the mode ${mode} allows`);
  }
  const digest = digestOf(lines.join('\n'));
  const asked = child.delegation?.asked;
  if (asked?.digest === digest && store.records.find(child.id, 'message', asked.messageId)?.state === 'delivered')
    return undefined;
  const always = new Set(store.getMeta(consentKey(store, child.cwd)));
  const open = lines.filter((line) => !always.has(digestOf(line)));
  if (!open.length) return undefined;
  const { label } = agent.info;
  const mode = child.settings.mode ? ` in the mode ${child.settings.mode}` : '';
  const request: Consent = {
    title: `Let ${label} work under its own permission rules`,
    reason: `${sender.label} hands it this work${mode}. These rules differ, so it may do what ${sender.label} may not.`,
    input: open.join('\n'),
    always: 'Accept these differences in this project',
  };
  return { digest, request };
}

export function rememberConsent(store: Store, { cwd }: Head, { input = '' }: Consent): void {
  const key = consentKey(store, cwd);
  store.setMeta(key, [...new Set([...(store.getMeta(key) ?? []), ...input.split('\n').map(digestOf)])]);
}
