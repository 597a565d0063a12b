// Defines the permission modes, and converts between the user's settings and Codex's session config.
import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Choice, Settings } from '../../protocol/records.ts';
import type { Session } from './wire.ts';

export const MODES: Choice[] = [
  { id: 'read-only', label: 'Read only', description: 'Reads freely; asks before it writes or uses the network' },
  { id: 'auto', label: 'Auto', description: 'Writes in the folder; asks before it goes outside or uses the network' },
  { id: 'full-access', label: 'Full access', description: 'Runs anything, with no sandbox and no questions' },
  { id: 'plan', label: 'Plan', description: 'Reads and asks questions, then proposes a plan' },
];

export const RANKS: Ranks = {
  plan: RANK.plans,
  'read-only': RANK.asks,
  auto: RANK.sandboxed,
  'full-access': RANK.anything,
};

const READ_ONLY = { sandbox: 'readOnly', profile: ':read-only', approvalPolicy: 'on-request' };
const PRESETS: Record<string, typeof READ_ONLY> = {
  'read-only': READ_ONLY,
  auto: { sandbox: 'workspaceWrite', profile: ':workspace', approvalPolicy: 'on-request' },
  'full-access': { sandbox: 'dangerFullAccess', profile: ':danger-full-access', approvalPolicy: 'never' },
  plan: READ_ONLY,
};

export interface SessionConfig {
  model: string;
  effort: string | null;
  planning: boolean;
  /** This is not sent to Codex. It only tells which mode `access` corresponds to. */
  sandboxType: string;
  access: { approvalPolicy: unknown; approvalsReviewer: string; permissions?: string; sandboxPolicy?: object };
}

export function configOf(session: Session): SessionConfig {
  const { approvalPolicy, approvalsReviewer, activePermissionProfile: profile, sandbox } = session;
  return {
    model: session.model,
    effort: session.reasoningEffort,
    planning: session.collaborationMode?.mode === 'plan',
    sandboxType: sandbox.type,
    access: {
      approvalPolicy,
      approvalsReviewer,
      ...(profile ? { permissions: profile.id } : { sandboxPolicy: sandbox }),
    },
  };
}

/** Applies the user's choice on top of `defaults`, which come from the user's Codex config. */
export function wantedConfig({ model, effort, mode }: Settings, defaults: SessionConfig): SessionConfig {
  const config = {
    ...defaults,
    model: model ?? defaults.model,
    effort: effort ?? defaults.effort,
    planning: mode === 'plan',
  };
  const preset = mode && PRESETS[mode];
  if (!preset) return config;
  // If the sandbox type is unchanged, the user's writable folders and network setting are kept.
  const sandbox = defaults.sandboxType === preset.sandbox ? defaults.access : { permissions: preset.profile };
  const access = { ...sandbox, approvalPolicy: preset.approvalPolicy, approvalsReviewer: 'user' };
  return { ...config, sandboxType: preset.sandbox, access };
}

export function resolvedSettings({ model, effort, planning, sandboxType, access }: SessionConfig): Settings {
  const matches = ([, preset]: [string, typeof READ_ONLY]) =>
    preset.sandbox === sandboxType && preset.approvalPolicy === access.approvalPolicy;
  return { model, effort: effort ?? undefined, mode: planning ? 'plan' : Object.entries(PRESETS).find(matches)?.[0] };
}
