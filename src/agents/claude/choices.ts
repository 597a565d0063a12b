import type { EffortLevel, ModelInfo, PermissionMode, SlashCommand } from '@anthropic-ai/claude-agent-sdk';
import type { Catalog } from '../../protocol/agents.ts';
import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Choice } from '../../protocol/records.ts';

export const INSTALL = 'npm install -g @anthropic-ai/claude-code';

export const MODES: (Choice & { id: PermissionMode })[] = [
  { id: 'default', label: 'Ask first', description: 'Asks before edits and commands that no rule of yours allows' },
  { id: 'acceptEdits', label: 'Accept edits', description: 'Edits files in the project without asking' },
  { id: 'plan', label: 'Plan', description: 'Explores and proposes a plan before it changes anything' },
  { id: 'auto', label: 'Auto', description: "Claude's own safety check decides, and asks when it cannot" },
  { id: 'dontAsk', label: "Don't ask", description: 'Refuses whatever it would have asked about' },
  { id: 'bypassPermissions', label: 'Bypass permissions', description: 'Does anything without asking' },
];

export const RANKS: Ranks = {
  plan: RANK.plans,
  default: RANK.asks,
  dontAsk: RANK.asks,
  acceptEdits: RANK.edits,
  auto: RANK.screened,
  bypassPermissions: RANK.anything,
};

export const MODES_AFTER_PLAN = MODES.filter(({ id }) => id === 'default' || id === 'acceptEdits');

/** Claude accepts this as an effort. It means `xhigh`, with a workflow of many agents for each task. */
export const ULTRACODE = 'ultracode';

export const EFFORTS: (EffortLevel | typeof ULTRACODE)[] = ['low', 'medium', 'high', 'xhigh', 'max', ULTRACODE];

export function catalogOf(models: ModelInfo[], commands: SlashCommand[]): Catalog {
  return {
    // Claude's "default" entry is left out, because Afterturn offers its own choice for the default.
    models: models
      .filter(({ value }) => value !== 'default')
      .map(({ value, resolvedModel, displayName, description, supportedEffortLevels: efforts = [] }) => ({
        id: value,
        label: displayName,
        description,
        efforts: efforts.includes('xhigh') ? [...efforts, ULTRACODE] : efforts,
        resolvesTo: resolvedModel,
      })),
    modes: MODES,
    commands: commands
      .filter(({ name }) => !name.startsWith('__'))
      .map(({ name, description, argumentHint }) => ({ name, description, argumentHint: argumentHint || undefined })),
  };
}
