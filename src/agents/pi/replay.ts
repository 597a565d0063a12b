// Tells a stored session of Pi's.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { AgentEvent } from '../../protocol/events.ts';
import { firstChars } from '../../protocol/text.ts';
import { LastBranch } from '../common/branch.ts';
import { DAMAGED, type Past, type PastCall, type PastStatus, unknown } from '../past.ts';
import { type Block, checkpointOf, compactionCall, textOf } from './frames.ts';
import { type Child, type Entry, entriesIn, type StoredMessage } from './session-file.ts';
import { Tools } from './tools.ts';
import { failureOf, usageOf } from './turn.ts';

const BOOKKEEPING = [
  'session',
  'model_change',
  'thinking_level_change',
  'usage',
  'context_edit',
  'custom',
  'label',
  'session_info',
];
const STATUSES: Record<string, PastStatus> = { toolUse: 'interrupted', error: 'failed', aborted: 'cancelled' };
const LINE_CHARS = 120;

const blocksOf = ({ content }: StoredMessage): Block[] => (typeof content === 'string' ? [] : (content ?? []));
const firstLine = (text: string) => firstChars(text, LINE_CHARS).split('\n', 1)[0] ?? '';

function callIn({ usage, provider, model }: Entry | StoredMessage, call: string, at?: number): PastCall | undefined {
  return usage && { call, at, usage: usageOf(usage, model && `${provider}/${model}`) };
}

/** The replies and tool results of the root agent, or of one subagent. */
class Transcript {
  /** The item of each call that has no result yet. */
  readonly itemIds = new Map<string, string>();
  readonly #cwd: string;
  readonly #emit: (event: AgentEvent) => void;
  readonly #tools: Tools;
  #lastId = '';

  constructor({ cwd, emit, saveAttachment }: Past, taskId?: string) {
    this.#cwd = cwd;
    this.#emit = (event) => emit(event.type === 'item.added' ? { ...event, item: { ...event.item, taskId } } : event);
    this.#tools = new Tools({ cwd, emit: this.#emit, saveAttachment, newId: () => this.#newId() });
  }

  replied(message: StoredMessage): void {
    this.itemIds.clear();
    for (const block of blocksOf(message)) {
      const { type, text, thinking, id: toolCallId = '', name: toolName = '', arguments: args } = block;
      const prose = text
        ? ({ kind: 'text', text } as const)
        : thinking && ({ kind: 'reasoning', text: thinking } as const);
      if (prose) this.#emit({ type: 'item.added', item: { id: this.#newId(), status: 'completed', ...prose } });
      if (type !== 'toolCall') continue;
      this.#tools.read({ type: 'tool_execution_start', toolCallId, toolName, args }, false);
      this.itemIds.set(toolCallId, this.#lastId);
    }
  }

  toolEnded(message: StoredMessage): void {
    const { toolCallId = '', toolName = '', isError = false, details } = message;
    const file = details?.patch?.match(/^\+\+\+ (.+)/m)?.[1];
    if (file && details?.patch)
      this.#tools.rehearsed({ toolCallId, edit: { path: path.resolve(this.#cwd, file), patch: details.patch } });
    const result = { content: blocksOf(message) };
    this.#tools.read({ type: 'tool_execution_end', toolCallId, toolName, isError, result }, false);
  }

  #newId(): string {
    this.#lastId = randomUUID();
    return this.#lastId;
  }
}

export class Replay {
  readonly #past: Past;
  readonly #root: Transcript;
  /** The model has results to read, so what comes now joins its turn. */
  #working = false;

  constructor(past: Past) {
    this.#past = past;
    this.#root = new Transcript(past);
  }

  async run(file: string): Promise<void> {
    const past = this.#past;
    const branch = new LastBranch();
    let size = 0;
    for await (const { entry, end } of entriesIn(file)) {
      if (entry?.id && entry.parentId !== undefined) branch.add(entry.id, entry.parentId);
      size = end;
      if (past.upTo && entry?.id === past.upTo) break;
    }
    const kept = branch.ids();
    let model: string | undefined;
    for await (const { entry, end } of entriesIn(file)) {
      if (end > size) return;
      past.fraction = end / size;
      if (!entry) {
        past.skip(DAMAGED);
        continue;
      }
      const { id = '', parentId, message, timestamp } = entry;
      const at = Date.parse(timestamp);
      const name = message ? checkpointOf(message) : entry.firstKeptEntryId ? compactionCall(entry) : `${id}@${at}`;
      const call = callIn(message ?? entry, name, at);
      // A compaction names no model, and is made by the session's.
      if (call) model = call.usage.model ??= model;
      const isKept = parentId === undefined || kept.has(id);
      if (entry.type === 'branch_summary') past.wentBack();
      if (isKept) await past.record(at, () => this.#tell(entry));
      if (call && isKept) past.used(call);
      else if (call) past.usedAside(call);
    }
  }

  async #tell({ type, id = randomUUID(), message, content, display }: Entry): Promise<void> {
    const past = this.#past;
    if (type === 'message') await this.#message(id, message as StoredMessage);
    else if (type === 'custom_message') await this.#message(id, { role: 'custom', content, display });
    else if (type === 'compaction') past.notice('The conversation was compacted.');
    else if (type === 'branch_summary') past.notice('Pi was given a summary of a branch that was left.');
    else if (!BOOKKEEPING.includes(type)) past.skip(unknown(type));
  }

  async #message(id: string, message: StoredMessage): Promise<void> {
    const past = this.#past;
    const { role, content, stopReason = '', errorMessage = 'The model failed.' } = message;
    switch (role) {
      case 'user': {
        const images = blocksOf(message).flatMap(({ data, mimeType }) =>
          data && mimeType ? { base64: data, mediaType: mimeType } : [],
        );
        past.asked(id, { text: asTyped(textOf(content)), images }, this.#working);
        return past.reached(checkpointOf(message));
      }
      case 'assistant': {
        past.acts(id);
        this.#root.replied(message);
        this.#working = false;
        const status = STATUSES[stopReason] ?? 'completed';
        return past.reached(checkpointOf(message), status, status === 'failed' ? failureOf(errorMessage) : undefined);
      }
      case 'toolResult':
        await this.#subagents(id, message);
        this.#root.toolEnded(message);
        this.#working = true;
        return past.reached(checkpointOf(message));
      case 'bashExecution':
        past.asked(id, { text: `!${message.command}` }, this.#working);
        past.notice(message.output ?? '');
        return past.reached(checkpointOf(message), 'completed');
      case 'custom':
      case 'hookMessage': {
        const text = message.display ? textOf(content).trim() : '';
        if (past.awaitsReply) return past.notice(text);
        return past.woken(id, { text: firstLine(text) || 'An extension woke the agent', taskIds: [] });
      }
      case 'system':
        return;
      default:
        return past.skip(unknown(role));
    }
  }

  async #subagents(entryId: string, result: StoredMessage): Promise<void> {
    const past = this.#past;
    const { toolName, toolCallId = '', details } = result;
    if (toolName !== 'subagent' || !Array.isArray(details?.results)) return;
    for (const [index, child] of details.results.entries()) {
      // Another extension can have a tool of that name.
      if (!Array.isArray(child?.messages)) continue;
      const id = `${entryId}-${index}`;
      const [title, itemId] = [firstLine(`${child.agent}: ${child.task}`), this.#root.itemIds.get(toolCallId)];
      await past.subagent({ id, kind: 'subagent', title, detail: child.task, itemId }, 0, async () => {
        const transcript = new Transcript(past, id);
        for (const [step, message] of child.messages.entries()) {
          await past.record(message.timestamp, () => {
            if (message.role === 'assistant') transcript.replied(message);
            else if (message.role === 'toolResult') transcript.toolEnded(message);
            // A result with usage of its own has summed its children's.
            const call = !result.usage && callIn(message, `${checkpointOf(result)}/${id}/${step}`);
            if (call) past.used(call);
          });
        }
        return endOf(child);
      });
    }
  }
}

/** Older versions of the extension keep only the exit code. */
function endOf({ exitCode, status = exitCode ? 'failed' : 'completed', errorMessage, messages }: Child) {
  return { status, summary: errorMessage ?? textOf(messages.findLast(({ role }) => role === 'assistant')?.content) };
}

/** Pi stores a message with the skill or the files that it read in for `/skill:name` and `@path`. */
export function asTyped(stored: string): string {
  const [skill, name] = /^<skill name="([^"]+)" location="[^"]+">\n[\s\S]*?\n<\/skill>/.exec(stored) ?? [];
  if (skill) return `/skill:${name} ${stored.slice(skill.length).trim()}`.trim();
  const mentions: string[] = [];
  const words = stored.replace(/<file name="([^"]+)">[\s\S]*?<\/file>\n/gy, (_, file) => {
    mentions.push(`@${file}`);
    return '';
  });
  return [words, ...mentions].filter(Boolean).join('\n');
}
