// Opens a shell in a profile's environment, with one of the agent's own commands typed. The user runs it.
import { homeIn } from '../../agents/folders.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { AGENT_TERMINALS, type AgentAction, agentTerminalName } from '../../protocol/terminal.ts';
import { quoted } from '../../system/shell.ts';
import type { Agent } from '../agents/agents.ts';
import { terminalPrograms } from '../threads/endings.ts';
import type { Parts } from './parts.ts';

export async function open(parts: Parts, input: Input<'openAgentTerminal'> & { agent: string }) {
  const { action, cols = 80, rows = 24 } = input;
  const agent = parts.agents.get(input.agent);
  const { typed, env } = await commandFor(agent, action);
  const name = agentTerminalName(input);
  // A sign-in or an installation that is under way is shown again, and is not ended.
  if (!(await close(parts, name, true)))
    await parts.terminals.open(AGENT_TERMINALS, { cwd: homeIn(env), env, cols, rows, typed }, name);
  return {};
}

/** Resolves with whether the terminal is still open. */
export async function close(parts: Parts, name: string, ifIdle = false): Promise<boolean> {
  if (ifIdle && (await terminalPrograms(parts, AGENT_TERMINALS, name)).length) return true;
  await parts.terminals.close(AGENT_TERMINALS, name);
  return false;
}

export async function closeIdle(parts: Parts): Promise<void> {
  for (const name of parts.terminals.namesOf(AGENT_TERMINALS)) await close(parts, name, true);
}

async function commandFor({ adapter, launch, info }: Agent, action: AgentAction) {
  const { upkeep } = adapter;
  if (!upkeep || !info.actions?.includes(action)) {
    const why = upkeep
      ? 'comes with Afterturn, and is updated with it'
      : 'has no command for this that Afterturn knows';
    throw new AfterturnError('unsupported', `${info.label} ${why}.`);
  }
  const args = action === 'sign-in' ? upkeep.signIn : action === 'update' ? upkeep.update : undefined;
  if (!args) return { typed: upkeep.install, env: launch.env };
  const { path, env } = await upkeep.locate(launch);
  const variable = adapter.terminal?.homeVariable ?? '';
  const isWindows = process.platform === 'win32';
  // The shell's startup files may set this variable too, and the command would then act on another account.
  const account = !isWindows && env[variable] ? ['env', `${variable}=${env[variable]}`] : [];
  const quote = isWindows ? (word: string) => (/[\s&|<>^()]/.test(word) ? `"${word}"` : word) : quoted;
  // The profile's arguments may hold a token, so the screen shows only the variables that carry them.
  const hidden = Object.fromEntries(launch.args.map((arg, index) => [`AFTERTURN_ARG_${index + 1}`, arg]));
  const references = Object.keys(hidden).map((name) => (isWindows ? `"%${name}%"` : `"$${name}"`));
  const typed = [...[...account, path].map(quote), ...references, ...args].join(' ');
  // A line break would run the command, and other control characters are keys to the shell.
  if (/\p{Cc}/u.test(typed))
    throw new AfterturnError(
      'unsupported',
      `The config of ${info.label} has a control character, which cannot be typed.`,
    );
  return { typed, env: { ...env, ...hidden } };
}
