// Turns the signals of one Claude session into events. It does no I/O, so tests can feed it recordings.

import { firstTimeFilter } from '../../common/first-times.ts';
import { guarded } from '../../common/guarded.ts';
import { Calls } from './calls.ts';
import { Content } from './content.ts';
import { ContextMeter } from './context-meter.ts';
import { proposedDiff } from './diffs.ts';
import { GoalTracker } from './goal.ts';
import { Notices } from './notices.ts';
import { Outcome } from './outcome.ts';
import { Prompts } from './prompts.ts';
import { Prose } from './prose.ts';
import { requestOf } from './requests.ts';
import { Schedules } from './schedules.ts';
import type {
  AssistantFrame,
  FrameOf,
  Host,
  InitFrame,
  PermissionRequest,
  ResultFrame,
  Signal,
  StreamFrame,
  SystemFrame,
  WorkflowStep,
} from './signals.ts';
import { isSkill, Tasks } from './tasks.ts';
import { Tools } from './tools.ts';
import { Turns } from './turns.ts';
import { Wakes } from './wakes.ts';

export class Translator {
  readonly turns: Turns;
  readonly tasks: Tasks;
  readonly schedules: Schedules;
  readonly prompts: Prompts;

  readonly #host: Host;
  readonly #wakes: Wakes;
  readonly #notices: Notices;
  readonly #prose: Prose;
  readonly #tools: Tools;
  readonly #content: Content;
  readonly #outcome: Outcome;
  readonly #meter: ContextMeter;
  readonly #calls: Calls;
  readonly #goal: GoalTracker;
  readonly #isNewKind = firstTimeFilter();
  readonly #dispatchGuarded: (signal: Signal) => void;
  #sessionId?: string;
  /** The uuid of the root agent's last message, which is also that message's id in the stored session. */
  #checkpoint?: string;

  constructor(host: Host) {
    this.#host = host;
    this.#dispatchGuarded = guarded(host, (signal) => this.#dispatch(signal));
    this.#wakes = new Wakes(host);
    this.#prose = new Prose(host);
    this.#tools = new Tools(host);
    this.#outcome = new Outcome(host);
    this.#meter = new ContextMeter(host);
    this.#calls = new Calls(host);
    this.#goal = new GoalTracker(host);
    this.#notices = new Notices(host);
    this.#content = new Content(host, { prose: this.#prose, tools: this.#tools, notices: this.#notices });
    this.turns = new Turns(host, this.#wakes);
    this.tasks = new Tasks(host, this.#tools, this.#wakes);
    this.schedules = new Schedules(host, this.#wakes);
    this.prompts = new Prompts({ turns: this.turns, tasks: this.tasks, schedules: this.schedules, wakes: this.#wakes });
  }

  /** Whether the process is idle, so that it could end now without losing any work. */
  get quiet(): boolean {
    return !this.turns.busy && !this.#wakes.due && !this.tasks.runningIds.length && !this.schedules.live.length;
  }

  /** This never throws, because one unexpected frame must not end the thread. */
  accept(signal: Signal): void {
    this.#dispatchGuarded(signal);
  }

  #dispatch(signal: Signal): void {
    if ((signal.type === 'assistant' || signal.type === 'user') && !signal.parent_tool_use_id && this.turns.isOpen)
      this.#checkpoint = signal.uuid;
    switch (signal.type) {
      case 'stream_event':
        return this.#onStreamEvent(signal);
      case 'assistant':
        return this.#onAssistant(signal);
      case 'user':
        return this.#onUser(signal);
      case 'system':
        return this.#system(signal);
      case 'result':
        return this.#onResult(signal);
      case 'command_lifecycle':
        this.prompts.lifecycle(signal);
        return this.turns.lifecycle(signal);
      case 'rate_limit_event':
        return this.#outcome.limited(signal, this.turns.isOpen);
      case 'conversation_reset':
        this.#tools.todos.clear();
        this.#meter.set(0);
        return this.#notices.add(signal.uuid, 'info', 'The context was cleared. Claude remembers nothing above this.');
      case 'auth_status':
        return this.#notices.signingIn(signal);
      case 'tool_progress':
      case 'tool_use_summary':
      case 'prompt_suggestion':
        return;
      case 'host.sent':
        return this.turns.sent(signal.uuid, signal.messageId);
      case 'host.interrupted':
        this.#outcome.interrupted = this.turns.isOpen;
        return;
      case 'host.asked':
        return this.#onPermissionRequest(signal.ask);
      case 'host.ask_withdrawn':
        return this.#host.emit({ type: 'request.withdrawn', id: signal.requestId });
      case 'host.prompted':
        return this.prompts.submitted(signal.prompt);
      case 'host.crons_listed':
        return this.schedules.listed(signal.crons, signal.durable);
      case 'host.crons_restored':
        return this.schedules.restored(signal.crons);
      case 'host.task_stopped':
        this.tasks.stopping(signal.taskId);
        return this.schedules.stop(signal.taskId);
      case 'host.workflow_step':
        return this.#onWorkflowStep(signal.agentId, signal.step);
      case 'host.output_grew':
        return this.tasks.outputGrew(signal.taskId, signal.text);
      case 'host.output_ended':
        return this.tasks.outputEnded(signal.taskId, signal.output);
      default:
        return this.#unknown(signal);
    }
  }

  #system(frame: FrameOf<'system'>): void {
    switch (frame.subtype) {
      case 'init':
        return this.#onInit(frame);
      case 'status':
        return this.#status(frame);
      case 'api_retry':
        return this.turns.show() ? this.#outcome.retrying(frame) : undefined;
      case 'task_started':
        if (isSkill(frame) && !frame.tool_use_id) this.turns.showStartedSkill(frame.uuid);
        return this.tasks.started(frame);
      case 'task_updated':
        return this.tasks.updated(frame);
      case 'task_progress':
        return this.tasks.progressed(frame);
      case 'task_notification':
        return this.tasks.notified(frame);
      case 'background_tasks_changed':
        return this.tasks.listed(frame);
      case 'compact_boundary':
        if (frame.compact_metadata.post_tokens) this.#meter.set(frame.compact_metadata.post_tokens);
        return this.#notices.compacted(frame);
      case 'informational':
        if (this.prompts.refused) return;
        if (frame.prevent_continuation) this.#outcome.haltedBy = String(frame.content);
        return this.#notices.informed(frame);
      case 'notification':
        return this.#notices.notified(frame);
      case 'local_command_output':
        return this.#notices.add(frame.uuid, 'info', frame.content);
      case 'model_refusal_fallback':
        this.#content.retract(frame.retracted_message_uuids);
        return this.#notices.add(frame.uuid, 'warning', frame.content);
      case 'model_fallback':
      case 'model_refusal_no_fallback':
        return frame.content ? this.#notices.add(frame.uuid, 'warning', frame.content) : undefined;
      case 'session_writes_lost':
        return this.#notices.once(
          frame.uuid,
          'error',
          'The disk is full, so Claude cannot save its session. Free some disk space.',
        );
      case 'hook_response':
        return this.#notices.hookEnded(frame);
      // The connection handles this frame itself.
      case 'commands_changed':
      // The tool's result also reports a denial, and the other frames have nothing to show.
      case 'permission_denied':
      case 'hook_started':
      case 'hook_progress':
      case 'control_request_progress':
      case 'plugin_install':
      case 'thinking_tokens':
      case 'session_state_changed':
      case 'worker_shutting_down':
      case 'files_persisted':
      case 'memory_recall':
      case 'elicitation_complete':
      case 'ui_invalidate':
      case 'mirror_error':
        return;
      default:
        return this.#unknown(frame);
    }
  }

  #onInit(frame: InitFrame): void {
    this.turns.init(frame);
    this.#outcome.model = frame.model;
    if (frame.session_id !== this.#sessionId) this.#host.emit({ type: 'session', sessionId: frame.session_id });
    this.#sessionId = frame.session_id;
    this.#notices.reportStartProblems(frame);
  }

  #status({ status, compact_result, uuid }: SystemFrame<'status'>): void {
    if (status === 'compacting') this.turns.showStarted(uuid);
    if (status && !this.turns.show()) return;
    if (status === 'compacting') this.#host.emit({ type: 'activity', activity: { kind: 'compacting' } });
    if (compact_result) this.#host.emit({ type: 'activity' });
  }

  #onStreamEvent(frame: StreamFrame): void {
    if (frame.parent_tool_use_id || !this.turns.show()) return;
    this.#prose.stream(frame);
    const { event, abandoned_blocks: abandoned } = frame;
    if (event.type === 'message_start') this.#calls.began(event.message);
    else if (event.type === 'message_delta') this.#calls.wrote(event.usage.output_tokens);
    if (event.type === 'message_start') this.#meter.callStarted(event.message.usage);
    else if (event.type === 'message_delta') this.#meter.callEnded(event.usage.output_tokens);
    // Text that the user saw before a Stop is kept, although the model forgets it.
    else if (abandoned && !this.#outcome.interrupted) this.#prose.abandon(abandoned.from_block_index);
  }

  #onAssistant(frame: AssistantFrame): void {
    if (frame.agent_id || frame.parent_tool_use_id) {
      if (frame.agent_id) this.#calls.began(frame.message, frame.agent_id);
      if (frame.agent_id && this.tasks.isSubagent(frame.agent_id)) this.#content.add(frame);
    } else if (!this.turns.show()) this.#host.log('Claude spoke outside a turn', frame);
    // The error's text is not shown here, because the result frame repeats it.
    else if (frame.error) this.#outcome.errored(frame.error);
    else this.#content.add(frame);
    this.#goal.commandRan(frame);
  }

  #onUser(frame: FrameOf<'user'>): void {
    const { content } = frame.message;
    for (const block of typeof content === 'string' ? [] : content) {
      if (block.type !== 'tool_result') continue;
      const call = this.#tools.finish(block, frame.tool_use_result, this.#outcome.interrupted);
      if (call && !block.is_error) this.schedules.called(call, frame.tool_use_result);
    }
    if (!frame.parent_tool_use_id) this.prompts.echoed(frame);
    this.#goal.judged(frame);
  }

  #onWorkflowStep(agentId: string, step: WorkflowStep): void {
    if (step.type === 'assistant') return this.#content.add({ ...step, agent_id: agentId } as AssistantFrame);
    if (step.type !== 'user' || typeof step.message.content === 'string') return;
    for (const block of step.message.content)
      if (block.type === 'tool_result') this.#tools.finish(block, step.toolUseResult, false);
  }

  #onPermissionRequest(ask: PermissionRequest): void {
    const taskId = ask.agentID && this.tasks.askerOf(ask.agentID);
    const call = this.#tools.find(ask.toolUseID);
    const diff = proposedDiff(ask.tool, ask.input, this.#host.cwd, ask.before);
    if (!ask.agentID) this.turns.show();
    if (call && diff) this.#tools.propose(call, diff);
    const request = requestOf(ask, this.#host.cwd, { taskId, itemId: call?.itemId, diff });
    this.#host.emit({ type: 'request.opened', request });
  }

  #onResult(frame: ResultFrame): void {
    this.turns.showStarted(frame.uuid);
    this.prompts.segmentEnded(frame);
    this.#outcome.spend(frame);
    this.#goal.turnEnded(frame, this.tasks.runningIds.length > 0);
    this.#meter.segmentEnded(frame, this.#outcome.model);
    this.turns.endSegment(() => ({ ...this.#outcome.end(frame), checkpoint: this.#checkpoint }));
    this.#checkpoint = undefined;
    this.#outcome.reset();
    this.#content.turnEnded();
  }

  /** The parameter is `never`, so that a frame type added by a new SDK fails the build until it is handled. */
  #unknown(frame: never): void {
    const { type, subtype } = frame as { type?: string; subtype?: string };
    if (this.#isNewKind(`${type}/${subtype}`)) this.#host.log('Claude sent an unknown kind of frame', frame);
  }
}
