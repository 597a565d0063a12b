// The translator's input and its host. Fields that the SDK leaves untyped are declared as CLI 2.1.358 sends them.
import type {
  CanUseTool,
  ModelUsage,
  SDKAssistantMessage,
  SDKMessage,
  SDKPartialAssistantMessage,
  SDKResultMessage,
  SDKSystemMessage,
  SessionCronSummary,
} from '@anthropic-ai/claude-agent-sdk';
import type { AgentEvent } from '../../../protocol/events.ts';
import type { Attachment, Diff } from '../../../protocol/records.ts';

export type InitFrame = SDKSystemMessage & { user_message_uuids?: string[] };
export type ResultFrame = SDKResultMessage & {
  model_usage_since_last_result?: Record<string, ModelUsage>;
  local_command?: string;
};
export type StreamFrame = SDKPartialAssistantMessage & { abandoned_blocks?: { from_block_index: number } };
export type AssistantFrame = SDKAssistantMessage & {
  local_command_outcome?: { kind: string };
  local_command_run?: { command: string; args: string };
};
export interface LifecycleFrame {
  type: 'command_lifecycle';
  command_uuid: string;
  state: string;
  wakeup_source?: WakeupSource;
}
export type WakeupSource = 'schedule_wakeup' | 'loop_wakeup';

export type Frame =
  | Exclude<SDKMessage, SDKSystemMessage | SDKResultMessage | SDKPartialAssistantMessage | SDKAssistantMessage>
  | InitFrame
  | ResultFrame
  | StreamFrame
  | AssistantFrame
  | LifecycleFrame
  | { type: 'system'; subtype: 'model_fallback'; uuid: string; content: string }
  | { type: 'system'; subtype: 'ui_invalidate'; uuid: string };
export type FrameOf<Type extends Frame['type']> = Extract<Frame, { type: Type }>;
export type SystemFrame<Subtype extends FrameOf<'system'>['subtype']> = Extract<Frame, { subtype: Subtype }>;

export type ToolInput = Record<string, unknown>;
export interface Call {
  itemId: string;
  name: string;
  input: ToolInput;
  /** The subagent that made the call, if any. */
  taskId?: string;
  /** The diff that the user was asked to approve. */
  proposed?: Diff;
}

export type Cron = SessionCronSummary & { next_fire_at?: number; loop?: boolean };
/** `isOwn` is true if this session created the schedule. */
export type DurableCron = Cron & { isOwn: boolean };

export type PermissionRequest = Omit<Parameters<CanUseTool>[2], 'signal'> & {
  tool: string;
  input: ToolInput;
  /** The content of the file to be edited. It is `null` for a new file, and `undefined` if it cannot be read. */
  before?: string | null;
};

/** A message in the file of a workflow's agent. The file's other records are metadata. */
export type WorkflowStep =
  | Pick<AssistantFrame, 'type' | 'uuid' | 'message'>
  | (Pick<FrameOf<'user'>, 'type' | 'message'> & { toolUseResult?: unknown });

/** The CLI's frames, plus what the connection did or learned in other ways, all in the order in which they happened. */
export type Signal =
  | Frame
  | { type: 'host.sent'; uuid: string; messageId: string }
  | { type: 'host.interrupted' }
  | { type: 'host.asked'; ask: PermissionRequest }
  | { type: 'host.ask_withdrawn'; requestId: string }
  /** The prompt that is about to start a segment. Only a hook can see it. */
  | { type: 'host.prompted'; prompt: string }
  /** `durable` holds the schedules in the project's file. It is unset if that file cannot be read. */
  | { type: 'host.crons_listed'; crons: Cron[]; durable?: DurableCron[] }
  | { type: 'host.crons_restored'; crons: Cron[] }
  | { type: 'host.task_stopped'; taskId: string }
  | { type: 'host.workflow_step'; agentId: string; step: WorkflowStep }
  | { type: 'host.output_grew'; taskId: string; text: string }
  /** This comes just before the frame that ends the task. */
  | { type: 'host.output_ended'; taskId: string; output: string };

export interface Host {
  cwd: string;
  /** The command that the user would type to sign in. */
  signInCommand: string;
  /** Explains why an exported API key is not being used. */
  keyNote?: string;
  now(): number;
  emit(event: AgentEvent): void;
  log(message: string, detail?: unknown): void;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
  /** Ends the open turn with Claude's own interrupt. */
  abortTurn(): void;
}

/** Reads an argument defensively: a model can put anything there, and we see it before Claude validates it. */
export const stringIn = (input: ToolInput, key: string): string | undefined =>
  typeof input[key] === 'string' ? input[key] : undefined;
