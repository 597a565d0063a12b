// The defaults that the user's config gives to new threads of one project. They are not read from the repository,
// because a file there must never choose an agent's permission.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { foldersUpFrom, realPath, repositoryOf } from '../../agents/folders.ts';
import type { ProjectConfig } from '../../config/schema.ts';
import { expandHome } from '../../system/paths.ts';
import { tryOr } from '../../system/try-or.ts';
import type { Core } from '../core/feature.ts';
import type { Agent, Agents } from './agents.ts';

type Parts = Pick<Core, 'config' | 'store'> & { agents: Agents };
type Entry = ProjectConfig & { folder: string };

/** The agent with the defaults that it has in `cwd`. Without a name, it is the default agent there. */
export function agentIn(parts: Parts, cwd: string | undefined, name?: string): Agent {
  const project = cwd === undefined ? undefined : projectConfig(parts, cwd);
  return withDefaults(parts.agents.get(name ?? project?.agent), project);
}

export function agentListIn(parts: Parts, cwd: string | undefined) {
  const { agents, config } = parts;
  const project = cwd === undefined ? undefined : projectConfig(parts, cwd);
  return {
    agents: agents.list().map(({ name }) => withDefaults(agents.get(name), project).info),
    defaultAgent: project?.agent ?? agents.defaultName,
    project: project?.folder,
    variesByProject: Object.keys(config.current.projects ?? {}).length > 0 || undefined,
  };
}

function withDefaults(agent: Agent, project?: ProjectConfig): Agent {
  const own = project?.agents?.[agent.info.name];
  if (!own) return agent;
  const defaults = { ...agent.defaults, ...own };
  return { ...agent, defaults, info: { ...agent.info, defaults } };
}

/** The entries for `cwd` and the folders above it in its repository, as one. A clone inside a project is no part of it. */
function projectConfig({ config, store }: Parts, cwd: string): Entry | undefined {
  const entries = Object.entries(config.current.projects ?? {});
  if (!entries.length) return undefined;
  const places = entries.map(([folder]) => realPath(path.resolve(expandHome(folder))));
  // Two keys can name the same folder.
  const entriesAt = (place: string) =>
    entries.flatMap(([folder, entry], index) => (places[index] === place ? { ...entry, folder } : []));
  const real = realPath(expandHome(cwd));
  const root = repositoryOf(real);
  const inside = foldersUpFrom(real).filter((folder) => !root || folder.length >= root.length);
  // A worktree with a fork's code is recorded as its own project, so it gets none of this project's defaults.
  const main = root && (store.getMeta(`worktree:${root}`) ?? mainCheckoutOf(root));
  const inMain = root && main ? inside.map((folder) => path.join(main, path.relative(root, folder))) : [];
  const nearestFirst = [...inside, ...inMain].flatMap(entriesAt);
  return nearestFirst.length ? nearestFirst.reduce(completed) : undefined;
}

/** An entry that sets only a model, as a paired device may, must not lift the mode of the project around it. */
function completed(near: Entry, far: Entry): Entry {
  const names = Object.keys({ ...far.agents, ...near.agents });
  const agents = Object.fromEntries(names.map((name) => [name, { ...far.agents?.[name], ...near.agents?.[name] }]));
  return { ...far, ...near, agents };
}

/** Any folder can claim to be a worktree of a repository, so the repository must name it too. */
function mainCheckoutOf(root: string): string | undefined {
  const target = (file: string) =>
    realPath(path.resolve(path.dirname(file), readFileSync(file, 'utf8').replace('gitdir: ', '').trim()));
  return tryOr(() => {
    const link = path.join(root, '.git');
    const record = target(link);
    const main = record.match(/^(.*)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/)?.[1];
    return main && target(path.join(record, 'gitdir')) === link ? main : undefined;
  }, undefined);
}
