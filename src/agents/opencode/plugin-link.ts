// The runner's side of our OpenCode plugin: makes OpenCode load it, and answers the tool calls that it sends.

import { pathToFileURL } from 'node:url';
import { applyEdits, modify } from 'jsonc-parser';
import { messageOf } from '../../protocol/errors.ts';
import { NAMED_TOOLS } from '../../protocol/tools.ts';
import type { CallTool } from '../adapter.ts';
import { installSource } from '../common/install-source.ts';
import { CALL_PREFIX, type PluginFrame } from './facts.ts';
import pluginSource from './plugin.ts?raw';

/** OpenCode 1.19 waits for its own `npm install` before loading plugins. These keep that short when offline. */
const NPM_BOUNDS = { npm_config_fetch_retries: '0', npm_config_fetch_timeout: '10000' };

export function withPlugin(env: Record<string, string | undefined>, stateFolder: string, offersTools = false) {
  const isUsers = (name: string) => Object.keys(env).some((key) => key.toLowerCase() === name);
  const npmBounds = Object.fromEntries(Object.entries(NPM_BOUNDS).filter(([name]) => !isUsers(name)));
  const plugin = pathToFileURL(installSource(stateFolder, 'plugin', pluginSource)).href;
  const config = env.OPENCODE_CONFIG_CONTENT || '{}';
  return {
    ...npmBounds,
    ...env,
    AFTERTURN_NPM_BOUNDS: Object.keys(npmBounds).join(),
    AFTERTURN_TOOLS: JSON.stringify(offersTools ? NAMED_TOOLS : []),
    // OpenCode adds these plugins to the ones in its config files.
    OPENCODE_CONFIG_CONTENT: applyEdits(config, modify(config, ['plugin', -1], plugin, {})),
  };
}

/** Answers every call, even a cancelled one. `callerOf` knows only the threads' root sessions, not subagents. */
export function servePlugin(stdin: NodeJS.WritableStream, callerOf: (sessionId: string) => CallTool | undefined) {
  const open = new Map<number, AbortController>();

  async function run({ sessionId, name, input }: NonNullable<PluginFrame['call']>, cancelled: AbortSignal) {
    const callTool = callerOf(sessionId);
    if (!callTool) throw new Error('A subagent cannot use this tool. Say in your report what should be delegated.');
    return callTool(name, input, cancelled);
  }

  return async (line: string): Promise<void> => {
    const { id, call }: PluginFrame = JSON.parse(line.slice(CALL_PREFIX.length));
    if (!call) return open.get(id)?.abort();
    const cancel = new AbortController();
    open.set(id, cancel);
    const result = await run(call, cancel.signal).catch((error) => ({ text: messageOf(error), isError: true }));
    open.delete(id);
    // These two characters are escaped, because Bun's `readline` treats them as line breaks.
    stdin.write(`${JSON.stringify({ id, result }).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`);
  };
}
