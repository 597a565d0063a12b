import type { Catalog } from '../../protocol/agents.ts';
import { EFFORTS, MODES } from './facts.ts';
import type { Model, SlashCommand } from './frames.ts';

const COMPACT = { name: 'compact', description: 'Summarise the conversation so far', argumentHint: '[instructions]' };

export const modelId = ({ provider, id }: Model) => `${provider}/${id}`;

/** Picks fields one by one: a model's definition can hold its endpoint's headers. */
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

/** A model rules a level out with `null`, and has the two highest only where it names them. */
function effortsOf({ reasoning, thinkingLevelMap = {} }: Model): string[] {
  if (!reasoning) return [];
  const isOptional = (level: string) => level === 'xhigh' || level === 'max';
  return EFFORTS.filter(
    (level) => thinkingLevelMap[level] !== null && (level in thinkingLevelMap || !isOptional(level)),
  );
}
