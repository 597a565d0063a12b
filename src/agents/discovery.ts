// Finds an agent's program as the user's shell would, and checks its version.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import path from 'node:path';
import spawn from 'cross-spawn';
import coerce from 'semver/functions/coerce.js';
import lessThan from 'semver/functions/lt.js';
import which from 'which';
import type { AgentCheck } from '../protocol/agents.ts';
import { messageOf } from '../protocol/errors.ts';
import type { Launch } from '../protocol/events.ts';
import { lastChars } from '../protocol/text.ts';
import { killGroup } from '../system/process-tree.ts';
import { AgentFailure } from './adapter.ts';
import { homeIn } from './folders.ts';

const LOGIN_SHELL_TIMEOUT_MS = 3000;
const PROBE_TIMEOUT_MS = 20_000;
const EXIT_TIMEOUT_MS = 3000;

export interface Program {
  /** The program's name on PATH. A `command` in the config overrides it. */
  name: string;
  /** The command that installs or upgrades the program. */
  install: string;
  /** The oldest version whose interface the adapter can use. */
  oldest?: string;
}

export interface Located {
  path: string;
  /** The environment to run it in. If the login shell found the program, this includes that shell's PATH. */
  env: Record<string, string>;
}

/** Searches PATH, then the login shell's PATH, because a daemon started as a service has only a minimal one. */
export async function locate(program: Program, { command = program.name, env }: Launch): Promise<Located> {
  const find = (PATH: string) => which(command, { path: PATH || path.delimiter, nothrow: true });
  const given = env.PATH ?? env.Path ?? '';
  const direct = await find(given);
  if (direct) return { path: direct, env };
  if (path.basename(command) !== command) {
    throw new AgentFailure(
      'agent_unavailable',
      `${command} is not a program that can be run. Correct "command" in the config.`,
    );
  }
  const login = await loginPath(env);
  const found = login && (await find(login));
  if (found) return { path: found, env: { ...env, PATH: [login, given].filter(Boolean).join(path.delimiter) } };
  const looked = `on PATH (${given})${login ? ` or on the login shell's (${login})` : ', and the login shell gave no PATH'}`;
  const fix = `Install it with \`${program.install}\`, or give its path as "command" in the config.`;
  throw new AgentFailure('agent_unavailable', `${command} was not found ${looked}. ${fix}`);
}

/** `signIn` returns instructions if the agent is signed out, and nothing if it is signed in. */
export async function checkProgram(
  program: Program,
  launch: Launch,
  signIn?: (located: Located) => Promise<string | undefined>,
): Promise<AgentCheck> {
  let located: Located;
  try {
    located = await locate(program, launch);
  } catch (error) {
    return { state: 'missing', fix: messageOf(error) };
  }
  const { code, stdout, stderr } = await runProbe(located, ['--version']);
  const version = coerce(stdout)?.version;
  const about = { path: located.path, version };
  if (code !== 0) {
    const said = lastChars((stderr || stdout).trim(), 300) || 'no answer';
    return {
      ...about,
      state: 'broken',
      fix: `\`${located.path} --version\` failed: ${said}. Reinstall it with \`${program.install}\`.`,
    };
  }
  if (version && program.oldest && lessThan(version, program.oldest)) {
    return {
      ...about,
      state: 'too_old',
      fix: `Afterturn needs ${program.oldest} or later. Upgrade with \`${program.install}\`.`,
    };
  }
  const fix = await signIn?.(located);
  return { ...about, state: fix ? 'signed_out' : 'ready', fix };
}

const usable = new Set<string>();

/** Like `locate`, but rejects a program that is too old or broken. A program that passes is not checked again. */
export async function locateUsable(program: Program, launch: Launch): Promise<Located> {
  const located = await locate(program, launch);
  if (usable.has(located.path)) return located;
  const { state, fix } = await checkProgram(program, launch);
  if (state !== 'ready') throw new AgentFailure('agent_unavailable', `${located.path} cannot be used. ${fix}`);
  usable.add(located.path);
  return located;
}

/** Starts a program for a quick check. It runs in the home folder, so that it loads no project's configuration. */
export function startProbe({ path: file, env }: Located, args: string[]) {
  // When detached, an interactive shell cannot take over our terminal, and its children can be killed with it.
  const options = { env, cwd: homeIn(env), detached: process.platform !== 'win32', windowsHide: true };
  const child = spawn(file, args, options) as ChildProcessWithoutNullStreams;
  for (const source of [child, child.stdin, child.stdout]) source.on('error', () => {});
  function kill(): void {
    killGroup(child);
    // The kill can fail. Closing the streams keeps callers from waiting forever, and may still end the program.
    const giveUp = () => {
      child.stdin.destroy();
      child.stdout.destroy(new Error('it could not be ended'));
    };
    setTimeout(giveUp, EXIT_TIMEOUT_MS).unref();
  }
  return { child, kill };
}

/** Runs a program and collects its output. `code` is null if it could not start or timed out. */
export function runProbe(program: Located, args: string[], timeoutMs = PROBE_TIMEOUT_MS) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const { child, kill } = startProbe(program, args);
    child.stdin.end();
    const said = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (more) => {
        said[name] = (said[name] + more).slice(-1_000_000);
      });
    }
    const finish = (code: number | null, stderr = said.stderr) => {
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ code, stdout: said.stdout, stderr });
    };
    const timer = setTimeout(() => {
      kill();
      finish(child.exitCode);
    }, timeoutMs);
    child.on('error', (error) => finish(null, error.message)).on('close', (code) => finish(code));
  });
}

async function loginPath(env: Record<string, string>): Promise<string | undefined> {
  if (!env.SHELL || process.platform === 'win32') return undefined;
  // `env` prints the same format in sh, zsh, fish and nushell, and is easy to find among the startup files' output.
  const { stdout } = await runProbe(
    { path: env.SHELL, env },
    ['-i', '-l', '-c', '/usr/bin/printf "\\n"; /usr/bin/env'],
    LOGIN_SHELL_TIMEOUT_MS,
  );
  return stdout.match(/(?<=^PATH=).*/gm)?.at(-1);
}
