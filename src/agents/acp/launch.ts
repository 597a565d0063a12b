import { randomBytes } from 'node:crypto';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import { locate } from '../discovery.ts';
import type { Preset } from './presets.ts';

/** Returns the program to run, with its arguments, its environment and its name for messages. */
export async function prepare(preset: Preset, launch: Launch) {
  const { path: file, env } = await locate(preset, launch);
  // Without a password, `opencode acp` serves its whole API to anyone on loopback. Any command might run OpenCode.
  const OPENCODE_SERVER_PASSWORD = env.OPENCODE_SERVER_PASSWORD || randomBytes(24).toString('hex');
  return {
    file,
    args: [...launch.args, ...preset.args],
    env: { ...preset.env, ...env, OPENCODE_SERVER_PASSWORD },
    label: preset.name ? preset.label : path.basename(file),
    isPreset: !!preset.name,
    signIn: preset.signIn,
    loginPrompt: preset.loginPrompt,
  };
}

export type Program = Awaited<ReturnType<typeof prepare>>;
