import path from 'node:path';
import { withPlugin } from '../opencode/plugin-link.ts';
import type { Program } from './launch.ts';

/** Adds a plugin that hides OpenCode's password, or its commands could use it to approve their own requests. */
export function environmentOf({ file, args, env, isPreset }: Program, pluginFolder: string) {
  if (isPreset) return env;
  const forOpenCode = withPlugin(env, pluginFolder);
  const isOpenCode = [file, ...args].some((word) => /^opencode(-ai)?([@.]|$)/i.test(path.basename(word)));
  // Any other command may be a wrapper around OpenCode, so it gets the one variable that other agents ignore.
  return isOpenCode ? forOpenCode : { ...env, OPENCODE_CONFIG_CONTENT: forOpenCode.OPENCODE_CONFIG_CONTENT };
}
