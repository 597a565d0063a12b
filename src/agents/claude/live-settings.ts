// Keeps a process's model, effort and permission mode in step with the user's choice, in both directions.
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
  /** Only a new process can do exactly as chosen. */
  needsRestart = false;
  #resolved: Settings = {};
  #mode?: string;
  /** Claude announces a change of mode also when we asked for it. */
  #echoes: string[] = [];

  constructor(context: AgentContext) {
    this.#context = context;
    this.chosen = context.settings;
  }

  /** A process is about to start. What it announces before its greeting is no choice of the user's. */
  starting(): void {
    this.#mode = undefined;
  }

  /** Takes a resumed session off the choices that it had and the thread has not. Returns Claude's defaults. */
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

  /** Returns what Claude refused, in its own words. */
  async change(controls: Controls, next: Settings): Promise<string[]> {
    const { model, effort, mode } = next;
    const previous = this.chosen;
    this.chosen = next;
    const refusals: string[] = [];
    const attempt = async (key: keyof Settings, set: () => Promise<unknown>) => {
      if (next[key] === previous[key]) return;
      // A live process can only go back to Claude's default, not to that of the user's settings.
      if (next[key] === undefined) this.needsRestart = true;
      await set().catch((error) => refusals.push(messageOf(error)));
    };
    await attempt('mode', () => this.#setMode(controls, mode ?? 'default'));
    await attempt('model', () => controls.setModel(model));
    // A move to `xhigh` is no change of level, and would leave Ultracode on.
    const ultracode = effort === ULTRACODE;
    await attempt('effort', () =>
      controls.applyFlagSettings({ effortLevel: ultracode ? 'xhigh' : ((effort as EffortLevel) ?? null), ultracode }),
    );
    // A process that was started to bypass permissions keeps that power.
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

  /** /model and /effort last only as long as the process, unless they become the thread's choice. */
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
