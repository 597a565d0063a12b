// Keeps a process's model, effort and permission mode in step with the user's choice, in both directions.
import type { EffortLevel, PermissionMode } from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../../protocol/errors.ts';
import type { Settings } from '../../protocol/records.ts';
import type { AgentContext } from '../adapter.ts';
import type { Controls } from './cli.ts';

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

  async started(controls: Controls, mode: string | undefined): Promise<void> {
    this.needsRestart = false;
    this.#mode = mode;
    this.#echoes = [];
    await this.#report(controls);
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
    await attempt('effort', () => controls.applyFlagSettings({ effortLevel: (effort as EffortLevel) ?? null }));
    // A process that was started to bypass permissions keeps that power.
    if (refusals.length || (previous.mode === 'bypassPermissions' && mode !== previous.mode)) this.needsRestart = true;
    await this.#report(controls);
    return refusals;
  }

  modeAnnounced(mode: string): void {
    if (this.#echoes[0] === mode) this.#echoes.shift();
    else if (mode !== this.#mode) {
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

  async #report(controls: Controls): Promise<Settings> {
    const { model, effort } = (await controls.getSettings()).applied;
    this.#resolved = { model, effort: effort ?? undefined, mode: this.#mode };
    this.#context.emit({ type: 'settings.resolved', settings: this.#resolved });
    return this.#resolved;
  }
}
