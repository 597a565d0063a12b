// The agent's models, efforts, modes and commands, and the calls that choose among them.
import type { Catalog } from '../../protocol/agents.ts';
import type { Choice, Settings } from '../../protocol/records.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';
import type { Surroundings } from './frames.ts';

/** In the order to set them, since a model brings its own efforts and modes. */
export const SETTINGS = ['model', 'effort', 'mode'] as const;
type Key = (typeof SETTINGS)[number];

const CATEGORIES = { model: 'model', effort: 'thought_level', mode: 'mode' };

interface Selector {
  current?: string;
  choices: Choice[];
  /** Absent for the lists of protocol 1 that came before config options. */
  configId?: string;
}

export class Options {
  readonly selectors: { [Name in Key]?: Selector } = {};
  /** Until then, and while a choice is being set, a change is not the agent's own doing. */
  isSettled = false;
  /** What a new session began with. */
  defaults?: Settings;
  #commands?: Catalog['commands'];
  #told = '';
  readonly #around: Surroundings;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  get current(): Settings {
    return Object.fromEntries(SETTINGS.map((key) => [key, this.selectors[key]?.current]));
  }

  get hasCommands(): boolean {
    return this.#commands !== undefined;
  }

  /** From any answer or update that carries some of them. */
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
    if (changed.length) this.#around.emit({ type: 'settings.changed', settings: Object.fromEntries(changed) });
    this.report();
  }

  report(): void {
    const { model, effort, mode } = this.selectors;
    // The protocol lists efforts for the present model alone.
    const efforts = effort?.choices.map(({ id }) => id) ?? [];
    const models = model?.choices.map((choice) => ({ ...choice, efforts })) ?? [];
    const catalog = { models, modes: mode?.choices ?? [], commands: this.#commands ?? [], defaults: this.defaults };
    const told = JSON.stringify(catalog);
    if (told !== this.#told) this.#around.emit({ type: 'catalog', catalog });
    this.#told = told;
    this.#around.emit({ type: 'settings.resolved', settings: this.current });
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
