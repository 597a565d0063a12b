// Reads a thread's rollout file for what the app-server does not report: token counts, the bytes of local images, and
// unreadable records. If the file is missing, the thread is imported without those.
import { existsSync } from 'node:fs';
import { jsonLinesIn, lineAt } from '../common/json-lines.ts';
import { DAMAGED, imageIn, type ModelCall, type Prompt, unknownType } from '../import-writer.ts';
import { fileOf } from './files.ts';
import { callOf } from './translate/tally.ts';

/** The record types that Codex 0.177.4 writes. */
const TYPES = new Set([
  'session_meta',
  'response_item',
  'event_msg',
  'turn_context',
  'compacted',
  'world_state',
  'token_usage_record',
  'inter_agent_communication',
  'inter_agent_communication_metadata',
  'dynamic_tools_updated',
  'security_risk_score',
  'retained_context',
  'realtime_item',
  'id_allocation',
]);

const MODES = new Map<string | undefined, string>([
  ['read-only', 'read-only'],
  ['workspace-write', 'auto'],
]);

type Tokens = Record<'input_tokens' | 'cached_input_tokens' | 'output_tokens' | 'total_tokens', number> & {
  cache_write_input_tokens?: number;
};

interface Line {
  timestamp: string;
  type: string;
  payload?: {
    type?: string;
    turn_id?: string;
    thread_id?: string;
    model?: string;
    sandbox_policy?: { type?: string };
    collaboration_mode?: { mode?: string };
    role?: string;
    content?: { image_url?: string }[];
    item?: { id: string; type: string };
    info?: { total_token_usage?: Tokens; last_token_usage?: Tokens } | null;
    /** The file with the earlier turns: that of a fork's original, or this thread's own from before a rewind. */
    history_base?: { thread_id: string };
  };
}

export interface TurnFacts {
  calls: ModelCall[];
  itemIds: Set<string>;
  /** The position of each message that has images. */
  images: { file: string; offset: number }[];
  /** True if the file has no end for the turn. The app-server reports a running or crashed turn as interrupted. */
  hasNoEnd?: boolean;
  delegates?: boolean;
  /** The thread that ran the turn. */
  threadId?: string;
}

export interface Rollout {
  /** Older Codex versions write no turn ids, so all their records are under the empty id. */
  turns: Map<string, TurnFacts>;
  changedAt: number;
  baseId?: string;
  /** The permission mode of the last turn. */
  mode?: string;
}

/** Reads the earlier files that this rollout continues, for the facts of `turnIds` and the model calls of rewound turns. */
export async function addBases(rollout: Rollout, threadId: string, turnIds: Set<string>): Promise<void> {
  const read = new Set<string>();
  for (let { baseId } = rollout; baseId && !read.has(baseId); ) {
    read.add(baseId);
    const file = await fileOf(baseId, process.env);
    const isOwn = file?.includes(threadId);
    if (!isOwn && [...turnIds].every((id) => rollout.turns.has(id))) return;
    const base = await readRollout(file);
    for (const [id, facts] of base.turns) {
      if (rollout.turns.has(id)) continue;
      if (turnIds.has(id)) rollout.turns.set(id, facts);
      else if (isOwn) rollout.turns.set(id, { ...facts, itemIds: new Set() });
    }
    ({ baseId } = base);
  }
}

/** A review runs as a separate thread, and only that thread's file has its token counts. */
export async function reviewCalls(turnId: string, facts: TurnFacts | undefined, env: NodeJS.ProcessEnv) {
  const file = facts?.threadId && (await fileOf(facts.threadId, env));
  return (await readRollout(file)).turns.get(turnId)?.calls ?? [];
}

export async function readRollout(file?: string | null, skip: (why: string) => void = () => {}): Promise<Rollout> {
  const rollout: Rollout = { turns: new Map(), changedAt: 0 };
  // An experimental Codex feature compresses the file, which then has another extension.
  if (!file?.endsWith('.jsonl') || !existsSync(file)) return rollout;
  const factsOf = (id: string) => {
    const facts = rollout.turns.get(id) ?? { calls: [], itemIds: new Set(), images: [] };
    rollout.turns.set(id, facts);
    return facts;
  };
  let [turnId, offset, total] = ['', 0, 0];
  let model: string | undefined;
  let hasCalled = false;
  for await (const { entry, end } of jsonLinesIn<Line>(file)) {
    const start = offset;
    offset = end;
    if (!entry || !TYPES.has(entry.type)) skip(entry ? unknownType(entry.type) : DAMAGED);
    if (!entry?.payload) continue;
    const { payload, timestamp } = entry;
    const type = entry.type === 'event_msg' ? payload.type : entry.type;
    const { total_token_usage: all, last_token_usage: last } = payload.info ?? {};
    if (type === 'session_meta') rollout.baseId ??= payload.history_base?.thread_id;
    else if (type === 'token_usage_record') hasCalled = true;
    else if (type === 'turn_context') {
      model = payload.model;
      rollout.mode = payload.collaboration_mode?.mode === 'plan' ? 'plan' : MODES.get(payload.sandbox_policy?.type);
    } else if (type === 'task_started') {
      turnId = payload.turn_id ?? '';
      factsOf(turnId).hasNoEnd = true;
    } else if (type === 'task_complete' || type === 'turn_aborted') factsOf(turnId).hasNoEnd = false;
    else if (type === 'item_completed' && payload.item) {
      const facts = factsOf(payload.turn_id ?? turnId);
      facts.itemIds.add(payload.item.id);
      facts.threadId ??= payload.thread_id;
      facts.delegates ||= payload.item.type === 'SubAgentActivity' || payload.item.type === 'CollabAgentToolCall';
    } else if (type === 'response_item' && imagesIn(entry).length) factsOf(turnId).images.push({ file, offset: start });
    // Codex repeats the same counts with each report of the plan's limits, so an unchanged total is skipped.
    else if (type === 'token_count' && all && last && all.total_tokens !== total) {
      const isInherited = rollout.baseId && !total && !hasCalled;
      total = all.total_tokens;
      if (isInherited) continue;
      const { call, usage } = callOf(turnId || timestamp, total, {
        inputTokens: last.input_tokens,
        cachedInputTokens: last.cached_input_tokens,
        cacheWriteInputTokens: last.cache_write_input_tokens,
        outputTokens: last.output_tokens,
      });
      factsOf(turnId).calls.push({ call, usage: { ...usage, model }, at: Date.parse(timestamp) });
    }
    if (type === 'item_completed' || type === 'response_item' || type === 'task_complete' || type === 'turn_aborted')
      rollout.changedAt = Date.parse(timestamp) || rollout.changedAt;
  }
  return rollout;
}

export async function imagesAt({ file, offset }: TurnFacts['images'][number]): Promise<Prompt['images']> {
  const line = await lineAt<Line>(file, offset);
  return line && imagesIn(line);
}

const imagesIn = ({ payload }: Line) =>
  payload?.role === 'user' && Array.isArray(payload.content)
    ? payload.content.flatMap((part) => imageIn(part?.image_url))
    : [];
