// Converts Afterturn's threads and turns to Codex's.
import type { Tokens } from '../../agents/codex/wire.ts';
import type { Failure, Thread, ThreadSummary, TurnRecord } from '../../protocol/records.ts';
import { CODEX_VERSION } from '../frames.ts';
import type { CodexItem } from './items.ts';

const PROVIDER = 'afterturn';
/** The name for the agent's own default model or effort. */
export const DEFAULT = 'default';
export const PLAN = 'plan';
export const APPROVAL_POLICY = 'on-request';

/** The fields of a thread that exist even before its first message. */
export type Head = Pick<
  ThreadSummary,
  'id' | 'title' | 'agent' | 'cwd' | 'status' | 'settings' | 'createdAt' | 'updatedAt'
> & {
  /** This is set only on a subagent's thread. A delegated thread is an ordinary thread, which accepts messages. */
  subagentOf?: string;
};

const seconds = (ms: number) => Math.floor(ms / 1000);

/** The settings that a Codex client can choose. The model's name includes the agent. */
export function choicesOf({ agent, settings }: Pick<Head, 'agent' | 'settings'>) {
  return {
    model: `${agent}/${settings.model ?? DEFAULT}`,
    effort: settings.effort ?? DEFAULT,
    mode: settings.mode === PLAN ? PLAN : DEFAULT,
  };
}

export function statusOf({ status }: Pick<Head, 'status'>) {
  if (status === 'waiting') return { type: 'active', activeFlags: ['waitingOnApproval'] };
  return status === 'running' ? { type: 'active', activeFlags: [] } : { type: 'idle' };
}

export function threadOf(head: Head, turns: object[] = []) {
  const { id, title, cwd, subagentOf: parentId } = head;
  const { model, effort } = choicesOf(head);
  return {
    id,
    sessionId: id,
    name: title || null,
    preview: title,
    cwd,
    model,
    reasoningEffort: effort,
    modelProvider: PROVIDER,
    status: statusOf(head),
    createdAt: seconds(head.createdAt),
    updatedAt: seconds(head.updatedAt),
    recencyAt: seconds(head.updatedAt),
    cliVersion: CODEX_VERSION,
    // Codex's own server gives this source to every thread that one of its clients started.
    source: 'vscode',
    threadSource: 'user',
    historyMode: 'paginated',
    canAcceptDirectInput: true,
    ephemeral: false,
    projectId: null,
    turns,
    ...(parentId && {
      parentThreadId: parentId,
      agentNickname: title,
      canAcceptDirectInput: false,
      source: { subAgent: { thread_spawn: { parent_thread_id: parentId, depth: 1, agent_nickname: title } } },
    }),
  };
}

/** The agent's own rules decide what runs, which Codex calls an external sandbox. */
const SANDBOX = { type: 'externalSandbox', networkAccess: 'enabled' };

function sharedSettings(head: Head) {
  const { model, effort, mode } = choicesOf(head);
  return {
    model,
    modelProvider: PROVIDER,
    cwd: head.cwd,
    approvalPolicy: APPROVAL_POLICY,
    approvalsReviewer: 'user',
    activePermissionProfile: head.settings.mode ? { id: head.settings.mode } : null,
    collaborationMode: { mode, settings: { model, reasoning_effort: effort } },
  };
}

export function settingsOf(head: Head) {
  return { ...sharedSettings(head), effort: choicesOf(head).effort, sandboxPolicy: SANDBOX };
}

/** The response to starting, resuming or forking a thread. */
export function openedThreadOf(head: Head, turns?: object[]) {
  const thread = threadOf(head, turns);
  return { ...sharedSettings(head), thread, reasoningEffort: thread.reasoningEffort, sandbox: SANDBOX };
}

const TURN_STATUS = {
  running: 'inProgress',
  completed: 'completed',
  cancelled: 'interrupted',
  interrupted: 'failed',
  failed: 'failed',
} as const;

const CUT_SHORT: Failure = {
  code: 'agent_exited',
  message: 'The agent ended in mid-turn. The next message resumes it.',
};

export const ITEMS_VIEWS = ['notLoaded', 'summary', 'full'] as const;
export type ItemsView = (typeof ITEMS_VIEWS)[number];

export function turnOf(
  turn: Pick<TurnRecord, 'id' | 'status' | 'startedAt' | 'endedAt' | 'failure'>,
  items: CodexItem[] = [],
  itemsView: ItemsView = 'notLoaded',
) {
  const { id, startedAt, endedAt } = turn;
  const status = TURN_STATUS[turn.status];
  return {
    id,
    items,
    itemsView,
    status,
    // The code is always `other`, because any specific code would make the client offer an OpenAI sign-in or plan.
    error: status === 'failed' ? { message: (turn.failure ?? CUT_SHORT).message, codexErrorInfo: 'other' } : null,
    startedAt: seconds(startedAt),
    completedAt: endedAt === undefined ? null : seconds(endedAt),
    durationMs: endedAt === undefined ? null : endedAt - startedAt,
  };
}

/** Clients show how full the context is from `last`. */
export function tokenUsageOf({ turns, context }: Pick<Thread, 'turns' | 'context'>) {
  const last = tokensOf(turns.slice(-1));
  return {
    total: tokensOf(turns),
    last: { ...last, totalTokens: context?.usedTokens ?? last.totalTokens },
    modelContextWindow: context?.windowTokens ?? null,
  };
}

function tokensOf(turns: TurnRecord[]): Tokens & { reasoningOutputTokens: number } {
  const sum = (key: `${'input' | 'output' | 'cacheRead' | 'cacheWrite'}Tokens`) =>
    turns.reduce((total, { usage }) => total + (usage?.[key] ?? 0), 0);
  // Codex counts cached tokens as input too.
  const inputTokens = sum('inputTokens') + sum('cacheReadTokens') + sum('cacheWriteTokens');
  return {
    totalTokens: inputTokens + sum('outputTokens'),
    inputTokens,
    cachedInputTokens: sum('cacheReadTokens'),
    cacheWriteInputTokens: sum('cacheWriteTokens'),
    outputTokens: sum('outputTokens'),
    reasoningOutputTokens: 0,
  };
}
