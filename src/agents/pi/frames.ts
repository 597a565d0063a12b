// The parts of Pi's RPC protocol that the adapter uses. Pi documents them in its docs/rpc.md and docs/json.md.
import type { AgentEvent } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';

/** Our extensions send their requests as dialogs with these titles. */
export const APPROVAL_TITLE = 'afterturn:approval';
export const TOOL_TITLE = 'afterturn:tool';

export interface HeldCall {
  toolCallId: string;
  toolName: string;
  input: Record<string, unknown>;
  edit?: { path: string; patch: string };
  /** The real path of the file or folder that one of Pi's reading tools would open. */
  read?: string;
}

export interface Verdict {
  allowed: boolean;
  reason?: string;
}

export interface Model {
  provider: string;
  id: string;
  name?: string;
  reasoning?: boolean;
  thinkingLevelMap?: Record<string, unknown>;
  contextWindow?: number;
}

export interface State {
  model?: Model;
  thinkingLevel: string;
  isStreaming: boolean;
  sessionFile?: string;
  messageCount: number;
}

export interface SlashCommand {
  name: string;
  description?: string;
  source: string;
  sourceInfo?: { scope?: string };
}

export interface TokenUsage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  totalTokens: number;
  cost?: { total: number };
}

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  data?: string;
  mimeType?: string;
  /** The next three fields belong to a tool call. */
  id?: string;
  name?: string;
  arguments?: Record<string, unknown>;
}

export interface Message {
  role: string;
  timestamp?: number;
  content?: string | Block[];
  display?: boolean;
  usage?: TokenUsage;
  stopReason?: string;
  errorMessage?: string;
  /** The next four fields belong to a tool's result. */
  toolCallId?: string;
  toolName?: string;
  isError?: boolean;
  details?: { patch?: string };
  /** The next two fields belong to a shell command that the user ran. */
  command?: string;
  output?: string;
}

export interface ToolResult {
  content?: Block[];
  structuredContent?: { exit_code?: number };
}

export interface Response {
  type: 'response';
  id?: string;
  command: string;
  success: boolean;
  error?: string;
  data?: unknown;
}

export interface UiRequest {
  type: 'extension_ui_request';
  id: string;
  method: string;
  title?: string;
  message?: string;
  options?: string[];
  placeholder?: string;
  prefill?: string;
  notifyType?: string;
  timeout?: number;
}

export type ToolFrame = { toolCallId: string; toolName: string } & (
  | { type: 'tool_execution_start'; args?: Record<string, unknown> }
  | { type: 'tool_execution_update'; partialResult?: ToolResult }
  | { type: 'tool_execution_end'; result?: ToolResult; isError: boolean }
);

export interface Compaction {
  firstKeptEntryId?: string;
  tokensBefore?: number;
}

export interface CompactionEnd {
  type: 'compaction_end';
  result?: Compaction & { estimatedTokensAfter?: number; usage?: TokenUsage };
  aborted: boolean;
  willRetry: boolean;
  errorMessage?: string;
}

export type Frame =
  | Response
  | UiRequest
  | ToolFrame
  | CompactionEnd
  | { type: 'agent_start' | 'turn_start' | 'compaction_start' | 'summarization_retry_attempt_start' }
  | { type: 'agent_settled'; aborted: boolean }
  | { type: 'message_start' | 'message_end'; message: Message }
  | {
      type: 'message_update';
      assistantMessageEvent: { type: string; contentIndex: number; delta?: string; content?: string };
    }
  | { type: 'queue_update'; steering: string[]; followUp: string[] }
  | {
      type: 'auto_retry_start' | 'summarization_retry_scheduled';
      attempt: number;
      maxAttempts: number;
      delayMs: number;
      errorMessage: string;
    }
  | { type: 'extension_error'; extensionPath: string; error: string }
  | {
      type:
        | 'agent_end'
        | 'turn_end'
        | 'auto_retry_end'
        | 'summarization_retry_finished'
        | 'entry_appended'
        | 'session_info_changed'
        | 'thinking_level_changed';
    };

export interface Command {
  type: string;
  [field: string]: unknown;
}

/** Everything that the translator needs from outside. */
export interface Ports extends Pick<AgentContext, 'cwd' | 'log' | 'saveAttachment' | 'callTool'> {
  emit(event: AgentEvent): void;
  /** `onResponse` is a callback so that it runs in order with the other frames. A promise would run later. */
  write(command: Command, onResponse?: (response: Response) => void): void;
  /** Resolves the symbolic links in a path. The file does not have to exist. */
  realPath(file: string): string;
  /** Whether the user attached this file to a message of the thread. */
  isAttachment(file: string): boolean;
  newId(): string;
  now(): number;
  after(ms: number, action: () => void): void;
}

export function textOf(content: Message['content'] = ''): string {
  return typeof content === 'string' ? content : content.flatMap((block) => block.text ?? []).join('\n');
}

/** Frames do not carry the session's entry ids, but a message has the same role and time in both places. */
export const checkpointOf = ({ role, timestamp }: Message) => `${role}@${timestamp}`;

/** Identifies a compaction's model call by the fields that its frame and its session entry share. */
export const compactionCall = ({ firstKeptEntryId, tokensBefore }: Compaction) => `${firstKeptEntryId}/${tokensBefore}`;
