// A second account is a profile whose agent keeps its sign-in, settings and sessions in a folder of its own.
import { createHash } from 'node:crypto';
import { mkdir, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { realPath } from '../../agents/folders.ts';
import { ADAPTERS } from '../../agents/registry.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { KeyPath } from '../../protocol/key-paths.ts';
import { AGENT_ACTIONS, AGENT_TERMINALS, agentTerminalName } from '../../protocol/terminal.ts';
import { expandHome } from '../../system/paths.ts';
import { canRelease } from '../../thread/status.ts';
import type { Agent } from '../agents/agents.ts';
import type { Caller } from '../core/feature.ts';
import type { Parts } from './parts.ts';

const MAX_NAME_CHARS = 30;
const DIGEST_CHARS = 4;

export async function addAccount(parts: Parts, input: Input<'addAccount'> & { agent: string }, caller?: Caller) {
  const { agents, config, calls } = parts;
  const base = agents.get(input.agent);
  const { adapter } = base.launch;
  const variable = base.adapter.terminal?.homeVariable;
  if (!variable) {
    const advice = 'Add a profile with its own "env" to the config.';
    throw new AfterturnError(
      'unsupported',
      `Afterturn does not know where ${base.info.label} keeps a sign-in. ${advice}`,
    );
  }
  const label = `${base.adapter.label} (${input.label})`;
  if (agents.list().some((other) => other.label.toLowerCase() === label.toLowerCase()))
    throw new AfterturnError('invalid_input', `There is already an account "${label}". Choose another name.`);
  const name = freeName(parts, adapter, input.label);
  const folder = expandHome(input.folder ?? `~/.${name}`);
  if (!path.isAbsolute(folder))
    throw new AfterturnError('invalid_input', `Give the folder as a full path, such as ~/.${name}.`);
  const sharer = agents.list().find((other) => accountFolder(agents.get(other.name)) === realPath(folder));
  if (sharer)
    throw new AfterturnError('invalid_input', `${sharer.label} uses ${folder} already. Choose another folder.`);

  // Codex refuses a folder that does not exist.
  const made = await mkdir(folder, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new AfterturnError(
      'invalid_input',
      `${folder} cannot be created (${messageOf(error)}). Choose another folder.`,
    );
  });
  // The other account's `env` may hold its key, and its `mode` was chosen for it alone, so neither is copied.
  const { command, args } = config.written.agents?.[input.agent] ?? {};
  const env = { [variable]: folder };
  // With an exported sign-in, the new account would look ready and the first one would pay.
  const exported = base.adapter.upkeep?.signInVariable;
  if (exported && base.launch.env[exported]) env[exported] = '';
  const value = JSON.parse(JSON.stringify({ adapter, label, command, args, env }));
  try {
    await calls.changeConfig({ changes: [{ path: ['agents', name], value, was: null }] }, undefined, caller);
  } catch (error) {
    if (made) await rmdir(folder).catch(() => {});
    throw error;
  }
  return { name, label, folder };
}

/**
 * The name chooses the folder, and threads refer to it. So it follows from the label alone: another label must not get a
 * removed account's sign-in and threads. A label that a name cannot spell, such as a Chinese one, adds its digest.
 */
function freeName({ agents }: Parts, adapter: string, label: string): string {
  const plain = label.normalize('NFKD').toLowerCase();
  const words = plain.replace(/\p{M}/gu, '').match(/[a-z\d]+/g) ?? [];
  const stem = [adapter, ...words].join('-').slice(0, MAX_NAME_CHARS);
  if (stem === `${adapter}-${plain.replaceAll(' ', '-')}` && !agents.find(stem)) return stem;
  const marked = `${stem}-${createHash('sha256').update(plain).digest('hex').slice(0, DIGEST_CHARS)}`;
  let name = marked;
  for (let number = 2; agents.find(name); number++) name = `${marked}-${number}`;
  return name;
}

function accountFolder({ adapter: { terminal, upkeep }, launch: { env } }: Agent): string | undefined {
  const folder = terminal && (env[terminal.homeVariable] ?? upkeep?.usualHome);
  return folder && realPath(expandHome(folder));
}

export function previewRemoval({ agents, store, config }: Parts, name: string) {
  const agent = agents.get(name);
  if (ADAPTERS.has(name))
    throw new AfterturnError('invalid_input', `${agent.info.label} is built in. Only a profile can be removed.`);
  const { defaultAgent, projects = {}, unattended } = config.current;
  const defaults = [defaultAgent, unattended.fallbackAgent, ...Object.values(projects).map((project) => project.agent)];
  const variable = agent.adapter.terminal?.homeVariable ?? '';
  return {
    threads: store.heads.countWithAgent(name),
    folder: agent.launch.configuredEnv?.includes(variable) ? agent.launch.env[variable] : undefined,
    isDefault: defaults.includes(name),
  };
}

export async function removeProfile(parts: Parts, name: string, caller?: Caller) {
  const { engine, config, calls, terminals } = parts;
  const removed = previewRemoval(parts, name);
  const running = () => [...engine.live.values()].filter(({ head }) => head.agent === name);
  const working = running().find((state) => !canRelease(state));
  if (working)
    throw new AfterturnError(
      'session_busy',
      `The thread "${working.head.title}" is using it. Wait for it, or stop it.`,
    );
  // The config is not valid while anything in it names the profile.
  const { defaultAgent, projects = {}, unattended } = config.written;
  const paths: KeyPath[] = [['agents', name]];
  if (defaultAgent === name) paths.push(['defaultAgent']);
  if (unattended?.fallbackAgent === name) paths.push(['unattended', 'fallbackAgent']);
  for (const [folder, { agent, agents }] of Object.entries(projects)) {
    if (agent === name) paths.push(['projects', folder, 'agent']);
    if (agents?.[name]) paths.push(['projects', folder, 'agents', name]);
  }
  await calls.changeConfig({ changes: paths.map((keys) => ({ path: [...keys], value: null })) }, undefined, caller);
  for (const { head } of running()) engine.act(head.id, { type: 'release' });
  for (const action of AGENT_ACTIONS)
    await terminals.close(AGENT_TERMINALS, agentTerminalName({ agent: name, action }));
  return removed;
}
