// Finds and starts Codex, and checks whether it can be used.
import lessThan from 'semver/functions/lt.js';
import type { AgentCheck } from '../../protocol/agents.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { checkProgram, type Located, locate, startProbe } from '../discovery.ts';
import { AppServer, type Listener } from './app-server.ts';
import { CODEX } from './facts.ts';
import { accountOf } from './translate/account.ts';
import { SIGN_IN } from './translate/failures.ts';

const CHECK_TIMEOUT_MS = 20_000;

type SignIn = Pick<AgentCheck, 'account' | 'fix'>;

const argsOf = (launch: Launch) => [...launch.args, 'app-server'];

export async function check(launch: Launch): Promise<AgentCheck> {
  try {
    let account: SignIn['account'];
    const checked = await checkProgram(CODEX, launch, async (located) => {
      const signIn = await askForSignIn(located, launch);
      account = signIn.account;
      return signIn.fix;
    });
    return { ...checked, account };
  } catch (error) {
    return { state: 'broken', fix: startProblem(error) };
  }
}

export async function startServer(context: AgentContext, listener?: Listener, frameBytes?: number): Promise<AppServer> {
  const { launch } = context;
  const { path, env } = await locate(CODEX, launch);
  const server = new AppServer(context.spawn(path, argsOf(launch), { env }), context.log, listener, frameBytes);
  const outcome = await server.initialize().then(
    (version) => ({ usable: !version || !lessThan(version, CODEX.oldest), error: `it is version ${version}` }),
    (error: unknown) => ({ usable: false, error }),
  );
  if (outcome.usable) return server;
  const { fix } = await checkProgram(CODEX, launch);
  throw new AgentFailure('agent_unavailable', fix ? `Codex cannot be used. ${fix}` : startProblem(outcome.error));
}

/** Asks Codex whether it is signed in, since a custom provider needs no sign-in. The answer holds no credential. */
export async function signInOf(server: AppServer): Promise<SignIn> {
  const { account, requiresOpenaiAuth } = await server.call('account/read', {});
  if (account) return { account: accountOf(account) };
  if (!requiresOpenaiAuth) return {};
  // An unreadable config also makes Codex ask for a sign-in. This call then fails with the real cause.
  await server.call('config/read', {});
  return { fix: `Codex is not signed in. ${SIGN_IN}` };
}

async function askForSignIn(located: Located, launch: Launch): Promise<SignIn> {
  const { child, kill } = startProbe(located, argsOf(launch));
  const timer = setTimeout(kill, CHECK_TIMEOUT_MS);
  const server = new AppServer(child, () => {});
  try {
    await server.initialize();
    return await signInOf(server);
  } finally {
    await server.end();
    clearTimeout(timer);
  }
}

function startProblem(error: unknown): string {
  return `Codex does not start, and \`codex doctor\` may say more. ${messageOf(error).trim()}`;
}
