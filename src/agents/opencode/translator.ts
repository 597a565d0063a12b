// Turns the server's events for one session and its subagents into Afterturn's events. It does no I/O.
import type { AssistantMessage, SessionStatus } from '@opencode-ai/sdk/v2/client';
import { addUsage } from '../../protocol/add-usage.ts';
import type { Usage } from '../../protocol/records.ts';
import { notice } from '../common/notice.ts';
import { type Frame, type Ports, reasonOf, type SessionError } from './frames.ts';
import { Inbox } from './inbox.ts';
import { Requests } from './requests.ts';
import { Subagents } from './subagents.ts';
import { Transcript } from './transcript.ts';
import { callOf, modelOf } from './usage.ts';

export class Translator {
  readonly inbox: Inbox;
  readonly requests: Requests;
  readonly subagents: Subagents;
  sessionId?: string;
  readonly #ports: Ports;
  readonly #root: Transcript;
  #turnId?: string;
  /** The usage since the last turn ended, including the steps of subagents. */
  #usage?: Usage;

  constructor(ports: Ports) {
    this.#ports = ports;
    this.#root = new Transcript(ports);
    this.inbox = new Inbox(ports);
    this.requests = new Requests(ports);
    this.subagents = new Subagents(ports);
  }

  get inTurn(): boolean {
    return this.#turnId !== undefined;
  }

  get working(): boolean {
    return this.inTurn || this.inbox.hasSent || this.subagents.anyRunning;
  }

  stopping(): void {
    this.#root.stopping = this.inTurn;
    this.subagents.stopping();
  }

  /** Frames about other sessions are ignored. */
  read(frame: Frame): void {
    const { sessionID = '' } = frame.properties;
    const isRoot = sessionID === this.sessionId;
    const transcript = isRoot ? this.#root : this.subagents.transcriptOf(sessionID);
    if (!transcript) return;
    switch (frame.type) {
      case 'message.part.delta':
        return transcript.delta(frame.properties.partID, frame.properties.delta);
      case 'message.part.updated': {
        const { part } = frame.properties;
        transcript.part(part);
        if (isRoot) this.inbox.partStored(part);
        if (part.type === 'tool' && part.messageID === transcript.step?.id)
          this.subagents.toolUpdated(part, transcript);
        return;
      }
      case 'message.updated': {
        const { info } = frame.properties;
        if (info.role === 'assistant') this.#stepUpdated(info, transcript);
        else if (isRoot) this.inbox.stored(info);
        return;
      }
      case 'message.removed':
        return this.inbox.removed(frame.properties.messageID);
      case 'session.status':
        return this.#status(frame.properties.status, sessionID, transcript);
      case 'session.error':
        return frame.properties.error && this.#error(frame.properties.error, transcript);
      case 'session.compacted':
        if (isRoot) this.#ports.emit(notice(this.#ports.newId(), 'info', 'The conversation was compacted.'));
        return;
      case 'todo.updated':
        return transcript.step && transcript.todos(frame.properties.todos);
      case 'permission.asked':
        return transcript.step && this.requests.permissionAsked(frame.properties, transcript.taskId);
      case 'question.asked':
        return transcript.step && this.requests.questionAsked(frame.properties, transcript.taskId);
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        return this.requests.closed(frame.properties.requestID);
    }
  }

  #stepUpdated(info: AssistantMessage, transcript: Transcript): void {
    if (transcript.isNewStep(info)) {
      if (transcript.taskId) this.subagents.markRunning(transcript.taskId);
      else this.#rootStepBegins(info);
      transcript.beginStep(info);
    } else if (transcript.updateStep(info)) {
      this.#count(info, transcript === this.#root);
    }
  }

  /** One busy period can hold several turns, because OpenCode answers a waiting message without going idle first. */
  #rootStepBegins(info: AssistantMessage): void {
    const { emit } = this.#ports;
    const { sent, wakes } = this.inbox.takeUpTo(info.parentID);
    const isNewWork = sent.length ? sent.some(({ steer }) => !steer) : wakes.length > 0;
    if (isNewWork && this.#root.answered) this.#endTurn();
    if (this.#turnId) {
      for (const { id } of sent) emit({ type: 'message.delivered', id });
      if (wakes.length) emit({ type: 'due', due: false });
    } else {
      this.#root.reset();
      this.#turnId = info.id;
      const cause = sent.length ? undefined : this.subagents.causeOf(wakes);
      emit({ type: 'turn.started', id: info.id, messageIds: sent.map(({ id }) => id), cause });
    }
    const settings = { model: modelOf(info), effort: info.variant ?? 'default', mode: info.agent };
    if (info.summary) emit({ type: 'activity', activity: { kind: 'compacting' } });
    else emit({ type: 'settings.resolved', settings });
  }

  #count(info: AssistantMessage, isRoot: boolean): void {
    const { input, output, cache } = info.tokens;
    const { call, usage } = callOf(info);
    const { outputTokens } = usage;
    const model = modelOf(info);
    this.#usage = addUsage(this.#usage, { ...usage, model: isRoot ? model : undefined });
    this.#ports.emit({ type: 'used', call, usage });
    const usedTokens = info.summary ? output : input + outputTokens + cache.read + cache.write;
    if (isRoot && usedTokens)
      this.#ports.emit({ type: 'context', context: { usedTokens, windowTokens: this.#ports.windowTokens(model) } });
  }

  #error(error: SessionError, transcript: Transcript): void {
    transcript.noteError(error);
    // This means that the prompt was refused. A model's errors have specific names, or come during a step.
    if (transcript === this.#root && !transcript.step && error.name === 'UnknownError')
      this.inbox.refused(`OpenCode refused the message: ${reasonOf(error)}`);
  }

  #status(status: SessionStatus, sessionId: string, transcript: Transcript): void {
    const { emit } = this.#ports;
    const { taskId } = transcript;
    if (status.type === 'retry') {
      const { message: reason, attempt, next: retryAt } = status;
      transcript.retrying();
      if (taskId) emit({ type: 'task.progress', id: taskId, progress: `Retrying: ${reason}` });
      else emit({ type: 'activity', activity: { kind: 'retrying', reason, attempt, retryAt } });
    }
    if (status.type !== 'idle' || !transcript.isReallyIdle()) return;
    this.requests.sessionIdle(sessionId);
    if (taskId) return this.subagents.idle(taskId);
    const { aborted, stopping, failure } = transcript;
    this.#endTurn();
    this.inbox.idle(aborted || stopping || failure ? { reason: failure?.message } : undefined);
  }

  #endTurn(): void {
    const { aborted, failure, step } = this.#root;
    this.#root.reset();
    if (!this.#turnId) return;
    const status = aborted ? 'cancelled' : failure ? 'failed' : 'completed';
    const event = {
      type: 'turn.ended',
      id: this.#turnId,
      status,
      failure,
      usage: this.#usage,
      checkpoint: step?.id,
    } as const;
    this.#turnId = undefined;
    this.#usage = undefined;
    this.#ports.emit(event);
  }
}
