// The part of the app-server protocol that the adapter uses. Most Codex releases add fields and values.

import type { RequestId } from '../common/json-rpc.ts';

export type { RequestId };

export type Input =
  { type: 'text'; text: string } | { type: 'image'; url: string } | { type: 'skill'; name: string; path: string };

export interface FileChange {
  path: string;
  kind: { type: 'add' | 'delete' | 'update'; move_path?: string | null };
  /** This holds hunks for an update, and the whole file for an addition or a deletion. */
  diff: string;
}

export interface CommandItem {
  type: 'commandExecution';
  id: string;
  source?: string;
  command: string;
  status: string;
  commandActions: { type: string; command: string }[];
  aggregatedOutput: string | null;
  exitCode: number | null;
}

export interface CollabItem {
  type: 'collabAgentToolCall';
  id: string;
  tool: string;
  status: string;
  receiverThreadIds: string[];
  prompt: string | null;
}

export interface AsyncQuestion {
  title: string;
  options: string[] | null;
}

export interface McpContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
}

export type ToolItem =
  | CommandItem
  | CollabItem
  | ({ id: string } & (
      | { type: 'fileChange'; status: string; changes: FileChange[] }
      | {
          type: 'mcpToolCall';
          status: string;
          server: string;
          tool: string;
          arguments: unknown;
          result: { content: McpContent[] } | null;
          error: { message: string } | null;
        }
      | { type: 'subAgentActivity'; kind: string; agentThreadId: string; agentPath: string }
      | { type: 'webSearch'; query: string }
      | { type: 'imageView'; path: string }
      | { type: 'imageGeneration'; status: string; revisedPrompt: string | null; result?: string; savedPath?: string }
      | { type: 'sleep'; durationMs: number }
    ));

export type ThreadItem =
  | ToolItem
  | ({ id: string } & (
      | { type: 'userMessage'; clientId: string | null; content: { type: string; text?: string; url?: string }[] }
      | { type: 'agentMessage'; text: string; questions: AsyncQuestion[] | null }
      | { type: 'reasoning'; summary: string[]; content: string[] }
      | { type: 'plan'; text: string }
      | { type: 'functionCallOutput'; name: string }
      | { type: 'hookPrompt'; fragments: { text: string }[] }
      | { type: 'enteredReviewMode'; review: string }
      | { type: 'exitedReviewMode' | 'contextCompaction' }
    ));

export interface TurnError {
  message: string;
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
  additionalDetails?: string | null;
}

export interface Turn {
  id: string;
  status: string;
  error: TurnError | null;
}

export interface StoredTurn extends Turn {
  rootTurnId?: string | null;
  /** This time is in seconds. */
  startedAt: number | null;
  durationMs: number | null;
  items: ThreadItem[];
}

export interface Tokens {
  totalTokens: number;
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteInputTokens?: number;
  outputTokens: number;
}

export interface TokenUsage {
  total: Tokens;
  last: Tokens;
  modelContextWindow: number | null;
}

export interface Goal {
  objective: string;
  status: string;
  tokensUsed: number;
}

export interface Place {
  threadId: string;
  turnId: string;
}
export type Delta = Place & { itemId: string; delta: string };
export type PlanUpdate = Place & { explanation: string | null; plan: { step: string; status: string }[] };
type RateWindow = { usedPercent: number; windowDurationMins?: number | null; resetsAt: number | null } | null;
export type RateLimits = {
  primary: RateWindow;
  secondary: RateWindow;
  limitId?: string | null;
  limitName?: string | null;
  credits?: { hasCredits: boolean } | null;
  rateLimitReachedType?: string | null;
};

interface Notifications {
  'turn/started': { threadId: string; turn: Turn };
  'turn/completed': { threadId: string; turn: Turn };
  'turn/plan/updated': PlanUpdate;
  'item/started': Place & { item: ThreadItem };
  'item/completed': Place & { item: ThreadItem };
  'item/agentMessage/delta': Delta;
  'item/plan/delta': Delta;
  'item/reasoning/summaryTextDelta': Delta & { summaryIndex: number };
  'item/reasoning/textDelta': Delta;
  'item/commandExecution/outputDelta': Delta;
  'item/autoApprovalReview/completed': Place & { review: { status: string; rationale: string | null } };
  'serverRequest/resolved': { threadId: string; requestId: RequestId };
  'thread/tokenUsage/updated': Place & { tokenUsage: TokenUsage };
  'thread/goal/updated': { threadId: string; goal: Goal };
  'thread/goal/cleared': { threadId: string };
  'thread/closed': { threadId: string };
  'model/rerouted': Place & { fromModel: string; toModel: string };
  'hook/completed': { threadId: string; run: { entries: { kind: string; text: string }[] } };
  'mcpServer/startupStatus/updated': { threadId: string | null; name: string; error: string | null };
  'account/rateLimits/updated': { threadId?: undefined; rateLimits: RateLimits };
  error: Place & { error: TurnError; willRetry: boolean };
  warning: { threadId: string | null; message: string };
  configWarning: { threadId?: undefined; summary: string; details: string | null };
}

export type Decision =
  | string
  | { acceptWithExecpolicyAmendment?: { execpolicy_amendment: string[] } }
  | { applyNetworkPolicyAmendment?: { network_policy_amendment: { host: string; action: string } } };

type Asking = { threadId: string; itemId?: string; reason?: string | null };
export interface ServerRequests {
  'item/commandExecution/requestApproval': Asking & {
    kind?: string;
    command?: string | null;
    cwd?: string | null;
    networkApprovalContext?: { host: string } | null;
    additionalPermissions?: object | null;
    availableDecisions?: Decision[] | null;
  };
  'item/fileChange/requestApproval': Asking;
  'item/permissions/requestApproval': Asking & { permissions: Record<string, object | null> };
  'item/tool/requestUserInput': Asking & {
    questions: {
      id: string;
      header: string;
      question: string;
      isSecret?: boolean;
      options: { label: string; description: string }[] | null;
    }[];
  };
  'mcpServer/elicitation/request': Asking & {
    serverName: string;
    mode: string;
    message?: string;
    url?: string;
    requestedSchema?: unknown;
    _meta?: { tool_params?: unknown } | null;
  };
}

type Frames<Table> = { [Method in keyof Table]: { method: Method; params: Table[Method] } }[keyof Table];
export type Notification = Frames<Notifications>;
export type ServerRequest = Frames<ServerRequests> & { id: RequestId };

/** The answer to `thread/start` and `thread/resume`. */
export interface Session {
  thread: { id: string };
  model: string;
  reasoningEffort: string | null;
  approvalPolicy: unknown;
  approvalsReviewer: string;
  sandbox: { type: string };
  activePermissionProfile: { id: string } | null;
  collaborationMode?: { mode: string } | null;
}

export interface Model {
  model: string;
  displayName: string;
  description: string;
  supportedReasoningEfforts: { reasoningEffort: string }[];
}

export interface CodexAccount {
  type: string;
  email?: string | null;
  planType?: string;
  workspaceName?: string | null;
}

export interface Skill {
  name: string;
  description: string;
  path: string;
  scope: string;
  enabled: boolean;
}

export interface McpStatus {
  name: string;
  /** This is null if the server's configuration has changed since it started. */
  runtimeStatus:
    | 'notStarted'
    | 'starting'
    | 'connected'
    | 'authenticationRequired'
    | 'failed'
    | 'cancelled'
    | 'disabled'
    | null;
  authStatus: string;
  tools: Record<string, unknown>;
  toolsError: string | null;
}

/** The results of the calls whose answer is used. The calls in `Lists` return one page at a time. */
export interface Results {
  initialize: { userAgent: string };
  'account/read': { account: CodexAccount | null; requiresOpenaiAuth: boolean };
  'config/read': { config: { mcp_servers?: Record<string, unknown> } };
  'skills/list': { data: { skills: Skill[]; errors: { path: string; message: string }[] }[] };
  'mcpServer/oauth/login': { authorizationUrl: string };
  'thread/start': Session;
  'thread/resume': Session;
  'thread/read': { thread: { historyMode: string; path: string | null; turns: StoredTurn[] } };
  'thread/fork': Session;
  'thread/queue/add': { queuedSubmission: { id: string } };
  'thread/queue/delete': { deleted: boolean };
  'thread/goal/get': { goal: Goal | null };
  'thread/goal/set': { goal: Goal };
}

export interface Lists {
  'thread/list': {
    id: string;
    parentThreadId: string | null;
    path: string | null;
    name: string | null;
    preview: string;
    cwd: string;
    updatedAt: number;
  };
  'thread/turns/list': StoredTurn;
  'thread/items/list': { item: ThreadItem; startedAtMs: number | null };
  'model/list': Model;
  'mcpServerStatus/list': McpStatus;
  'thread/queue/list': { id: string; clientUserMessageId: string };
  'thread/backgroundTerminals/list': { itemId: string; processId: string };
}
