// Translates the output of one session. OpenCode makes one assistant message for each model step.
import type { AssistantMessage, Part, Todo, ToolPart } from '@opencode-ai/sdk/v2/client';
import type { Failure } from '../../protocol/records.ts';
import { modelFailure } from '../common/model-failure.ts';
import { addedOutput } from '../common/output.ts';
import { StreamedTexts } from '../common/streamed-texts.ts';
import { planEntriesOf } from '../common/tool-call.ts';
import { SIGN_IN } from './facts.ts';
import { reasonOf, type SessionError, type TranscriptPorts } from './frames.ts';
import { describeTool, metadataOf, toolItemId, toolOutcome } from './tools.ts';

export class Transcript {
  readonly taskId?: string;
  step?: AssistantMessage;
  /** True if the user has asked to cancel the current run. */
  stopping = false;
  lastText = '';
  readonly #ports: TranscriptPorts;
  #texts: StreamedTexts;
  /** The parts that are streaming, by id. A delta does not say what kind of part it belongs to. */
  readonly #streaming = new Map<string, { id: string; kind: 'text' | 'reasoning'; taskId?: string }>();
  readonly #tools = new Map<string, { input?: string; output: string; ended?: boolean }>();
  #error?: SessionError;
  #nextIdleIsEarly = false;
  #planId?: string;

  constructor(ports: TranscriptPorts, taskId?: string) {
    this.#ports = ports;
    this.taskId = taskId;
    this.#texts = new StreamedTexts(ports.emit);
  }

  /** Whether the model has given its final answer, so that only a new message can continue the session. */
  get answered(): boolean {
    const { finish, error, summary } = this.step ?? {};
    return Boolean(
      finish && !error && !summary && finish !== 'tool-calls' && finish !== 'unknown' && !this.#tools.size,
    );
  }

  get aborted(): boolean {
    return !this.answered && (this.stopping || (this.step?.error ?? this.#error)?.name === 'MessageAbortedError');
  }

  /** An error does not count as a failure if the model still gave an answer afterwards. */
  get failure(): Failure | undefined {
    const error = this.step?.error ?? this.#error;
    if (!error || this.answered || this.aborted) return undefined;
    const status = error.name === 'APIError' ? error.data.statusCode : undefined;
    return modelFailure(
      { status: error.name === 'ProviderAuthError' ? 401 : status, message: reasonOf(error) },
      SIGN_IN,
    );
  }

  isNewStep(info: AssistantMessage): boolean {
    return info.id !== this.step?.id && !info.time.completed;
  }

  beginStep(info: AssistantMessage): void {
    this.step = info;
    this.#error = undefined;
    this.#nextIdleIsEarly = false;
    this.#texts = new StreamedTexts(this.#ports.emit);
    this.#streaming.clear();
    this.#tools.clear();
  }

  /** Returns whether this update completes the step. */
  updateStep(info: AssistantMessage): boolean {
    if (info.id !== this.step?.id) return false;
    const completes = !this.step.time.completed && Boolean(info.time.completed);
    this.step = info;
    return completes;
  }

  noteError(error: SessionError): void {
    this.#error = error;
    this.#nextIdleIsEarly = true;
  }

  /** After an error or abort, OpenCode reports idle both before and after closing the step. Only the last counts. */
  isReallyIdle(): boolean {
    const early = this.#nextIdleIsEarly && this.step !== undefined && !this.step.time.completed;
    this.#nextIdleIsEarly = false;
    return !early;
  }

  /** Forgets the state of the run that has ended. */
  reset(): void {
    this.step = undefined;
    this.stopping = false;
    this.lastText = '';
    this.#error = undefined;
    this.#planId = undefined;
    this.#streaming.clear();
  }

  delta(partId: string, text: string): void {
    const item = this.#streaming.get(partId);
    if (item) this.#texts.append(item, text);
  }

  part(part: Part): void {
    // OpenCode resends old parts when it prunes them, and a compaction's summary is meant only for the model.
    if (!this.step || part.messageID !== this.step.id || this.step.summary) return;
    if (part.type === 'tool') return this.#tool(part);
    if (part.type !== 'text' && part.type !== 'reasoning') return;
    const item = { id: part.id, kind: part.type, taskId: this.taskId };
    if (!part.time?.end) return void this.#streaming.set(part.id, item);
    this.#streaming.delete(part.id);
    this.#texts.finish(item, part.text, this.#error ? 'cancelled' : 'completed');
    if (part.type === 'text') this.lastText = part.text;
  }

  /** A retry asks the model again, so its unfinished text is dropped. */
  retrying(): void {
    for (const id of this.#streaming.keys()) this.#texts.drop(id);
    this.#streaming.clear();
  }

  todos(todos: Todo[]): void {
    const entries = planEntriesOf(todos);
    if (this.#planId) return this.#ports.emit({ type: 'item.updated', id: this.#planId, patch: { entries } });
    this.#planId = this.#ports.newId();
    const item = { id: this.#planId, kind: 'plan', status: 'completed', taskId: this.taskId, entries } as const;
    this.#ports.emit({ type: 'item.added', item });
  }

  #tool(part: ToolPart): void {
    const { emit, cwd } = this.#ports;
    const id = toolItemId(part);
    const known = this.#tools.get(id);
    const call = known ?? { output: '' };
    this.#tools.set(id, call);
    // A `todowrite` call is hidden, because the to-do list itself is shown instead.
    if (call.ended || part.tool === 'todowrite') return;
    const described = describeTool(part, cwd);
    if (!known) {
      emit({ type: 'item.added', item: { id, kind: 'tool', status: 'running', taskId: this.taskId, ...described } });
    } else if (described.input !== call.input) {
      emit({ type: 'item.updated', id, patch: described });
    }
    call.input = described.input;
    const patch = toolOutcome(part, this.stopping, this.#ports);
    const { output } = metadataOf(part);
    call.ended = patch !== undefined;
    if (patch) emit({ type: 'item.updated', id, patch });
    else if (typeof output === 'string' && output !== call.output) {
      emit({ type: 'item.appended', id, text: addedOutput(call.output, output) });
      call.output = output;
    }
  }
}
