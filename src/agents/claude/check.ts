import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { lastChars } from '../../protocol/text.ts';
import { ask } from '../discovery.ts';
import { locateClaude, signInCommand, versionProblem } from './program.ts';
import { signInAdvice } from './translate/outcome.ts';

/** Claude itself says whether it is signed in, so no credential passes through Afterturn. */
export async function check(launch: Launch): Promise<AgentCheck> {
  const located = await locateClaude(launch).catch(messageOf);
  if (typeof located === 'string') return { state: 'missing', fix: located };
  const { path } = located;
  const run = (...args: string[]) => ask(located, [...launch.args, ...args]);
  const broken = (what: string, { stderr }: { stderr: string }): AgentCheck => {
    const said = lastChars(stderr.trim(), 300) || 'no answer';
    return { state: 'broken', path, fix: `\`${path} ${what}\` failed: ${said}. Install Claude again.` };
  };

  // The flag ends a list such as `--allowedTools A B` in the set-up's arguments, which would swallow the command.
  const [about, status] = await Promise.all([run('--version'), run('--verbose', 'auth', 'status', '--json')]);
  const version = about.stdout.match(/\d+\.\d+\.\d+/)?.[0];
  if (!version) return broken('--version', about);
  const fix = versionProblem(version);
  if (fix) return { state: 'too_old', path, version, fix };
  if (!status.stdout.includes('"loggedIn"')) return { ...broken('auth status', status), version };
  if (status.code === 0) return { state: 'ready', path, version };
  return { state: 'signed_out', path, version, fix: signInAdvice(signInCommand(path, launch)) };
}
