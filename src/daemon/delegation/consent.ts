// An agent cannot follow another agent's permission rules. If a child could do more than its parent, the user decides.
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

/**
 * A rule can hold a secret, so only a digest is stored. Stored digests were made from a shorter wording of each line,
 * so a line is put in that form first.
 */
function digestOf(lines: string): string {
  const storedForm = lines
    .replace(/^([^:\n]*) may not do this, but ([^:\n]*) could: /gm, 'Binds $1, not $2: ')
    .replace(/^([^:\n]*) may do this, but ([^:\n]*) may not: /gm, 'Frees $1, not $2: ')
    .replace(/^([^:\n]*: (?:any rule of )?the )profile(?= "|'s )/gm, '$1set-up');
  return createHash('sha256').update(storedForm).digest('base64url').slice(0, 22);
}

export const consentKey = (store: Store, cwd: string) => `consent:${trustKey(store, cwd)}` as const;

function rulesOf({ adapter, launch, info }: Agent, { cwd, mode }: Place): Rule[] {
  try {
    if (adapter.rulesIn) return adapter.rulesIn(cwd, launch, mode);
  } catch {
    // An environment variable in the agent's profile is malformed.
  }
  return [{ text: `any rule of the profile "${info.name}", which Afterturn cannot read`, effect: 'either' }];
}

/** Returns a line for each rule that differs. Two agents share a rule only if they are of one kind and its text is equal. */
export function differences(sender: Sender, child: Agent, place: Place) {
  const { agent: parent, label, cwd, ceiling } = sender;
  const [parentRules, childRules] = [parent ? rulesOf(parent, sender) : [], rulesOf(child, place)];
  function only(own: Rule[], others: Rule[], effect: Rule['effect'], heading: string): string[] {
    const shared = new Set(parent?.adapter === child.adapter ? others.map(({ text }) => text) : []);
    const unshared = own.filter(
      (rule) => (rule.effect === effect || rule.effect === 'either') && !shared.has(rule.text),
    );
    return [...new Set(unshared.map(({ text }) => `${heading}: ${text.replace(/\s+/g, ' ')}`))];
  }
  const isSame = child.info.label === label;
  const [childName, parentName] = isSame ? ['its child', 'its parent'] : [child.info.label, label];
  // Below this rank, a child in a worktree asks before it touches its parent's folder.
  const reachesBack = place.cwd !== cwd && ceiling >= RANK.screened;
  const binding = reachesBack ? childRules.filter(({ relative }) => !relative) : childRules;
  const unbound = only(parentRules, binding, 'limits', `${label} may not do this, but ${childName} could`);
  const gained = only(childRules, parentRules, 'grants', `${child.info.label} may do this, but ${parentName} may not`);
  return { unbound, gained: ceiling < RANK.anything ? gained : [] };
}

/** The request to show before the child gets a message. There is none if the user has accepted every difference. */
export function consentFor(store: Store, sender: Sender, agent: Agent, child: Head) {
  const { unbound, gained } = differences(sender, agent, { cwd: child.cwd, mode: child.settings.mode });
  const lines = [...unbound, ...gained];
  if (isUnranked(agent) && sender.ceiling < RANK.anything) {
    const [mode, rank] = [child.settings.mode ?? 'that it starts in', RANK_NAMES[sender.ceiling]];
    lines.push(
      `${agent.info.label} may do this, but ${sender.label} (rank ${rank}) may not: whatever the mode ${mode} allows`,
    );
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
