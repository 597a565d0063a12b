// Starts an ACP agent for a side question. ACP cannot turn tools off or skip saving a session, so this uses the switches
// of the agents that have some. Every agent also works in an empty folder, in the mode that asks before it acts.
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { RANK } from '../../protocol/ranks.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { installSource } from '../common/install-source.ts';
import type { Preset } from './presets.ts';

const OPENCODE_ENV = { OPENCODE_PERMISSION: '{"**":"deny"}', OPENCODE_DB: ':memory:' };

/** The `_meta` of a new session. claude-agent-acp passes these options to Claude, and other agents ignore them. */
export const THROWAWAY_META = {
  claudeCode: {
    options: { tools: [], persistSession: false, strictMcpConfig: true, settings: { disableAllHooks: true } },
  },
};

export function throwawayContext(preset: Preset, context: AgentContext): AgentContext {
  const { label, noTools, ranks = {} } = preset;
  if (preset.runsCodeUnasked) {
    const message = `${label} cannot be kept from running tools, so it makes no drafts and takes no side questions. Send it a message instead.`;
    throw new AgentFailure('agent_unavailable', message);
  }
  const { launch, settings, stateFolder } = context;
  const cwd = path.join(stateFolder, 'side-questions');
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  const policy = noTools ? [noTools.flag, installSource(stateFolder, 'no-tools', noTools.toml, 'toml')] : [];
  return {
    ...context,
    cwd,
    launch: { ...launch, args: [...launch.args, ...policy], env: { ...launch.env, ...OPENCODE_ENV } },
    settings: { ...settings, mode: Object.keys(ranks).find((mode) => ranks[mode] === RANK.asks) },
  };
}
