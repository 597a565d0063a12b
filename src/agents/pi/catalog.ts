import type { Catalog } from '../../protocol/agents.ts';
import { EFFORTS, MODES } from './facts.ts';
import type { Model, SlashCommand } from './frames.ts';

const COMPACT = { name: 'compact', description: 'Summarise the conversation so far', argumentHint: '[instructions]' };

export const modelId = ({ provider, id }: Model) => `${provider}/${id}`;

/** Copies only named fields, because a model's definition can hold its endpoint's secret headers. */
export function catalogOf(models: Model[], commands: SlashCommand[]): Catalog {
  return {
    models: models.map((model) => ({
      id: modelId(model),
      label: model.name ?? model.id,
      description: model.provider,
      efforts: effortsOf(model),
    })),
    modes: MODES,
    commands: [COMPACT, ...commands.map(({ name, description = '' }) => ({ name, description }))],
  };
}

/** A model disables a level by mapping it to `null`, and has the two highest levels only if it lists them. */
function effortsOf({ reasoning, thinkingLevelMap = {} }: Model): string[] {
  if (!reasoning) return [];
  const isOptional = (level: string) => level === 'xhigh' || level === 'max';
  return EFFORTS.filter(
    (level) => thinkingLevelMap[level] !== null && (level in thinkingLevelMap || !isOptional(level)),
  );
}
