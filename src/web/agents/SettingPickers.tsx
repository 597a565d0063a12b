import { ChevronDown, Gauge, type LucideIcon, Shield, Sparkle } from 'lucide-react';
import type { Catalog } from '../../protocol/agents.ts';
import type { Choice, Settings } from '../../protocol/records.ts';
import { choiceFromDaemon, fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { humanized } from '../ui/format.ts';
import type { Loaded } from '../ui/hooks.ts';
import { MenuButton, type MenuEntry } from '../ui/Menu.tsx';
import { effortChoice } from './efforts.ts';

/** A value of `null` resets the setting to the agent's default. */
export type SettingsChange = { [Key in keyof Settings]?: string | null };

interface Props {
  catalog: Loaded<Catalog>;
  settings: SettingsChange;
  resolved: Settings;
  onOpen(): void;
  onChange(change: SettingsChange): void;
}

export function SettingPickers({ catalog, settings, resolved, onOpen, onChange }: Props) {
  const { models = [], modes = [], defaults = {} } = catalog.value ?? {};
  const listed = (name?: string) =>
    (models.find(({ id }) => id === name) ?? models.find(({ resolvesTo }) => name && resolvesTo === name))?.id ?? name;
  const model = listed(settings.model ?? resolved.model ?? defaults.model);
  // The agent's default effort belongs to its default model, so it does not apply once another model is chosen.
  const own = { ...defaults, model: listed(defaults.model), ...(settings.model && { effort: undefined }) };
  const efforts = (models.find(({ id }) => id === model) ?? models[0])?.efforts ?? [];

  function choose(key: keyof Settings, id: string | null) {
    const newEfforts = key === 'model' ? models.find((each) => each.id === id)?.efforts : undefined;
    const losesEffort = settings.effort && newEfforts && !newEfforts.includes(settings.effort);
    onChange({ [key]: id, ...(losesEffort && { effort: null }) });
  }

  function picker(key: keyof Settings, label: string, icon: LucideIcon, choices: Choice[]) {
    const current = key === 'model' ? model : (settings[key] ?? resolved[key] ?? own[key]);
    if (catalog.value && !choices.length && !(key === 'effort' ? settings.effort : current)) return null;
    const nameOf = (value?: string) =>
      choices.find(({ id }) => id === value)?.label ??
      (key === 'model'
        ? value
        : value && (key === 'effort' ? effortChoice(value).label : fromDaemon(humanized(value))));
    const entries = (): MenuEntry[] => [
      {
        label: t("Agent's default"),
        description: own[key] && t('Uses {name}', { name: nameOf(own[key]) ?? '' }),
        checked: !settings[key],
        run: () => choose(key, null),
      },
      ...choices.map(({ id, ...choice }) => ({ ...choice, checked: id === settings[key], run: () => choose(key, id) })),
      ...(catalog.error ? [catalog.error] : catalog.value ? [] : [t('Asking the agent…')]),
    ];
    return (
      <MenuButton className={`setting setting-${key}`} side="top" {...{ label, icon, entries, onOpen }}>
        <span className="truncate">{nameOf(current) ?? t('Default')}</span>
        <ChevronDown />
      </MenuButton>
    );
  }

  return (
    <>
      {picker('model', t('Model'), Sparkle, models)}
      {picker('effort', t('Effort'), Gauge, efforts.map(effortChoice))}
      {picker('mode', t('Permissions'), Shield, modes.map(choiceFromDaemon))}
    </>
  );
}
