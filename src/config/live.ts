// The config that is in force in a running daemon.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { messageOf } from '../protocol/errors.ts';
import type { DataPaths } from '../system/paths.ts';
import { type Config, inForce, readConfigFile, valuesIn } from './load.ts';
import type { ConfigFile } from './schema.ts';

export class LiveConfig {
  /** It is replaced at every change, so read it each time that you need a value. */
  current: Config;
  /** The same values as the file has them, without defaults and with `~` kept. */
  written: ConfigFile;
  /** Why the file is not in force, with one entry for each fault. */
  problems: string[] = [];
  /** The file as it was last read, right or wrong. */
  bytes?: Buffer;
  readonly #paths: DataPaths;
  readonly #listeners: ((before: Config) => void)[] = [];

  constructor(paths: DataPaths, written: ConfigFile = {}) {
    this.#paths = paths;
    this.written = written;
    this.current = inForce(written);
  }

  /**
   * If the file went wrong while a daemon ran, the settings that this daemon kept stay in force. Any other wrong file
   * rejects, because the defaults could be looser than what the user meant.
   */
  static async open(paths: DataPaths): Promise<LiveConfig> {
    try {
      const bytes = readConfigFile(paths.config);
      return Object.assign(new LiveConfig(paths, await valuesIn(paths.config, bytes)), { bytes });
    } catch (error) {
      const kept = await keptValues(paths).catch(() => Promise.reject(error));
      return Object.assign(new LiveConfig(paths, kept), { problems: messageOf(error).split('\n') });
    }
  }

  onChange(listener: (before: Config) => void): void {
    this.#listeners.push(listener);
  }

  /** Puts the file in force, or else notes why it cannot be. */
  async reload(): Promise<void> {
    const { config: file, lastGoodConfig } = this.#paths;
    let written: ConfigFile;
    try {
      this.bytes = readConfigFile(file);
      written = await valuesIn(file, this.bytes);
    } catch (error) {
      this.problems = messageOf(error).split('\n');
      writeFileSync(`${lastGoodConfig}.new`, JSON.stringify(this.written), { mode: 0o600, flush: true });
      renameSync(`${lastGoodConfig}.new`, lastGoodConfig);
      return;
    }
    this.problems = [];
    if (JSON.stringify(written) !== JSON.stringify(this.written)) {
      const before = this.current;
      this.written = written;
      this.current = inForce(written);
      for (const listener of this.#listeners) listener(before);
    }
    rmSync(lastGoodConfig, { force: true });
  }
}

async function keptValues({ lastGoodConfig }: DataPaths): Promise<ConfigFile> {
  return valuesIn(lastGoodConfig, readFileSync(lastGoodConfig));
}
