// Finds out what would be lost with an agent's process, so that the rules do not release it too soon.
import type { Connection } from '../agents/adapter.ts';
import { type AgentEvent, isSlashCommand, KEEPS, type Keep, type NewItem } from '../protocol/events.ts';
import { TOOL_SERVER } from '../protocol/tools.ts';
import type { Clock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import type { AgentTraits } from './left-running.ts';

/** This is well before the earliest release, and late enough that turns in quick succession share one check. */
const FIRST_CHECK_MS = 1000;
const RECHECK_MS = 15_000;
/** An agent can report a tool call a little after it has started the call's process. */
const REPORT_DELAY_MS = 2000;

export interface KeepingParts {
  clock: Clock;
  log: Log;
  /** Whether the agent has left a process running. Undefined means that this system cannot tell. */
  hasLeftRunning(traits: AgentTraits): Promise<boolean | undefined>;
  emit(event: AgentEvent): void;
}

export class Keeping {
  /** The adapter's own knowledge. It is set once the agent has started. */
  agent: Connection['keeping'];
  readonly #parts: KeepingParts;
  /** Reasons that hold until the process ends. */
  readonly #lasting = new Set<Keep>();
  #reported?: Keep;
  #turnStartedAt?: number;
  #toolsUsedSince = Infinity;
  #cancelCheck?: () => void;
  #hasEnded = false;

  constructor(parts: KeepingParts) {
    this.#parts = parts;
  }

  /** A slash command can change a setting that only this process has. */
  sent(text: string): void {
    if (isSlashCommand(text)) this.#lasting.add('state');
  }

  /** Call this before the agent gets the answer. */
  allowedAlways(requestId: string): void {
    if (!this.agent?.savesGrant?.(requestId)) this.#lasting.add('work');
  }

  /** Call this before the event is passed on, so that the rules know what the agent holds by the time that it rests. */
  follow(event: AgentEvent): void {
    if (event.type === 'turn.started') this.#turnStartedAt = this.#parts.clock.now();
    else if (event.type === 'item.added' && event.item.kind === 'tool') this.#toolUsed(event.item);
    else if (event.type === 'turn.ended') this.#turnStartedAt = undefined;
    const mayRest = event.type === 'turn.ended' || event.type === 'task.ended';
    // Until the check has shown otherwise, any tool may have left a process running.
    if (mayRest) this.#report(this.#toolsUsedSince < Infinity ? 'work' : this.#reported);
    if (mayRest || event.type === 'catalog') this.#plan(FIRST_CHECK_MS);
  }

  end(): void {
    this.#hasEnded = true;
    this.#cancelCheck?.();
  }

  #toolUsed(tool: Extract<NewItem, { kind: 'tool' }>): void {
    const earliest = Math.max(this.#turnStartedAt ?? 0, this.#parts.clock.now() - REPORT_DELAY_MS);
    this.#toolsUsedSince = Math.min(this.#toolsUsedSince, earliest);
    // Afterturn's own tools keep their state in the daemon.
    if (tool.category === 'delegation' || tool.name.replace(/^mcp__/, '').startsWith(`${TOOL_SERVER}_`)) return;
    if (this.agent?.mayHoldState?.(tool) ?? tool.category === 'other') this.#lasting.add('state');
  }

  #plan(delayMs: number): void {
    this.#cancelCheck?.();
    if (this.#hasEnded) return;
    this.#cancelCheck = this.#parts.clock.after(delayMs, () => {
      // The end of the open turn plans another check.
      if (this.#turnStartedAt === undefined) void this.#check();
    });
  }

  async #check(): Promise<void> {
    const planned = this.#cancelCheck;
    const traits = { toolsUsedSince: this.#toolsUsedSince, isHelper: this.agent?.isHelper };
    const hasUsedTools = this.#toolsUsedSince < Infinity;
    const hasLeftRunning = await this.#parts.hasLeftRunning(traits).catch((error: unknown) => {
      this.#parts.log('could not list what an agent left running', error);
      return hasUsedTools;
    });
    if (planned !== this.#cancelCheck) return;
    if (hasLeftRunning) this.#plan(RECHECK_MS);
    this.#report(hasLeftRunning ? 'work' : hasLeftRunning === undefined && hasUsedTools ? 'state' : undefined);
  }

  #report(forProcesses?: Keep): void {
    if (this.#hasEnded) return;
    const reasons = new Set([...this.#lasting, this.agent?.current?.(), forProcesses]);
    const keep = KEEPS.findLast((level) => reasons.has(level));
    if (keep !== this.#reported) this.#parts.emit({ type: 'keep', keep });
    this.#reported = keep;
  }
}
