import path from 'node:path';
import { withPlugin } from '../opencode/plugin-link.ts';
import type { Program } from './launch.ts';

/** Only a plugin can keep OpenCode's password from its commands, which could answer their own approvals with it. */
export function environmentOf({ file, args, env, isPreset }: Program, pluginFolder: string) {
  if (isPreset) return env;
  const forOpenCode = withPlugin(env, pluginFolder);
  const isOpenCode = [file, ...args].some((word) => /^opencode(-ai)?([@.]|$)/i.test(path.basename(word)));
  // Any other command may be a wrapper around it, and gets only the variable that no other agent reads.
  return isOpenCode ? forOpenCode : { ...env, OPENCODE_CONFIG_CONTENT: forOpenCode.OPENCODE_CONFIG_CONTENT };
}
