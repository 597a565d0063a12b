// Expands a leading `~` to the home folder, because no shell reads the config.
import path from 'node:path';
import { expandHome } from '../system/paths.ts';
import type { AgentConfig, ConfigFile } from './schema.ts';

export function withHomeExpanded(config: ConfigFile): ConfigFile {
  const expanded = structuredClone(config);
  const { agents = {}, notify = [], remoteAccess } = expanded;
  if (config.worktreeFolder) expanded.worktreeFolder = expandHome(config.worktreeFolder);
  for (const agent of Object.values(agents)) expandAgent(agent);
  for (const hook of notify) hook.command &&= hook.command.map(argument) as typeof hook.command;
  if (remoteAccess && remoteAccess.tls !== 'proxy')
    remoteAccess.tls = { cert: expandHome(remoteAccess.tls.cert), key: expandHome(remoteAccess.tls.key) };
  return expanded;
}

function expandAgent(agent: AgentConfig): void {
  agent.command &&= expandHome(agent.command);
  agent.args &&= agent.args.map(argument);
  const { env = {} } = agent;
  for (const [name, value] of Object.entries(env)) {
    const isList = /(PATH|_DIRS)$/i.test(name);
    env[name] = isList ? value.split(path.delimiter).map(expandHome).join(path.delimiter) : expandHome(value);
  }
}

function argument(word: string, index: number, words: string[]): string {
  // A script after `-c` is left for its shell to expand. Expanding it here would break on a home folder with a space.
  if (/^-[a-z]*c$/.test(words[index - 1] ?? '') && /\s/.test(word)) return word;
  const option = /^--?[\w-]+=/.exec(word)?.[0] ?? '';
  return option + expandHome(word.slice(option.length));
}
