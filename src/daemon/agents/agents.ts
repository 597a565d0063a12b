import path from 'node:path';
import type { Adapter } from '../../agents/adapter.ts';
import { ADAPTERS } from '../../agents/registry.ts';
import type { Config } from '../../config/load.ts';
import type { AgentConfig } from '../../config/schema.ts';
import type { AgentInfo } from '../../protocol/agents.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Launch } from '../../protocol/events.ts';
import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Settings } from '../../protocol/records.ts';
import { AGENT_ACTIONS } from '../../protocol/terminal.ts';

export interface Agent {
  info: AgentInfo;
  adapter: Adapter;
  launch: Launch;
  stateFolder: string;
  defaults: Settings;
}

/** A change of settings, where `null` means the agent's own default. */
export type SettingsChange = { [Key in keyof Settings]?: string | null };

/** The built-in agents and the user's profiles, by name. */
export class Agents {
  defaultName = '';
  readonly #agents = new Map<string, Agent>();
  readonly #stateRoot: string;
  readonly #inherited: Record<string, string>;

  constructor(config: Config, stateRoot: string, env = process.env) {
    this.#stateRoot = stateRoot;
    this.#inherited = { ...env } as Record<string, string>;
    this.configure(config);
  }

  /** An agent that is running keeps its program and environment until its process ends. */
  configure(config: Config): void {
    this.defaultName = config.defaultAgent;
    this.#agents.clear();
    const builtIn: [string, AgentConfig][] = [...ADAPTERS]
      .filter(([, adapter]) => !adapter.needsCommand)
      .map(([name]) => [name, {}]);
    for (const [name, profile] of [...builtIn, ...Object.entries(config.agents)]) {
      const { adapter: adapterName = name, label, command, args = [], env: added, ...defaults } = profile;
      const adapter = ADAPTERS.get(adapterName) as Adapter;
      const { scripted = false } = adapter;
      const capabilities = { ...adapter.capabilities, delegate: adapter.capabilities.delegate && config.delegation };
      // Such an argument lets the agent do anything, whichever mode is chosen.
      const bypasses = args.some((arg) => adapter.bypassArgs?.includes(arg));
      const isBundled = adapter.upkeep?.isBundled && !command;
      const info: AgentInfo = {
        name,
        label: label ?? (adapterName === name ? adapter.label : `${adapter.label} (${name})`),
        capabilities,
        defaults,
        ranks: bypasses ? unlimited(adapter.ranks) : adapter.ranks,
        actions: adapter.upkeep && (isBundled ? ['sign-in'] : [...AGENT_ACTIONS]),
        hasAccounts: adapter.terminal ? true : undefined,
        isProfile: ADAPTERS.has(name) ? undefined : true,
        scripted,
      };
      this.#agents.set(name, {
        info,
        adapter,
        defaults,
        stateFolder: path.join(this.#stateRoot, adapterName),
        launch: {
          adapter: adapterName,
          command,
          args,
          env: { ...this.#inherited, ...added },
          configuredEnv: added && Object.keys(added),
          delegates: capabilities.delegate,
        },
      });
    }
  }

  list(): AgentInfo[] {
    return [...this.#agents.values()].map(({ info }) => info);
  }

  find(name: string): Agent | undefined {
    return this.#agents.get(name);
  }

  get(name = this.defaultName): Agent {
    const agent = this.find(name);
    if (agent) return agent;
    const names = this.list().flatMap((info) => (info.scripted ? [] : info.name));
    throw new AfterturnError(
      'unknown_agent',
      `There is no agent "${name}". Choose one of: ${names.join(', ')}; or add it to the config.`,
    );
  }
}

function unlimited(ranks: Ranks = {}): Ranks {
  return Object.fromEntries(Object.keys(ranks).map((mode) => [mode, RANK.anything]));
}

/** The model is not checked here: an endpoint may serve models that are in no list, and the agent reports unknown ones. */
export function changedSettings({ adapter, info }: Agent, old: Settings, change: SettingsChange): Settings {
  const choose = (key: keyof Settings, choices?: string[]) => {
    const value = change[key];
    if (value && choices && !choices.includes(value)) {
      throw new AfterturnError(
        'invalid_input',
        `${info.label} has no ${key} "${value}". Choose one of: ${choices.join(', ')}.`,
      );
    }
    return value === undefined ? old[key] : (value ?? undefined);
  };
  return {
    model: choose('model'),
    effort: choose('effort', adapter.efforts),
    mode: choose(
      'mode',
      adapter.modes?.map(({ id }) => id),
    ),
  };
}
