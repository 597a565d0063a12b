import type { Catalog } from '../../protocol/agents.ts';
import type { AppServer } from './app-server.ts';
import { MODES } from './modes.ts';
import { COMMANDS } from './slash.ts';
import type { Skill } from './wire.ts';

export async function skillsIn(server: AppServer, cwd: string): Promise<Skill[]> {
  const { data } = await server.call('skills/list', { cwds: [cwd] });
  const isFree = (name: string) => !COMMANDS.some((command) => command.name === name);
  return data.flatMap(({ skills }) => skills.filter(({ enabled, name }) => enabled && isFree(name)));
}

export async function catalogOf(server: AppServer, cwd: string): Promise<Catalog> {
  const [models, skills] = await Promise.all([server.list('model/list', {}), skillsIn(server, cwd)]);
  return {
    models: models.map(({ model, displayName, description, supportedReasoningEfforts }) => ({
      id: model,
      label: displayName,
      description,
      efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
    })),
    modes: MODES,
    commands: [...COMMANDS, ...skills.map(({ name, description }) => ({ name, description }))],
  };
}
