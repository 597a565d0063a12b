import type { Launch } from '../../protocol/events.ts';

/** Exempts loopback from the user's proxy, which would otherwise see the agent's tool calls and their credential. */
export function withoutLoopbackProxy(launch: Launch): Launch {
  const { env } = launch;
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return launch;
  const extended = (list?: string) => (list === '*' ? list : [list, '127.0.0.1'].filter(Boolean).join(','));
  // Programs differ in whether they read the lower-case or the upper-case name, so both are set.
  const lists = { no_proxy: extended(env.no_proxy ?? env.NO_PROXY), NO_PROXY: extended(env.NO_PROXY ?? env.no_proxy) };
  return { ...launch, env: { ...env, ...lists } };
}
