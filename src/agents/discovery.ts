// Finds an agent's program as the user's own shell would, and asks it for its version.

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
import { homeIn } from './common/folders.ts';

const LOGIN_SHELL_MS = 3000;
const ANSWER_MS = 20_000;
const EXIT_MS = 3000;

export interface Program {
  /** Its name on PATH, unless the config gives a command. */
  name: string;
  /** The command that installs or upgrades it. */
  install: string;
  /** The oldest version whose interface the adapter can use. */
  oldest?: string;
}

export interface Located {
  path: string;
  /** To run it with. A program found by the login shell gets that shell's PATH too, for its own interpreter. */
  env: Record<string, string>;
}

/** PATH first, then the login shell's: a daemon started by a service manager or a desktop has a bare one. */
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

/** `signIn` says how to sign in when the agent is not, and nothing when it is. */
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
  const { code, stdout, stderr } = await ask(located, ['--version']);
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

/** `locate` for a start: it refuses a program that is too old or broken, and asks one that passed only once. */
export async function locateUsable(program: Program, launch: Launch): Promise<Located> {
  const located = await locate(program, launch);
  if (usable.has(located.path)) return located;
  const { state, fix } = await checkProgram(program, launch);
  if (state !== 'ready') throw new AgentFailure('agent_unavailable', `${located.path} cannot be used. ${fix}`);
  usable.add(located.path);
  return located;
}

/** Starts a program for a question, in the home folder, which has no configuration but the user's own. */
export function startProbe({ path: file, env }: Located, args: string[]) {
  // In a session of its own, an interactive shell cannot take the terminal, and its children can be ended with it.
  const options = { env, cwd: homeIn(env), detached: process.platform !== 'win32', windowsHide: true };
  const child = spawn(file, args, options) as ChildProcessWithoutNullStreams;
  for (const source of [child, child.stdin, child.stdout]) source.on('error', () => {});
  function kill(): void {
    killGroup(child);
    // A kill can fail, and nobody may then wait for the exit for ever. The end of its input may still end it.
    const giveUp = () => {
      child.stdin.destroy();
      child.stdout.destroy(new Error('it could not be ended'));
    };
    setTimeout(giveUp, EXIT_MS).unref();
  }
  return { child, kill };
}

/** Runs a program for its short answer. `code` is null when it could not start or ran out of time. */
export function ask(program: Located, args: string[], timeoutMs = ANSWER_MS) {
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
  // `env` reads the same from sh, zsh, fish and nushell, and a line of it stands out from what start-up files print.
  const { stdout } = await ask(
    { path: env.SHELL, env },
    ['-i', '-l', '-c', '/usr/bin/printf "\\n"; /usr/bin/env'],
    LOGIN_SHELL_MS,
  );
  return stdout.match(/(?<=^PATH=).*/gm)?.at(-1);
}
