import { accessSync, constants, existsSync, readFileSync, statfsSync } from 'node:fs';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import type { Config } from '../../config/load.ts';
import { accountText } from '../../protocol/account.ts';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import { VERSION } from '../../system/build.ts';
import { dataPaths } from '../../system/paths.ts';
import { LAST_GOOD } from '../config-keys.ts';
import { daemon } from '../daemon.ts';
import { EXIT, exitOnceWritten } from '../exit.ts';
import { add } from '../grammar.ts';
import { readConfig } from '../read-config.ts';
import { installedService } from '../service/manager.ts';
import { clean } from '../text/clean.ts';
import { dotted, shownPath } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { wrapped } from '../text/width.ts';

interface Check {
  name: string;
  state: 'ok' | 'absent' | 'warning' | 'problem';
  detail: string;
  fix?: string;
  account?: AgentCheck['account'];
}

const paths = dataPaths();
const LOW_SPACE_BYTES = 500e6;
const MARKS = { ok: paint.green('✓'), absent: paint.dim('-'), warning: paint.yellow('!'), problem: paint.red('✗') };

export function define(program: Command): void {
  add(program, 'doctor [agent]', 'check the installation, and say how to fix problems', doctor);
}

async function doctor(only: string | undefined, options: JsonOption): Promise<void> {
  const config = await readConfig().catch(messageOf);
  const client = await daemon().catch(messageOf);
  const checks = [
    checkNode(),
    checkFolder(),
    await checkConfig(config, client),
    await checkDaemon(client, config),
    ...checkService(),
    ...(await checkAgents(
      typeof client === 'string' ? await builtInAgents(config) : await daemonsAgents(client),
      only,
    )),
  ];
  const ok = checks.every(({ state }) => state !== 'problem');
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, state, detail, fix }) => {
    const text = clean(fix ? `${detail}\n${fix}` : detail)
      .split('\n')
      .flatMap((line) => wrapped(line, Math.max(20, (process.stdout.columns || Infinity) - width - 5)))
      .join(`\n${' '.repeat(width + 4)}`);
    return `${MARKS[state]} ${clean(name).padEnd(width)}  ${text}`;
  });
  report(options, { ok, checks }, ...lines);
  if (!ok) await exitOnceWritten(EXIT.failed);
}

function checkNode(): Check {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  const detail = `${VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`;
  if (major > 20 || (major === 20 && minor >= 19)) return { name: 'afterturn', state: 'ok', detail };
  return { name: 'afterturn', state: 'problem', detail, fix: 'Install Node 20.19 or later.' };
}

function checkFolder(): Check {
  try {
    accessSync(paths.folder, constants.R_OK | constants.W_OK);
    const { bavail, bsize } = statfsSync(paths.folder);
    const detail = `${shownPath(paths.folder)}, with ${((bavail * bsize) / 1e9).toFixed(1)} GB free`;
    if (bavail * bsize >= LOW_SPACE_BYTES) return { name: 'data', state: 'ok', detail };
    return {
      name: 'data',
      state: 'warning',
      detail,
      fix: 'Free some space. New messages are refused when the disk is full.',
    };
  } catch (error) {
    return {
      name: 'data',
      state: 'problem',
      detail: messageOf(error),
      fix: 'Set AFTERTURN_HOME to a folder of your own.',
    };
  }
}

async function checkConfig(config: Config | string, client: Client | string): Promise<Check> {
  const isRunning = typeof client !== 'string';
  const unapplied = isRunning ? (await client.call('status')).configProblems?.join('\n') : undefined;
  const problem = typeof config === 'string' ? config : unapplied;
  if (problem) return { name: 'config', state: 'problem', detail: problem, fix: isRunning ? LAST_GOOD : undefined };
  const detail = existsSync(paths.config) ? shownPath(paths.config) : 'none, so the defaults apply';
  return { name: 'config', state: 'ok', detail };
}

async function checkDaemon(client: Client | string, config: Config | string): Promise<Check> {
  const name = 'daemon';
  if (typeof client === 'string') {
    return {
      name,
      state: 'problem',
      detail: client === config ? 'It cannot start until the config is fixed.' : client,
    };
  }
  const { version, outdated, pid } = await client.call('status');
  const detail = `${client.url}, pid ${pid}`;
  if (version === VERSION && !outdated) return { name, state: 'ok', detail };
  return {
    name,
    state: 'warning',
    detail: `${detail}, version ${version}`,
    fix: 'It is not the installed build. Run `afterturn daemon restart`.',
  };
}

function checkService(): Check[] {
  const service = installedService(paths);
  if (!service) return [];
  const detail = shownPath(service.file);
  if (service.runsThisBuild(readFileSync(service.file, 'utf8'))) return [{ name: 'service', state: 'ok', detail }];
  const fix = 'It runs another Node or another copy of Afterturn. Run `afterturn service install` again.';
  return [{ name: 'service', state: 'warning', detail, fix }];
}

interface Agents {
  names: string[];
  defaultAgent?: string;
  check(name: string): Promise<AgentCheck>;
}

async function daemonsAgents(client: Client): Promise<Agents> {
  const { agents, defaultAgent } = await client.call('listAgents');
  const names = agents.flatMap(({ name, scripted }) => (scripted ? [] : name));
  return { names, defaultAgent, check: (agent) => client.call('checkAgent', { agent }) };
}

/** Checks the built-in agents in this shell's environment, for when there is no daemon to ask. */
async function builtInAgents(config: Config | string): Promise<Agents> {
  const { ADAPTERS } = await import('../../agents/registry.ts');
  const { agents, defaultAgent }: Partial<Config> = typeof config === 'string' ? {} : config;
  const names = [...ADAPTERS].flatMap(([name, { scripted, needsCommand }]) => (scripted || needsCommand ? [] : name));
  async function check(name: string): Promise<AgentCheck> {
    const adapter = ADAPTERS.get(name);
    if (!adapter) throw new Error(`With no daemon, only these can be checked: ${names.join(', ')}.`);
    const { command, args = [], env } = agents?.[name] ?? {};
    const inherited = process.env as Record<string, string>;
    return adapter.check({
      adapter: name,
      command,
      args,
      env: { ...inherited, ...env },
      configuredEnv: env && Object.keys(env),
    });
  }
  return { names, defaultAgent, check };
}

/** Only one agent must be ready: the one that the user named, or else the default agent. */
function checkAgents({ names, defaultAgent, check }: Agents, only?: string): Promise<Check[]> {
  const checks = (only ? [only] : names).map(async (name): Promise<Check> => {
    const { state, version, path, fix, account } = await check(name).catch(
      (error): AgentCheck => ({ state: 'broken', fix: messageOf(error) }),
    );
    const detail = dotted(state.replace('_', ' '), version, path && shownPath(path));
    const payer = account && `Paid by: ${accountText(account)}`;
    if (state === 'ready')
      return { name, state: 'ok', detail: [detail, payer, account?.note].filter(Boolean).join('\n'), account };
    if (name === (only ?? defaultAgent)) return { name, state: 'problem', detail, fix };
    // Most users have only some of the agents, so a missing one gets a short line instead of the long explanation.
    if (state === 'missing')
      return { name, state: 'absent', detail: `missing; to add it, see \`afterturn doctor ${name}\`` };
    return { name, state: 'warning', detail, fix };
  });
  return Promise.all(checks);
}
