// A Claude that has started, and waits to be told its folder. It reads the project's settings, instructions and git
// status only then. What it has read of the user's own files must not have changed meanwhile.
import { mkdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { tryOr } from '../../system/try-or.ts';
import type { AgentContext } from '../adapter.ts';
import { fields } from '../common/fields.ts';
import { namesIn } from '../folder-contents.ts';
import { homeIn } from '../folders.ts';
import { type Claude, chooseAccount, readGlobalConfig } from './account.ts';
import { Cli, type CliCallbacks } from './cli.ts';
import { locateClaude } from './program.ts';
import { MANAGED } from './rules.ts';

const USER_FILES = [
  ...['settings.json', 'settings.local.json', 'remote-settings.json', '.credentials.json', 'CLAUDE.md'],
  ...['agents', 'commands', 'output-styles', 'rules', 'skills', 'workflows'],
  ...['plugins/installed_plugins.json', 'plugins/known_marketplaces.json'],
];
/** Claude writes other keys of this file at every start. */
const CONFIG_KEYS = /mcp|account|apikey|allowedtools|trust|^env$/i;
const MAX_FILES = 2000;

export class ParkedClaude {
  readonly #cli: Cli;
  readonly #stamp?: string;

  static async start(context: AgentContext): Promise<ParkedClaude> {
    const program = await chooseAccount(await locateClaude(context.launch), context.launch);
    const stamp = stampOf(program);
    const cwd = path.join(context.stateFolder, 'spare');
    mkdirSync(cwd, { recursive: true, mode: 0o700 });
    return new ParkedClaude(await Cli.start({ ...context, cwd }, { program, settings: context.settings }), stamp);
  }

  private constructor(cli: Cli, stamp?: string) {
    this.#cli = cli;
    this.#stamp = stamp;
  }

  /** Returns nothing if the process cannot serve the thread as a new one would. It has then been told to end. */
  async claim(context: AgentContext, program: Claude, callbacks: CliCallbacks): Promise<Cli | undefined> {
    try {
      if (this.#stamp && this.#stamp === stampOf(program)) {
        await this.#cli.claim(context, callbacks);
        return this.#cli;
      }
    } catch (error) {
      // Claude refuses a folder whose settings it can apply only at its start, such as `env` or `model`.
      if (!String(error).includes('not_claimable')) context.log('the spare Claude was not used', error);
    }
    void this.#cli.end();
    return undefined;
  }
}

/** Changes with anything outside the project that Claude reads at its start. It is missing if that is too much to list. */
function stampOf(program: Claude): string | undefined {
  const home = program.env.CLAUDE_CONFIG_DIR || path.join(homeIn(program.env), '.claude');
  const files = [program.path, MANAGED, ...USER_FILES.map((name) => path.join(home, name))];
  const versions: unknown[] = [];
  for (const file of files) {
    if (files.length > MAX_FILES) return undefined;
    const stats = tryOr(() => statSync(file, { throwIfNoEntry: false }), undefined);
    versions.push(stats && [file, stats.ino, stats.size, stats.ctimeMs]);
    const names = stats?.isDirectory() ? (namesIn(file) ?? []) : [];
    for (const name of names) if (name !== 'node_modules' && name !== '.git') files.push(path.join(file, name));
  }
  const config = readGlobalConfig(program.env);
  if (!config) return undefined;
  const projects = Object.entries(fields(config.projects)).map(([folder, own]) => [folder, chosenIn(own)] as const);
  return JSON.stringify([program, versions, chosenIn(config), projects.filter(([, chosen]) => chosen.length)]);
}

function chosenIn(config: unknown): unknown[] {
  const isSet = (value: unknown) => value && (typeof value !== 'object' || Object.keys(value).length);
  return Object.entries(fields(config)).filter(([key, value]) => CONFIG_KEYS.test(key) && isSet(value));
}
