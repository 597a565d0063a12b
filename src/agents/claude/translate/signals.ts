// What the translator reads and whom it tells. Fields that the SDK leaves untyped are as CLI 2.1.358 sends them.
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
import type { Attachment } from '../../../protocol/records.ts';

export type InitFrame = SDKSystemMessage & { user_message_uuids?: string[] };
export type ResultFrame = SDKResultMessage & {
  model_usage_since_last_result?: Record<string, ModelUsage>;
  local_command?: string;
};
export type StreamFrame = SDKPartialAssistantMessage & { abandoned_blocks?: { from_block_index: number } };
export type AssistantFrame = SDKAssistantMessage & { local_command_outcome?: { kind: string } };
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
export type Cron = SessionCronSummary & { next_fire_at?: number; loop?: boolean };
/** `isOwn`: this session made it. */
export type DurableCron = Cron & { isOwn: boolean };

export type Ask = Omit<Parameters<CanUseTool>[2], 'signal'> & {
  tool: string;
  input: ToolInput;
  /** The file that an edit would change: `null` when there is none yet, absent when it cannot be read. */
  before?: string | null;
};

/** A record in the file of a workflow's agent. Other types of record are bookkeeping. */
export type WorkflowStep =
  | Pick<AssistantFrame, 'type' | 'uuid' | 'message'>
  | (Pick<FrameOf<'user'>, 'type' | 'message'> & { toolUseResult?: unknown });

/** The CLI's frames, and what the connection did or learned by other ways, in the one order in which they happened. */
export type Signal =
  | Frame
  | { type: 'host.sent'; uuid: string; messageId: string }
  | { type: 'host.interrupted' }
  | { type: 'host.asked'; ask: Ask }
  | { type: 'host.ask_withdrawn'; requestId: string }
  /** The prompt that is about to start a segment. Only a hook sees it. */
  | { type: 'host.prompted'; prompt: string }
  /** `durable` is the project's file, unless that cannot be read. */
  | { type: 'host.crons_listed'; crons: Cron[]; durable?: DurableCron[] }
  | { type: 'host.crons_restored'; crons: Cron[] }
  | { type: 'host.task_stopped'; taskId: string }
  | { type: 'host.workflow_step'; agentId: string; step: WorkflowStep }
  | { type: 'host.output_grew'; taskId: string; text: string }
  /** Comes just before the task's end. */
  | { type: 'host.output_ended'; taskId: string; output: string };

export interface Host {
  cwd: string;
  /** What the user would type to sign in. */
  signInCommand: string;
  /** Why an exported key is no way to sign in. */
  keyNote?: string;
  now(): number;
  emit(event: AgentEvent): void;
  log(message: string, detail?: unknown): void;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
  /** Ends the open turn through the agent's own interrupt. */
  abortTurn(): void;
}

/** A model can put anything in a tool's arguments, and they reach us before Claude has checked them. */
export const stringIn = (input: ToolInput, key: string): string | undefined =>
  typeof input[key] === 'string' ? input[key] : undefined;
