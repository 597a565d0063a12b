import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { lastChars } from '../../protocol/text.ts';
import { runProbe } from '../discovery.ts';
import { accountInfoOf, accountOf, chooseAccount, readAuthStatus, whyKeyIsUnused } from './account.ts';
import { locateClaude, signInCommand, versionProblem } from './program.ts';
import { signInAdvice } from './translate/outcome.ts';

export async function check(launch: Launch): Promise<AgentCheck> {
  const located = await locateClaude(launch)
    .then((program) => chooseAccount(program, launch))
    .catch(messageOf);
  if (typeof located === 'string') return { state: 'missing', fix: located };
  const { path } = located;
  const broken = (what: string, { stderr }: { stderr: string }): AgentCheck => {
    const said = lastChars(stderr.trim(), 300) || 'no answer';
    return { state: 'broken', path, fix: `\`${path} ${what}\` failed: ${said}. Install Claude again.` };
  };

  const [about, auth] = await Promise.all([
    runProbe(located, [...launch.args, '--version']),
    readAuthStatus(located, launch),
  ]);
  const version = about.stdout.match(/\d+\.\d+\.\d+/)?.[0];
  if (!version) return broken('--version', about);
  const fix = versionProblem(version);
  if (fix) return { state: 'too_old', path, version, fix };
  const { status } = auth;
  if (status?.loggedIn === undefined) return { ...broken('auth status', auth), version };
  if (status.loggedIn) return { state: 'ready', path, version, account: accountOf(accountInfoOf(status), located) };
  return {
    state: 'signed_out',
    path,
    version,
    fix: signInAdvice(signInCommand(path, launch), whyKeyIsUnused(located)),
  };
}
