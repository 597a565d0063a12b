import { isAbsolute } from 'node:path';
import { ADAPTERS } from '../agents/registry.ts';
import type { KeyPath } from '../protocol/key-paths.ts';
import type { Settings } from '../protocol/records.ts';
import { type Fault, type FileFormat, parseSettings } from '../system/jsonc.ts';
import { expandHome } from '../system/paths.ts';
import { ConfigFile } from './schema.ts';

export const CONFIG_FORMAT: FileFormat<ConfigFile> = { schema: ConfigFile, code: 'bad_config', check: wrongNames };

export function parseConfig(file: string, bytes: Uint8Array): ConfigFile {
  return parseSettings(file, bytes, CONFIG_FORMAT);
}

function wrongNames({ agents = {}, defaultAgent, projects = {} }: ConfigFile): Fault[] {
  const at = (path: KeyPath, problem: string) => ({ path, problem });
  const faults: Fault[] = [];
  const check = (path: KeyPath, value: string | undefined, choices?: string[], hint = '') => {
    if (value && choices && !choices.includes(value))
      faults.push(at(path, `"${value}" is not one of: ${choices.join(', ')}.${hint}`));
  };
  const builtIn = [...ADAPTERS].filter(([, adapter]) => !adapter.scripted).map(([name]) => name);
  const ready = builtIn.filter((name) => !ADAPTERS.get(name)?.needsCommand);
  const names = [...new Set([...ready, ...Object.keys(agents)])];
  const checkDefaults = (path: KeyPath, name: string, { mode, effort }: Settings) => {
    const adapter = ADAPTERS.get(agents[name]?.adapter ?? name);
    check(
      [...path, 'mode'],
      mode,
      adapter?.modes?.map(({ id }) => id),
    );
    check([...path, 'effort'], effort, adapter?.efforts);
  };
  check(['defaultAgent'], defaultAgent, names);
  for (const [name, agent] of Object.entries(agents)) {
    if (agent.adapter) check(['agents', name, 'adapter'], agent.adapter, builtIn);
    else check(['agents', name], name, builtIn, ' For a profile of your own, name one of them as its "adapter".');
    const adapter = ADAPTERS.get(agent.adapter ?? name);
    if (adapter?.needsCommand && !agent.command)
      faults.push(at(['agents', name], 'has no "command". Give the program that starts the agent, and its "args".'));
    checkDefaults(['agents', name], name, agent);
  }
  for (const [folder, project] of Object.entries(projects)) {
    if (!isAbsolute(expandHome(folder)))
      faults.push(at(['projects', folder], 'is not a full path, such as "~/code/shop".'));
    check(['projects', folder, 'agent'], project.agent, names);
    for (const [name, defaults] of Object.entries(project.agents ?? {})) {
      check(['projects', folder, 'agents', name], name, names);
      checkDefaults(['projects', folder, 'agents', name], name, defaults);
    }
  }
  return faults;
}
