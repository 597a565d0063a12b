// One Claude process, driven through the Agent SDK.

import type { ChildProcess } from 'node:child_process';
import { PassThrough } from 'node:stream';
import type {
  EffortLevel,
  HookCallback,
  McpServerStatus,
  Options,
  PermissionMode,
  Query,
  SDKControlInitializeResponse,
  SDKUserMessage,
  query as sdkQuery,
} from '@anthropic-ai/claude-agent-sdk';
import { messageOf } from '../../protocol/errors.ts';
import type { Failure, Settings } from '../../protocol/records.ts';
import { TOOL_SERVER, TOOLS } from '../../protocol/tools.ts';
import type { AgentContext } from '../adapter.ts';
import { exitOf } from '../common/process.ts';
import type { Located } from '../discovery.ts';
import type { Cron, Frame } from './translate/signals.ts';

/** Adds the calls that SDK 0.3.358 has but does not declare. test/claude runs each of them against the real CLI. */
export interface Controls extends Query {
  interrupt(options?: { cancelQueued: true; cancelLoopWakeups: true }): ReturnType<Query['interrupt']>;
  cancelAsyncMessage(uuid: string): Promise<boolean>;
  getTaskOutput(taskId: string): Promise<{ output: string; total_bytes: number }>;
  claimSession(claim: { cwd: string; permission_mode?: string; sdk_mcp_servers: string[] }): Promise<unknown>;
  getSettings(): Promise<KnownSettings>;
  getMcpStatus(options: {
    withConfigErrors: true;
  }): Promise<{ mcpServers: McpServerStatus[]; configErrors?: string[] }>;
  getSkillsDialog(): Promise<{ skills: { name: string; description: string; source: string; state: string }[] }>;
  mcpAuthenticate(server: string): Promise<{ authUrl?: string }>;
  initializationResult(): Promise<Greeting>;
}

interface SettingsFile {
  model?: string;
  env?: Record<string, string>;
  permissions?: { defaultMode?: string };
}

export interface KnownSettings {
  applied: { model: string; effort?: string | null; ultracode?: boolean };
  effective?: SettingsFile;
  sources?: { source: string; settings: SettingsFile }[];
}

export type Greeting = SDKControlInitializeResponse & {
  current_permission_mode?: string;
  work_in_flight?: { session_cron_list?: Cron[] };
};

const HOOKS = ['ConfigChange', 'UserPromptSubmit', 'Stop'] as const;

export interface CliCallbacks extends Required<Pick<Options, 'canUseTool' | 'onElicitation'>> {
  hooks: Record<(typeof HOOKS)[number], HookCallback>;
}

export interface CliStart {
  /** Without these, the process is a spare that waits for `claim`. */
  callbacks?: CliCallbacks;
  program: Located;
  sessionId?: string;
  /** If set, Claude continues in a copy of the session that ends with this message. */
  forkAt?: string;
  settings: Settings;
}

export class Cli {
  readonly controls: Controls;
  toolsOffered?: Promise<unknown>;
  readonly #input = new PassThrough({ objectMode: true });
  #callbacks?: CliCallbacks;
  #child?: ChildProcess;
  #exit?: Promise<Failure>;

  /** The SDK is large, so the runner loads it only when it first starts Claude. */
  static async start(context: AgentContext, start: CliStart): Promise<Cli> {
    return new Cli((await import('@anthropic-ai/claude-agent-sdk')).query, context, start);
  }

  private constructor(
    query: typeof sdkQuery,
    context: AgentContext,
    { program, sessionId, forkAt, settings, callbacks }: CliStart,
  ) {
    this.#callbacks = callbacks;
    // A daemon started inside a Claude session inherits these variables, but this Claude is not part of that session.
    const { CLAUDECODE, CLAUDE_CODE_ENTRYPOINT, ...env } = program.env;
    const options: Options = {
      cwd: context.cwd,
      env,
      resume: sessionId,
      resumeSessionAt: forkAt,
      forkSession: forkAt !== undefined || (sessionId !== undefined && context.throwaway !== undefined),
      model: settings.model,
      effort: settings.effort as EffortLevel | undefined,
      permissionMode: settings.mode as PermissionMode | undefined,
      allowDangerouslySkipPermissions: settings.mode === 'bypassPermissions',
      systemPrompt: { type: 'preset', preset: 'claude_code' },
      includePartialMessages: true,
      forwardSubagentText: true,
      perTaskStopAffordance: true,
      askWhenAutoModeCannotCheck: true,
      // `replay-user-messages` echoes input, the only sign that a task's notification has joined a running turn.
      extraArgs: { 'replay-user-messages': null, 'thinking-display': 'summarized', 'enable-auth-status': null },
      canUseTool: async (...args) => this.#owner.canUseTool(...args),
      onElicitation: async (...args) => this.#owner.onElicitation(...args),
      hooks: Object.fromEntries(HOOKS.map((name) => [name, [{ hooks: [this.#hook(name)] }]])),
      // A name without a script extension stops the SDK from putting an interpreter before the arguments.
      pathToClaudeCodeExecutable: 'claude',
      spawnClaudeCodeProcess: ({ args, env }) => {
        const child = context.spawn(program.path, [...context.launch.args, ...args], { env, cwd: context.cwd });
        this.#child = child;
        this.#exit = exitOf(child, 'Claude');
        return child;
      },
    };
    if (!callbacks) options.extraArgs = { ...options.extraArgs, 'await-claim': null };
    if (context.throwaway) options.tools = [];
    if (context.catalogOnly || context.throwaway) {
      Object.assign(options, { persistSession: false, strictMcpConfig: true, settings: { disableAllHooks: true } });
      // Claude rejects settings on stdin if the profile has its own `--settings`. These hold no secret.
      options.settingsDelivery = 'argv';
      options.env = { ...env, CLAUDE_CODE_DISABLE_CRON: '1' };
    }
    const readOnly = TOOLS.filter(({ annotations }) => annotations.readOnlyHint);
    // The SDK's `allowedTools` option logs a warning at every start, so the flag is passed directly.
    if (context.tools || (!callbacks && context.launch.delegates))
      options.extraArgs = {
        ...options.extraArgs,
        allowedTools: readOnly.map(({ name }) => `mcp__${TOOL_SERVER}__${name}`).join(),
      };
    this.controls = query({ prompt: this.#input, options }) as Controls;
    this.#offerTools(context);
  }

  /** This uses the control channel, because a spare process gets its thread's credential only after its start. */
  #offerTools({ tools, log }: AgentContext): void {
    this.toolsOffered =
      tools &&
      this.controls
        .setMcpServers({ [tools.name]: { type: 'http', url: tools.url, headers: tools.headers } })
        .catch((error) => log('Claude did not accept the tools', error));
  }

  get #owner(): CliCallbacks {
    if (!this.#callbacks) throw new Error('This process has no thread yet.');
    return this.#callbacks;
  }

  #hook(name: (typeof HOOKS)[number]): HookCallback {
    return async (...args) => (this.#callbacks ? this.#callbacks.hooks[name](...args) : {});
  }

  /** Gives a spare its folder, with the request that the SDK's `prewarm` makes. Rejects if Claude refuses the folder. */
  async claim(context: AgentContext, callbacks: CliCallbacks): Promise<void> {
    this.#callbacks = callbacks;
    await this.controls.initializationResult();
    await this.controls.claimSession({ cwd: context.cwd, permission_mode: context.settings.mode, sdk_mcp_servers: [] });
    this.#offerTools(context);
  }

  send(message: SDKUserMessage): void {
    this.#input.write(message);
  }

  /** Reads all frames until the process ends. Resolves with the failure to report if the exit was not requested. */
  async read(onFrame: (frame: Frame) => void): Promise<Failure> {
    try {
      for await (const frame of this.controls) onFrame(frame);
    } catch (error) {
      // The SDK throws on any unclean exit, but the process's exit code and stderr explain it better.
      if (!this.#exit) return { code: 'agent_unavailable', message: `Claude did not start: ${messageOf(error)}` };
    }
    this.#child?.kill('SIGTERM');
    return this.#exit as Promise<Failure>;
  }

  /** On SIGTERM, Claude kills its shells and saves its session. Closing stdin would let it keep working instead. */
  async end(): Promise<void> {
    this.#child?.kill('SIGTERM');
    await this.#exit;
    this.controls.close();
  }
}
