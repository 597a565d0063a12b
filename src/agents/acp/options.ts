// Tracks the models, efforts, modes and commands that the agent offers, and which of them are selected.
import type { Catalog } from '../../protocol/agents.ts';
import type { Choice, Settings } from '../../protocol/records.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';
import type { Host } from './frames.ts';

/** Settings are applied in this order, because the available efforts and modes depend on the model. */
export const SETTINGS = ['model', 'effort', 'mode'] as const;
type Key = (typeof SETTINGS)[number];

const CATEGORIES = { model: 'model', effort: 'thought_level', mode: 'mode' };

interface Selector {
  current?: string;
  choices: Choice[];
  /** This is unset for protocol 1's older lists of modes and models, which predate config options. */
  configId?: string;
}

export class Options {
  readonly selectors: { [Name in Key]?: Selector } = {};
  /** False until the user's settings are applied. Only a change while this is true was made by the agent itself. */
  isSettled = false;
  /** The settings that a new session started with. */
  defaults?: Settings;
  #commands?: Catalog['commands'];
  #lastCatalogJson = '';
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  get current(): Settings {
    return Object.fromEntries(SETTINGS.map((key) => [key, this.selectors[key]?.current]));
  }

  get hasCommands(): boolean {
    return this.#commands !== undefined;
  }

  /** Reads the options from any answer or update that contains some of them. */
  take({ configOptions, modes, models, availableCommands, currentModeId }: Fields): void {
    const before = this.current;
    const { selectors } = this;
    if (modes) selectors.mode = listed(fields(modes).currentModeId, fields(modes).availableModes, 'id');
    if (models) selectors.model = listed(fields(models).currentModelId, fields(models).availableModels, 'modelId');
    if (Array.isArray(configOptions)) this.#takeConfig(list(configOptions));
    if (Array.isArray(availableCommands)) this.#commands = list(availableCommands).flatMap(commandOf);
    if (selectors.mode) selectors.mode.current = string(currentModeId) ?? selectors.mode.current;
    if (!this.isSettled) return;
    const changed = Object.entries(this.current).filter(([key, value]) => value && value !== before[key as Key]);
    if (changed.length) this.#host.emit({ type: 'settings.changed', settings: Object.fromEntries(changed) });
    this.report();
  }

  report(): void {
    const { model, effort, mode } = this.selectors;
    // ACP lists the efforts only for the current model, so every model is shown with those.
    const efforts = effort?.choices.map(({ id }) => id) ?? [];
    const models = model?.choices.map((choice) => ({ ...choice, efforts })) ?? [];
    const catalog = { models, modes: mode?.choices ?? [], commands: this.#commands ?? [], defaults: this.defaults };
    const json = JSON.stringify(catalog);
    if (json !== this.#lastCatalogJson) this.#host.emit({ type: 'catalog', catalog });
    this.#lastCatalogJson = json;
    this.#host.emit({ type: 'settings.resolved', settings: this.current });
  }

  #takeConfig(options: Fields[]): void {
    for (const key of SETTINGS) {
      const selects = options.filter(({ type }) => type === 'select');
      const option =
        selects.find(({ category }) => category === CATEGORIES[key]) ??
        selects.find(({ id, configId }) => (configId ?? id) === key);
      const values = list(option?.options).flatMap((entry) => (entry.options ? list(entry.options) : entry));
      const configId = string(option?.configId ?? option?.id);
      if (option) this.selectors[key] = { ...listed(option.currentValue, values, 'value'), configId };
      else if (this.selectors[key]?.configId) delete this.selectors[key];
    }
  }
}

function listed(current: unknown, entries: unknown, idField: string): Selector {
  const choices = list(entries).flatMap((entry) => {
    const id = string(entry[idField]);
    return id ? { id, label: string(entry.name) ?? id, description: string(entry.description) } : [];
  });
  return { current: string(current), choices };
}

function commandOf({ name, description, input }: Fields): Catalog['commands'] {
  if (typeof name !== 'string') return [];
  return [{ name, description: string(description) ?? '', argumentHint: string(fields(input).hint) }];
}
