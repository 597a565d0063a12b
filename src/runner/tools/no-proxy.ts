import type { Launch } from '../../protocol/events.ts';

/** An agent would send its tool calls, and their credential, through the user's proxy. */
export function pastProxy(launch: Launch): Launch {
  const { env } = launch;
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return launch;
  const extended = (list?: string) => (list === '*' ? list : [list, '127.0.0.1'].filter(Boolean).join(','));
  // Programs differ in which spelling they prefer.
  const lists = { no_proxy: extended(env.no_proxy ?? env.NO_PROXY), NO_PROXY: extended(env.NO_PROXY ?? env.no_proxy) };
  return { ...launch, env: { ...env, ...lists } };
}
