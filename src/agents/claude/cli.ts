// One Claude process, driven through the Agent SDK.
import type { ChildProcess } from 'node:child_process';
import { PassThrough } from 'node:stream';
import {
  type EffortLevel,
  type Options,
  type PermissionMode,
  type Query,
  query,
  type SDKControlInitializeResponse,
  type SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../../protocol/errors.ts';
import type { Failure, Settings } from '../../protocol/records.ts';
import { type AgentContext, AgentFailure } from '../adapter.ts';
import { missingAdvice, programOf } from './program.ts';
import type { Cron, Frame } from './translate/signals.ts';

/** With the calls that SDK 0.3.358 has and does not declare. test/claude runs each against the real CLI. */
export interface Controls extends Query {
  interrupt(options?: { cancelQueued: true; cancelLoopWakeups: true }): ReturnType<Query['interrupt']>;
  cancelAsyncMessage(uuid: string): Promise<boolean>;
  getTaskOutput(taskId: string): Promise<{ output: string; total_bytes: number }>;
  getSettings(): Promise<{ applied: { model: string; effort?: string | null } }>;
  initializationResult(): Promise<Greeting>;
}

export type Greeting = SDKControlInitializeResponse & {
  current_permission_mode?: string;
  work_in_flight?: { session_cron_list?: Cron[] };
};

export interface CliStart extends Required<Pick<Options, 'canUseTool' | 'hooks'>> {
  sessionId?: string;
  settings: Settings;
}

const MOST_STDERR_CHARS = 1000;

export class Cli {
  readonly controls: Controls;
  readonly #context: AgentContext;
  readonly #input = new PassThrough({ objectMode: true });
  #child?: ChildProcess;
  #exited: Promise<unknown> = Promise.resolve();
  #stderr = '';
  #notFound = false;

  constructor(context: AgentContext, { sessionId, settings, canUseTool, hooks }: CliStart) {
    const program = programOf(context.launch);
    if (!program) throw new AgentFailure('agent_unavailable', missingAdvice(context.launch));
    this.#context = context;
    // A daemon that was started from within a Claude session inherits these, but this Claude is no part of it.
    const { CLAUDECODE, CLAUDE_CODE_ENTRYPOINT, ...env } = context.launch.env;
    const options: Options = {
      cwd: context.cwd,
      env,
      resume: sessionId,
      model: settings.model,
      effort: settings.effort as EffortLevel | undefined,
      permissionMode: settings.mode as PermissionMode | undefined,
      allowDangerouslySkipPermissions: settings.mode === 'bypassPermissions',
      systemPrompt: { type: 'preset', preset: 'claude_code' },
      includePartialMessages: true,
      forwardSubagentText: true,
      perTaskStopAffordance: true,
      askWhenAutoModeCannotCheck: true,
      // Only the echo of input shows a task's end joining a running turn.
      extraArgs: { 'replay-user-messages': null, 'thinking-display': 'summarized' },
      canUseTool,
      hooks,
      // A name with no script extension keeps the SDK from putting an interpreter before the arguments.
      pathToClaudeCodeExecutable: 'claude',
      spawnClaudeCodeProcess: ({ args, env }) => this.#spawn(program, args, env),
    };
    if (context.catalogOnly) {
      Object.assign(options, { persistSession: false, strictMcpConfig: true, settings: { disableAllHooks: true } });
      options.env = { ...env, CLAUDE_CODE_DISABLE_CRON: '1' };
    }
    this.controls = query({ prompt: this.#input, options }) as Controls;
  }

  send(message: SDKUserMessage): void {
    this.#input.write(message);
  }

  /** The one reader. Resolves when the process has ended, with what to tell the user if nobody asked for that. */
  async read(onFrame: (frame: Frame) => void): Promise<Failure> {
    try {
      for await (const frame of this.controls) onFrame(frame);
      return this.#failure('it exited');
    } catch (error) {
      return this.#failure(messageOf(error));
    }
  }

  /** On SIGTERM Claude kills its shells and saves its session. At the end of its input it would finish its work first. */
  async end(): Promise<void> {
    this.#child?.kill('SIGTERM');
    await this.#exited;
    this.controls.close();
  }

  #spawn(program: string, args: string[], env: Record<string, string | undefined>) {
    const child = this.#context.spawn(program, [...this.#context.launch.args, ...args], { env });
    this.#child = child;
    this.#exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve));
    child.once('error', (error: NodeJS.ErrnoException) => {
      this.#notFound = error.code === 'ENOENT';
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-MOST_STDERR_CHARS);
    });
    return child;
  }

  #failure(reason: string): Failure {
    if (this.#notFound) return { code: 'agent_unavailable', message: missingAdvice(this.#context.launch) };
    const { signalCode, exitCode } = this.#child ?? {};
    const how = signalCode ? `was ended by ${signalCode}` : exitCode ? `exited with code ${exitCode}` : 'stopped';
    const said = signalCode ? '' : this.#stderr.trim() || (exitCode ? '' : reason);
    const message = `Claude ${how}${said && `: ${said.replace(/\.$/, '')}`}. The next message starts it again.`;
    return { code: 'agent_exited', message };
  }
}
