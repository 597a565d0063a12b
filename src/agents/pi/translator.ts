// Turns Pi's frames into events, and the runner's calls into Pi's commands. It does no I/O.

import type { Activity } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import type { MessageContent } from '../common/attachments.ts';
import { notice } from '../common/notice.ts';
import { modelId } from './catalog.ts';
import { Dialogs } from './dialogs.ts';
import {
  type Command,
  type CompactionEnd,
  checkpointOf,
  compactionCall,
  type Frame,
  type Message,
  type Model,
  type Ports,
  type Response,
  type State,
  textOf,
  type UiRequest,
} from './frames.ts';
import { Inbox, type Waiting } from './inbox.ts';
import { Tools } from './tools.ts';
import { Turn } from './turn.ts';

const DIALOGS = new Set(['select', 'confirm', 'input', 'editor']);
/** Only these can be checkpoints. Other messages are stored in another form, or may belong to the next turn. */
const STORED_ROLES = new Set(['user', 'assistant', 'toolResult']);
const MAX_CAUSE_CHARS = 120;

export class Translator {
  readonly dialogs: Dialogs;
  model?: Model;
  readonly #ports: Ports;
  readonly #inbox: Inbox;
  readonly #tools: Tools;
  #turn?: Turn;
  /** True from the start of a run until `agent_settled`. One run can hold several turns. */
  #running = false;
  #compacting = false;
  /** This is set while a slash command executes, which keeps its turn open even without a run. */
  #command?: object;
  /** True if the next user message is the echo of the prompt that started this run. */
  #expectsEcho = false;
  /** True between the start of a step and the model's reply. Messages in that time are input for the reply. */
  #readingInput = false;
  #needsCause = false;

  constructor(ports: Ports) {
    this.#ports = ports;
    this.#inbox = new Inbox(ports);
    this.#tools = new Tools(ports);
    this.dialogs = new Dialogs(ports, this.#tools);
  }

  /** With `streamingBehavior`, Pi itself decides whether to start a run or to queue, which avoids a race. */
  prompt(id: string, steer: boolean, { text, images }: MessageContent): void {
    const message = this.#inbox.add(id, steer);
    const command = {
      type: 'prompt',
      message: text,
      images: images.map(({ base64, mediaType }) => ({ type: 'image', data: base64, mimeType: mediaType })),
      streamingBehavior: steer ? 'steer' : 'followUp',
    };
    this.#ports.write(command, (response) => this.#prompted(message, text, response));
  }

  /** Pi runs an extension's command immediately, and answers only when the command has finished. */
  runCommand(id: string, command: Command): void {
    if (this.#turn && command.type === 'compact') {
      const reason = 'Pi cannot compact while it works. Send /compact when the turn has ended.';
      return this.#ports.emit({ type: 'message.returned', id, reason });
    }
    const token = {};
    this.#deliver(id, true);
    this.#command = token;
    this.#ports.write(command, ({ success, error }) => {
      if (!success) this.#turn?.fail(error ?? 'The command failed.');
      this.#endUnlessRunning(token);
    });
  }

  withdraw(id: string): void {
    const message = this.#inbox.find(id);
    if (!message) return;
    message.unwanted = true;
    if (message.queuedText !== undefined) return this.#clearQueue();
    // A dialog or a compaction can block a prompt before its run starts, so both are cancelled.
    this.dialogs.dismissAll();
    if (this.#compacting && !this.#turn) this.#ports.write({ type: 'abort' });
  }

  interrupt(): void {
    if (this.#turn) this.#turn.stopping = true;
    this.#ports.write({ type: 'abort' });
    this.dialogs.dismissAll();
  }

  read(frame: Exclude<Frame, Response>): void {
    const { emit, now } = this.#ports;
    switch (frame.type) {
      case 'agent_start':
        this.#running = true;
        // An abort that was sent before the run started had no effect, so it is repeated.
        if (this.#openTurn().stopping) this.#ports.write({ type: 'abort' });
        return;
      case 'agent_settled':
        return this.#settled(frame.aborted);
      case 'turn_start':
        this.#readingInput = true;
        return;
      case 'message_start':
        return this.#messageStarted(frame.message);
      case 'message_update':
        return this.#turn?.replyGrew(frame.assistantMessageEvent);
      case 'message_end':
        return this.#messageEnded(frame.message);
      case 'tool_execution_start':
      case 'tool_execution_update':
      case 'tool_execution_end':
        return this.#turn && this.#tools.read(frame, this.#turn.stopping);
      case 'queue_update':
        return this.#inbox.queuesChanged(frame);
      case 'extension_ui_request':
        return this.#uiRequest(frame);
      case 'extension_error':
        return this.#notice('warning', `The extension ${frame.extensionPath} failed: ${frame.error}`);
      case 'compaction_start':
      case 'summarization_retry_attempt_start':
        this.#compacting = true;
        return emit({ type: 'activity', activity: { kind: 'compacting' } });
      case 'compaction_end':
        return this.#compacted(frame);
      case 'auto_retry_start':
      case 'summarization_retry_scheduled': {
        const { errorMessage: reason, attempt, maxAttempts, delayMs } = frame;
        if (frame.type === 'auto_retry_start') this.#turn?.dropReply();
        const activity: Activity = { kind: 'retrying', reason, attempt, maxAttempts, retryAt: now() + delayMs };
        return emit({ type: 'activity', activity });
      }
      case 'agent_end':
      case 'turn_end':
      case 'auto_retry_end':
      case 'summarization_retry_finished':
      case 'entry_appended':
      case 'session_info_changed':
      case 'thinking_level_changed':
        return;
      default:
        return this.#ports.log('unknown frame', (frame satisfies never as Frame).type);
    }
  }

  #prompted(message: Waiting, text: string, { success, error, data }: Response): void {
    if (!success) return this.#inbox.returnMessage(message, `Pi refused the message: ${error}`);
    const disposition = (data as { disposition?: string } | undefined)?.disposition;
    if (disposition === 'queued') {
      this.#inbox.queued(message, text);
      if (message.unwanted) this.#clearQueue();
      return;
    }
    this.#inbox.remove(message);
    this.#deliver(message.id, message.steer || disposition === 'handled');
    if (disposition === 'handled') return this.#endUnlessRunning(this.#command);
    this.#running = true;
    this.#expectsEcho = true;
  }

  #deliver(id: string, joins: boolean): void {
    if (this.#turn && joins) this.#ports.emit({ type: 'message.delivered', id });
    else this.#startTurn([id]);
  }

  #startTurn(messageIds: string[]): Turn {
    this.#endTurn(false);
    const turn = new Turn(this.#ports);
    this.#turn = turn;
    this.#needsCause = messageIds.length === 0;
    this.#ports.emit({ type: 'turn.started', id: turn.id, messageIds });
    return turn;
  }

  #openTurn(): Turn {
    return this.#turn ?? this.#startTurn([]);
  }

  #endTurn(aborted: boolean): void {
    const turn = this.#turn;
    if (!turn) return;
    this.#turn = undefined;
    this.#command = undefined;
    // The end of a turn withdraws its requests, so the user could no longer answer these dialogs.
    this.dialogs.dismissAll();
    turn.end(aborted);
  }

  /** Asks for Pi's state first, because the command may have started a run that Pi has not announced yet. */
  #endUnlessRunning(command: object | undefined): void {
    const turn = this.#turn;
    this.#ports.write({ type: 'get_state' }, ({ data }) => {
      if (this.#command !== command) return;
      this.#command = undefined;
      if (turn !== this.#turn || this.#running || (data as State | undefined)?.isStreaming) return;
      this.#endTurn(turn?.stopping ?? false);
    });
  }

  #settled(aborted: boolean): void {
    this.#running = false;
    this.#expectsEcho = false;
    this.#readingInput = false;
    if (aborted || !this.#command) this.#endTurn(aborted);
    // An abort does not clear Pi's queue, and the queued messages would run after some later prompt.
    if (this.#inbox.queuedOnes().length) this.#clearQueue();
  }

  #clearQueue(): void {
    const queued = this.#inbox.queuedOnes();
    this.#ports.write({ type: 'clear_queue' }, () => {
      // Pi may have dequeued a message without echoing it yet, so wait for the end of the run that is stopping.
      if (this.#running && this.#turn?.stopping) return;
      for (const message of queued) this.#inbox.returnMessage(message);
    });
  }

  #messageStarted(message: Message): void {
    if (message.role === 'assistant') {
      this.#readingInput = false;
      this.#needsCause = false;
      this.#turn?.replyStarted();
    } else if (message.role === 'user' && this.#expectsEcho) {
      this.#expectsEcho = false;
    } else if (message.role === 'user' || message.role === 'custom') {
      const ours = message.role === 'user' ? this.#inbox.accept(textOf(message.content)) : undefined;
      if (ours) this.#deliver(ours.id, ours.steer);
      else this.#fromExtension(message);
    }
  }

  #fromExtension({ role, content, display }: Message): void {
    if (this.#readingInput && this.#turn?.answered) this.#startTurn([]);
    const text = role === 'user' || display ? textOf(content).trim() : '';
    const line = firstChars(text, MAX_CAUSE_CHARS).split('\n', 1)[0];
    const explained = this.#needsCause ? this.#turn : undefined;
    this.#needsCause = false;
    if (explained) {
      const cause = { text: line || 'An extension woke the agent', taskIds: [] };
      this.#ports.emit({ type: 'turn.cause', id: explained.id, cause });
    }
    if (text && !(explained && text === line)) this.#notice('info', text);
  }

  #messageEnded(message: Message): void {
    const { role, usage } = message;
    if (usage) this.#turn?.count(checkpointOf(message), usage, this.model && modelId(this.model));
    if (this.#turn && STORED_ROLES.has(role)) this.#turn.checkpoint = checkpointOf(message);
    if (role !== 'assistant') return;
    this.#turn?.replyEnded(message);
    if (usage?.totalTokens) this.#context(usage.totalTokens);
  }

  #compacted({ result, errorMessage, willRetry }: CompactionEnd): void {
    this.#compacting = false;
    this.#ports.emit({ type: 'activity' });
    if (willRetry) this.#turn?.dropReply();
    if (result?.usage) this.#turn?.count(compactionCall(result), result.usage);
    if (result?.estimatedTokensAfter) this.#context(result.estimatedTokensAfter);
    if (result) this.#notice('info', 'The conversation was compacted.');
    else if (errorMessage && !this.#command) this.#notice('warning', errorMessage);
  }

  #uiRequest(frame: UiRequest): void {
    const { method, message, notifyType } = frame;
    if (method === 'notify' && message) {
      this.#notice(notifyType === 'warning' || notifyType === 'error' ? notifyType : 'info', message);
    } else if (DIALOGS.has(method)) {
      this.dialogs.open(frame);
      if (this.#turn?.stopping) this.dialogs.dismissAll();
    }
  }

  #context(usedTokens: number): void {
    this.#ports.emit({ type: 'context', context: { usedTokens, windowTokens: this.model?.contextWindow } });
  }

  #notice(level: 'info' | 'warning' | 'error', text: string): void {
    this.#ports.emit(notice(this.#ports.newId(), level, text));
  }
}
