import { lstatSync, readFileSync, statSync } from 'node:fs';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { DEFAULT_MAX_AUTOMATIC_TURNS } from '../protocol/limits.ts';
import type { DataPaths } from '../system/paths.ts';
import { withHomeExpanded } from './home.ts';
import type { ConfigFile } from './schema.ts';

export const DEFAULTS = {
  defaultAgent: 'claude',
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

const MAX_FILE_BYTES = 1024 * 1024;

/** Rejects with an error that names the file and line of each fault. */
export async function loadConfig(paths: DataPaths): Promise<Config> {
  return inForce(await valuesIn(paths.config, readConfigFile(paths.config)));
}

/** Returns nothing if there is no file. */
export function readConfigFile(file: string): Buffer | undefined {
  try {
    if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
    const stats = statSync(file, { throwIfNoEntry: false });
    // The file may be on a disk that is not mounted, and the defaults could be looser than it is.
    if (!stats) throw new Error('it is a link that leads to no file. Correct or remove it.');
    // A pipe or a device would block the read.
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new Error('it is not a file of at most 1 MiB.');
    return readFileSync(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new AfterturnError('bad_config', `Cannot read ${file}: ${messageOf(error)}`);
  }
}

/** The parser and the schema are slow to load, so they are loaded only if there is a file. */
export async function valuesIn(file: string, bytes?: Uint8Array): Promise<ConfigFile> {
  return bytes ? (await import('./parse.ts')).parseConfig(file, bytes) : {};
}

export function inForce(written: ConfigFile): Config {
  return { ...DEFAULTS, ...withHomeExpanded(written) };
}
