import { readFileSync } from 'node:fs';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { DEFAULT_MAX_AUTOMATIC_TURNS } from '../protocol/limits.ts';
import type { DataPaths } from '../system/paths.ts';
import { withHomeExpanded } from './home.ts';
import type { ConfigFile } from './schema.ts';

const DEFAULTS = {
  defaultAgent: 'claude',
  idleReleaseMinutes: 10,
  maxLiveAgents: 12,
  daemonWaitMinutes: 30,
  keepAwake: true,
  snapshotTimeoutSeconds: 30,
  pullRequestPollSeconds: 15,
  pullRequestBots: [],
  unattended: { maxTurns: DEFAULT_MAX_AUTOMATIC_TURNS, reservePercent: 0, extraUsage: false, resumeAtReset: false },
  delegation: true,
  agents: {},
};

export type Config = ConfigFile & Required<Pick<ConfigFile, keyof typeof DEFAULTS>>;

/** Rejects with an error that names the file and line of each fault. */
export async function loadConfig(paths: DataPaths): Promise<Config> {
  let bytes: Buffer;
  try {
    bytes = readFileSync(paths.config);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return DEFAULTS;
    throw new AfterturnError('bad_config', `Cannot read ${paths.config}: ${messageOf(error)}`);
  }
  const { parseConfig } = await import('./parse.ts');
  return { ...DEFAULTS, ...withHomeExpanded(parseConfig(paths.config, bytes)) };
}
