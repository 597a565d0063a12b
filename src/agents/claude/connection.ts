// Runs Claude for one thread: starts the process, feeds its frames to the translator, and handles the runner's calls.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowOutput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { AgentEvent, Decided, OutgoingMessage } from '../../protocol/events.ts';
import type { Failure, Settings } from '../../protocol/records.ts';
import { type AgentContext, AgentFailure, type Connection, type Inspector } from '../adapter.ts';
import { contentOf } from '../common/attachments.ts';
import { notice } from '../common/notice.ts';
import { withinStartLimit } from '../common/process.ts';
import { accountOf, type Claude, chooseAccount, whyKeyIsUnused } from './account.ts';
import { Callbacks } from './callbacks.ts';
import { catalogOf } from './choices.ts';
import { Cli, type Greeting } from './cli.ts';
import { removeDurableSchedule } from './durable-schedules.ts';
import { inspectorOf } from './inspector.ts';
import { LiveSettings } from './live-settings.ts';
import { capabilityProblem, locateClaude, signInCommand, versionProblem } from './program.ts';
import { promptOf } from './prompt.ts';
import type { ParkedClaude } from './spare.ts';
import { finalOutput, followOutput } from './task-output.ts';
import type { Frame } from './translate/signals.ts';
import { Translator } from './translate/translator.ts';
import { followSteps } from './workflow-steps.ts';

/** Claude gets this long to stop its work, which is a third of the time that the runner allows for closing. */
const STOP_TIMEOUT_MS = 1000;

export class ClaudeConnection implements Connection {
  inspector?: Inspector;
  readonly keeping: Connection['keeping'] = {
    current: () => this.#callbacks.keep,
    mayHoldState: ({ name }) => name.startsWith('mcp__'),
    // Claude gives each command a group of its own, and keeps its language and MCP servers in its own.
    isHelper: ({ isInAgentsGroup }) => isInAgentsGroup,
    savesGrant: () => true,
  };
  readonly #context: AgentContext;
  readonly #program: Claude;
  readonly #translator: Translator;
  readonly #callbacks: Callbacks;
  readonly #settings: LiveSettings;
  /** This is unset while the process is starting or being replaced, and after it has ended. */
  #cli?: Cli;
  /** The messages that Claude has not acknowledged yet, by uuid. */
  readonly #unacknowledged = new Map<string, 'wanted' | 'withdrawn'>();
  #models: Greeting['models'] = [];
  #sessionId?: string;
  #parked?: ParkedClaude;

  static async open(context: AgentContext): Promise<Connection> {
    const program = await chooseAccount(await locateClaude(context.launch), context.launch);
    const connection = new ClaudeConnection(context, program);
    await connection.#resumeOrStartNew();
    return connection;
  }

  private constructor(context: AgentContext, program: Claude) {
    this.#program = program;
    this.#context = context;
    this.#sessionId = context.sessionId;
    this.#parked = context.parked as ParkedClaude | undefined;
    this.#settings = new LiveSettings(context);
    this.#translator = new Translator({
      cwd: context.cwd,
      signInCommand: signInCommand(program.path, context.launch),
      keyNote: whyKeyIsUnused(program),
      now: Date.now,
      emit: (event) => this.#emit(event),
      log: context.log,
      saveAttachment: context.saveAttachment,
      abortTurn: () => this.#inBackground(this.#cli?.controls.interrupt()),
    });
    this.#callbacks = new Callbacks(this.#translator, context);
  }

  async send(message: OutgoingMessage): Promise<void> {
    // Claude never runs the same uuid twice, so each attempt to send a message needs a new one.
    const uuid = randomUUID();
    const prompt = promptOf(await contentOf(message, this.#context), uuid, message);
    if ((this.#settings.needsRestart || this.#callbacks.config.hasBlockedReload) && this.#translator.quiet)
      await this.#restart();
    this.#translator.accept({ type: 'host.sent', uuid, messageId: message.id });
    this.#unacknowledged.set(uuid, 'wanted');
    this.#cli?.send(prompt);
  }

  async withdraw(messageId: string): Promise<void> {
    const uuid = this.#translator.turns.uuidOf(messageId);
    if (!uuid) return;
    if (this.#unacknowledged.has(uuid)) this.#unacknowledged.set(uuid, 'withdrawn');
    await this.#cli?.controls.cancelAsyncMessage(uuid);
  }

  async interrupt(): Promise<void> {
    this.#translator.accept({ type: 'host.interrupted' });
    await this.#cli?.controls.interrupt();
  }

  async stopTask(taskId: string): Promise<void> {
    if (this.#translator.tasks.isWorkflowAgent(taskId))
      throw new Error("Claude cannot stop a single agent of a workflow. Stop the workflow's task instead");
    const schedule = this.#translator.schedules.live.find(({ id }) => id === taskId);
    this.#translator.accept({ type: 'host.task_stopped', taskId });
    if (!schedule) return this.#cli?.controls.stopTask(taskId);
    if (schedule.durable) removeDurableSchedule(this.#context.cwd, taskId);
  }

  async answer(requestId: string, answer: Decided): Promise<void> {
    this.#callbacks.answer(requestId, answer);
  }

  async configure(settings: Settings): Promise<void> {
    // Changing the model or effort makes Claude reload its settings without a hook, which could load untrusted ones.
    const { model, effort } = this.#settings.chosen;
    const waits = (settings.model !== model || settings.effort !== effort) && !this.#callbacks.config.mayReload();
    const now = waits ? { ...settings, model, effort } : settings;
    const refusals = this.#cli ? await this.#settings.change(this.#cli.controls, now) : [];
    if (now !== settings) {
      this.#settings.chosen = settings;
      refusals.push("This folder's hooks, servers or rules have changed since Claude started");
    }
    if (!refusals.length || this.#translator.quiet) return;
    const when = 'Claude restarts with the new settings at the first message after its running work has ended.';
    this.#emit(notice(randomUUID(), 'warning', `${refusals.join('. ')}. ${when}`));
  }

  async close(isWanted: boolean): Promise<void> {
    this.#callbacks.closing = true;
    const cli = this.#cli;
    const { tasks, schedules, quiet } = this.#translator;
    const stops: Promise<unknown>[] = [];
    if (cli && !quiet) {
      this.#translator.accept({ type: 'host.interrupted' });
      stops.push(cli.controls.interrupt({ cancelQueued: true, cancelLoopWakeups: true }));
      stops.push(...tasks.runningIds.map((id) => this.stopTask(id)));
    }
    if (isWanted) stops.push(...schedules.live.map(({ id }) => this.stopTask(id)));
    await Promise.race([Promise.allSettled(stops), sleep(STOP_TIMEOUT_MS, undefined, { ref: false })]);
    await cli?.end();
  }

  async #resumeOrStartNew(): Promise<void> {
    const { throwaway, emit, log } = this.#context;
    const fork = throwaway?.source ?? this.#context.fork;
    if (fork && !this.#sessionId) {
      try {
        await this.#start(fork.sessionId, fork.at);
        return emit({ type: 'forked' });
      } catch (error) {
        log('Claude could not fork', error);
      }
    }
    try {
      await this.#start(this.#sessionId);
    } catch (error) {
      if (!this.#sessionId) throw error;
      // If a new session also fails to start, the old session was not the cause, so its id is kept for the next try.
      await this.#start(undefined);
      this.#context.log('Claude could not resume', error);
      this.#sessionId = undefined;
      this.#emit({ type: 'session.lost' });
    }
  }

  async #start(sessionId: string | undefined, forkAt?: string): Promise<void> {
    const callbacks = this.#callbacks;
    callbacks.config.starting();
    this.#settings.starting();
    const [parked, program] = [this.#parked, this.#program];
    this.#parked = undefined;
    const cli =
      (parked && (await withinStartLimit('Claude', parked.claim(this.#context, program, callbacks)))) ??
      (await Cli.start(this.#context, { program, sessionId, forkAt, settings: this.#settings.chosen, callbacks }));
    const ended = cli.read((frame) => this.#receive(cli, frame));
    const greeting = await withinStartLimit('Claude', usableGreeting(cli, ended)).catch((error) => {
      // This process is ended here, because the caller may start another one in its place.
      void cli.end();
      throw error;
    });

    this.#cli = cli;
    this.inspector = inspectorOf(cli.controls, this.#context);
    this.#models = greeting.models;
    void ended.then((failure) => {
      if (this.#cli !== cli) return;
      this.#cli = undefined;
      this.#exit(failure);
    });
    this.#translator.accept({ type: 'host.crons_restored', crons: greeting.work_in_flight?.session_cron_list ?? [] });
    const account = accountOf(greeting.account ?? {}, this.#program);
    if (account) this.#context.emit({ type: 'account', account });
    const catalog = catalogOf(greeting.models, greeting.commands);
    const settled = this.#settings.started(cli.controls, greeting, sessionId !== undefined).then(
      (defaults) => this.#context.emit({ type: 'catalog', catalog: { ...catalog, defaults } }),
      (error) => {
        this.#context.emit({ type: 'catalog', catalog });
        throw error;
      },
    );
    this.#inBackground(settled);
    // A resumed session restores its old settings, so no message is sent until the thread's own are applied.
    if (sessionId) await withinStartLimit('Claude', Promise.allSettled([settled]));
  }

  async #restart(): Promise<void> {
    const old = this.#cli;
    this.#cli = undefined;
    this.inspector = undefined;
    await old?.end();
    await this.#resumeOrStartNew().catch((error: AgentFailure) => this.#exit(error.failure));
  }

  #receive(cli: Cli, frame: Frame): void {
    const translator = this.#translator;
    if (frame.type !== 'system') {
      translator.accept(frame);
      if (frame.type === 'command_lifecycle') this.#acknowledged(cli, frame.command_uuid);
      if (frame.type === 'user') this.#followWorkflow(cli, Object(frame.tool_use_result));
      const command = frame.type === 'result' && frame.local_command;
      if (command) this.#inBackground(this.#settings.commandRan(cli.controls, command));
      return;
    }
    const problem = frame.subtype === 'init' && capabilityProblem(frame.capabilities);
    if (problem) return this.#exit({ code: 'agent_unavailable', message: problem });
    if (frame.subtype === 'task_notification' && translator.tasks.hasLiveOutput(frame.task_id)) {
      const output = finalOutput(frame.output_file);
      if (output !== undefined) translator.accept({ type: 'host.output_ended', taskId: frame.task_id, output });
    }
    translator.accept(frame);
    if (frame.subtype === 'task_started') this.#followOutput(cli, frame.task_id);
    else if (frame.subtype === 'status' && frame.permissionMode) this.#settings.modeAnnounced(frame.permissionMode);
    else if (frame.subtype === 'commands_changed' && this.#models.length) {
      this.#context.emit({ type: 'catalog', catalog: catalogOf(this.#models, frame.commands) });
    }
  }

  /** A cancel can arrive before its message and have no effect, so it is repeated once Claude has the message. */
  #acknowledged(cli: Cli, uuid: string): void {
    if (this.#unacknowledged.get(uuid) === 'withdrawn') this.#inBackground(cli.controls.cancelAsyncMessage(uuid));
    this.#unacknowledged.delete(uuid);
  }

  #followOutput(cli: Cli, taskId: string): void {
    const isLive = () => this.#cli === cli && this.#translator.tasks.hasLiveOutput(taskId);
    const onText = (text: string) => this.#translator.accept({ type: 'host.output_grew', taskId, text });
    this.#inBackground(followOutput(cli.controls, taskId, isLive, onText));
  }

  #followWorkflow(cli: Cli, { taskType, taskId = '', transcriptDir }: Partial<WorkflowOutput>): void {
    if (taskType !== 'local_workflow' || !transcriptDir) return;
    const translator = this.#translator;
    this.#inBackground(
      followSteps(transcriptDir, {
        isLive: () => this.#cli === cli && translator.tasks.runningIds.includes(taskId),
        knows: (agentId) => translator.tasks.isWorkflowAgent(agentId),
        onStep: (agentId, step) => translator.accept({ type: 'host.workflow_step', agentId, step }),
      }),
    );
  }

  #emit(event: AgentEvent): void {
    // Closing blocks prompts, and Claude's notices about those would only confuse the user.
    if (event.type === 'item.added' && event.item.kind === 'notice' && this.#callbacks.closing) return;
    this.#context.emit(event);
    if (event.type === 'session') this.#sessionId = event.sessionId;
    if (event.type === 'turn.ended') this.#callbacks.turnEnded();
    // Claude reads its credentials only at its start, so it must exit for a new sign-in to take effect.
    if (event.type === 'turn.ended' && event.failure?.code === 'signed_out') {
      queueMicrotask(() => this.#translator.quiet && this.#exit(event.failure));
    }
  }

  /** The runner reacts to `exited` by calling `close`, and then ends any remaining processes. */
  #exit(failure: Failure | undefined): void {
    if (!this.#callbacks.closing) this.#context.emit({ type: 'exited', failure });
  }

  #inBackground(work: Promise<unknown> | undefined): void {
    work?.catch((error) => this.#callbacks.closing || this.#context.log('a call to Claude failed', error));
  }
}

async function usableGreeting(cli: Cli, ended: Promise<Failure>): Promise<Greeting> {
  const greeted = Promise.all([cli.controls.initializationResult(), cli.toolsOffered]).then(
    ([greeting]) => greeting,
    () => cli.end().then(() => ended),
  );
  const greeting = await Promise.race([greeted, ended]);
  if ('code' in greeting) throw new AgentFailure('agent_unavailable', greeting.message);
  const problem = versionProblem(greeting.claude_code_version);
  if (problem) throw new AgentFailure('agent_unavailable', problem);
  return greeting;
}
