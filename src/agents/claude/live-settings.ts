// Keeps the process's model, effort and permission mode in sync with the user's choice, in both directions.
import type { EffortLevel, PermissionMode } from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/records.ts';
import type { AgentContext } from '../adapter.ts';
import { ULTRACODE } from './choices.ts';
import type { Controls, Greeting, KnownSettings } from './cli.ts';
import { defaultsOf } from './defaults.ts';

export class LiveSettings {
  readonly #context: AgentContext;
  chosen: Settings;
  /** True if the running process cannot apply the chosen settings exactly. */
  needsRestart = false;
  #resolved: Settings = {};
  #mode?: string;
  /** The mode changes that we requested. Claude announces these too, and they must not be taken for its own. */
  #echoes: string[] = [];

  constructor(context: AgentContext) {
    this.#context = context;
    this.chosen = context.settings;
  }

  /** Call this before a process starts. Any mode that it announces before its greeting is then ignored. */
  starting(): void {
    this.#mode = undefined;
  }

  /** Resets the settings that a resumed session restored but the thread has not chosen. Returns Claude's defaults. */
  async started(controls: Controls, greeting: Greeting, isResumed: boolean): Promise<Settings> {
    const { chosen } = this;
    this.needsRestart = false;
    this.#mode = greeting.current_permission_mode ?? chosen.mode ?? 'default';
    this.#echoes = [];
    const known = await controls.getSettings();
    const { named, ...defaults } = defaultsOf(known, greeting, this.#context.launch);
    const logged = (error: unknown) => this.#context.log('Claude did not go back to its default', error);
    if (isResumed && !chosen.model && known.applied.model !== defaults.model)
      await controls.setModel(named).catch(logged);
    if (isResumed && !chosen.mode && this.#mode === 'plan')
      await this.#setMode(controls, defaults.mode ?? 'default').catch(logged);
    const { model, effort, mode } = await this.#report(controls, isResumed ? undefined : known);
    return {
      model: chosen.model ? defaults.model : model,
      effort: chosen.model || chosen.effort ? undefined : effort,
      mode: chosen.mode ? defaults.mode : mode,
    };
  }

  /** Applies the settings, and returns Claude's error message for each one that it refused. */
  async change(controls: Controls, next: Settings): Promise<string[]> {
    const { model, effort, mode } = next;
    const previous = this.chosen;
    this.chosen = next;
    const refusals: string[] = [];
    const attempt = async (key: keyof Settings, set: () => Promise<unknown>) => {
      if (next[key] === previous[key]) return;
      // A running process can return only to Claude's built-in default, not to the default in the user's settings.
      if (next[key] === undefined) this.needsRestart = true;
      await set().catch((error) => refusals.push(messageOf(error)));
    };
    await attempt('mode', () => this.#setMode(controls, mode ?? 'default'));
    await attempt('model', () => controls.setModel(model));
    // `ultracode` is always sent, because switching to `xhigh` alone would leave it on.
    const ultracode = effort === ULTRACODE;
    await attempt('effort', () =>
      controls.applyFlagSettings({ effortLevel: ultracode ? 'xhigh' : ((effort as EffortLevel) ?? null), ultracode }),
    );
    // A process that was started with permission bypass keeps that ability, so leaving the mode needs a restart.
    if (refusals.length || (previous.mode === 'bypassPermissions' && mode !== previous.mode)) this.needsRestart = true;
    await this.#report(controls);
    return refusals;
  }

  modeAnnounced(mode: string): void {
    if (this.#echoes[0] === mode) this.#echoes.shift();
    else if (this.#mode !== undefined && mode !== this.#mode) {
      this.#mode = mode;
      this.#adopt({ mode });
      this.#context.emit({ type: 'settings.resolved', settings: { mode } });
    }
  }

  /** /model and /effort last only as long as the process, so their result is saved as the thread's choice. */
  async commandRan(controls: Controls, command: string): Promise<void> {
    const before = this.#resolved;
    const now = await this.#report(controls);
    if ((command === 'model' || command === 'effort') && now[command] !== before[command]) {
      this.#adopt({ [command]: now[command] });
    }
  }

  async #setMode(controls: Controls, mode: string): Promise<void> {
    if (mode === this.#mode) return;
    this.#echoes.push(mode);
    try {
      this.#mode = (await controls.setPermissionMode(mode as PermissionMode))?.mode ?? mode;
    } catch (error) {
      this.#echoes.pop();
      throw error;
    }
  }

  #adopt(settings: Settings): void {
    this.chosen = { ...this.chosen, ...settings };
    this.#context.emit({ type: 'settings.changed', settings });
  }

  async #report(controls: Controls, known?: KnownSettings): Promise<Settings> {
    const { model, effort, ultracode } = (known ?? (await controls.getSettings())).applied;
    this.#resolved = { model, effort: ultracode ? ULTRACODE : (effort ?? undefined), mode: this.#mode };
    this.#context.emit({ type: 'settings.resolved', settings: this.#resolved });
    return this.#resolved;
  }
}
