import { RANK, type Ranks, rankOf } from '../../protocol/ranks.ts';
import type { Settings } from '../../protocol/records.ts';
import { AgentFailure } from '../adapter.ts';
import type { Fields } from '../common/fields.ts';
import { addNotice, type Host } from './frames.ts';
import { type Options, SETTINGS } from './options.ts';
import { reasonIn } from './outcome.ts';

type Request = (method: string, params: Fields) => Promise<Fields>;

/**
 * Returns the values for the settings that the user has not chosen. A resumed session may have kept its old settings,
 * so `known`, the defaults of the last new session, wins. Those can be stale, so they never replace a mode that asks.
 */
export function defaultsFor({ current, selectors }: Options, known: Settings = {}, ranks?: Ranks): Settings {
  const offered = (key: keyof Settings) => selectors[key]?.choices.find(({ id }) => id === known[key])?.id;
  return {
    model: offered('model') ?? current.model,
    effort: known.effort ?? current.effort,
    mode: rankOf(ranks, current.mode) === RANK.asks ? current.mode : (offered('mode') ?? current.mode),
  };
}

/** Returns a function that applies the user's settings to the agent's session. */
export function settingsSetter(options: Options, defaults: Settings, protocol: 1 | 2, host: Host, request: Request) {
  async function set(key: (typeof SETTINGS)[number], chosen?: string): Promise<void> {
    const selector = options.selectors[key];
    const value = chosen ?? defaults[key];
    if (!value || value === selector?.current) return;
    const ids = selector?.choices.map(({ id }) => id) ?? [];
    const isListed = ids.includes(value);
    // Efforts depend on the model, so the chosen effort may be left over from another model.
    if (key === 'effort' && !isListed) {
      if (chosen)
        addNotice(host, 'warning', `This model has no effort "${value}", so it runs with its default effort.`);
      return;
    }
    const refuse = (reason: string) => {
      const fix = ids.length ? `Choose one of: ${ids.slice(0, 20).join(', ')}.` : `Leave the ${key} at its default.`;
      const message = `${host.label} cannot use the ${key} "${value}" (${reason}). ${fix}`;
      return new AgentFailure(key === 'model' ? 'unknown_model' : 'agent_error', message);
    };
    if (!selector) throw refuse('it offers no choice');
    const { configId } = selector;
    const call = configId
      ? request('session/set_config_option', { configId, value, type: protocol === 2 ? 'id' : undefined })
      : request(`session/set_${key}`, { [`${key}Id`]: value });
    const result = await call.catch((error) => {
      throw error instanceof AgentFailure ? error : refuse(reasonIn(error));
    });
    selector.current = value;
    options.take(result);
  }

  return async (settings: Settings): Promise<void> => {
    options.isSettled = false;
    for (const key of SETTINGS) await set(key, settings[key]);
    options.isSettled = true;
    options.report();
  };
}
