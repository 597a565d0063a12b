import { once } from 'node:events';
import { homedir } from 'node:os';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { missingAdvice, programOf, signInCommand, versionProblem } from './program.ts';
import { signInAdvice } from './translate/outcome.ts';

const TIMEOUT_MS = 10_000;

/** Claude itself says whether it is signed in, so no credential passes through Afterturn. */
export async function check(launch: Launch): Promise<AgentCheck> {
  const path = programOf(launch);
  if (!path) return { state: 'missing', fix: missingAdvice(launch) };
  let version: string | undefined;
  try {
    version = (await outputOf(path, launch, '--version')).match(/\d+\.\d+\.\d+/)?.[0];
    if (!version) throw new Error('it printed no version');
    const fix = versionProblem(version);
    if (fix) return { state: 'too_old', path, version, fix };
    const { loggedIn } = JSON.parse(await outputOf(path, launch, 'auth', 'status', '--json'));
    if (loggedIn) return { state: 'ready', path, version };
    return { state: 'signed_out', path, version, fix: signInAdvice(signInCommand(launch)) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { state: 'missing', fix: missingAdvice(launch) };
    const fix = `Claude did not answer as expected: ${messageOf(error)}. Run \`${path} doctor\` in a terminal.`;
    return { state: 'broken', path, version, fix };
  }
}

async function outputOf(program: string, { args, env }: Launch, ...more: string[]): Promise<string> {
  // Not in a project, whose settings nobody may have trusted yet.
  const child = spawn(program, [...args, ...more], {
    cwd: env.HOME ?? homedir(),
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
    signal: AbortSignal.timeout(TIMEOUT_MS),
    killSignal: 'SIGKILL',
  });
  const [output] = await Promise.all([child.stdout && text(child.stdout), once(child, 'close')]);
  return output ?? '';
}
