// Reads a stored Pi session.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { AgentEvent } from '../../protocol/events.ts';
import { firstChars } from '../../protocol/text.ts';
import { LastBranch } from '../common/branch.ts';
import { DAMAGED, type EndStatus, type ImportWriter, type ModelCall, unknownType } from '../import-writer.ts';
import { type Block, checkpointOf, compactionCall, textOf } from './frames.ts';
import { type Child, type Entry, entriesIn, type StoredMessage } from './session-file.ts';
import { Tools } from './tools.ts';
import { failureOf, usageOf } from './turn.ts';

const METADATA_TYPES = [
  'session',
  'model_change',
  'thinking_level_change',
  'usage',
  'context_edit',
  'custom',
  'label',
  'session_info',
];
const STATUSES: Record<string, EndStatus> = { toolUse: 'interrupted', error: 'failed', aborted: 'cancelled' };
const MAX_LINE_CHARS = 120;

const blocksOf = ({ content }: StoredMessage): Block[] => (typeof content === 'string' ? [] : (content ?? []));
const firstLine = (text: string) => firstChars(text, MAX_LINE_CHARS).split('\n', 1)[0] ?? '';

function callIn({ usage, provider, model }: Entry | StoredMessage, call: string, at?: number): ModelCall | undefined {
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

  constructor({ cwd, emit, saveAttachment }: ImportWriter, taskId?: string) {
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
      this.#tools.addDryRunDiff({ toolCallId, edit: { path: path.resolve(this.#cwd, file), patch: details.patch } });
    const result = { content: blocksOf(message) };
    this.#tools.read({ type: 'tool_execution_end', toolCallId, toolName, isError, result }, false);
  }

  #newId(): string {
    this.#lastId = randomUUID();
    return this.#lastId;
  }
}

export class SessionReader {
  readonly #writer: ImportWriter;
  readonly #root: Transcript;
  /** The model has not answered its tool results yet, so the next message joins the open turn. */
  #working = false;

  constructor(writer: ImportWriter) {
    this.#writer = writer;
    this.#root = new Transcript(writer);
  }

  async run(file: string): Promise<void> {
    const writer = this.#writer;
    const branch = new LastBranch();
    let size = 0;
    for await (const { entry, end } of entriesIn(file)) {
      if (entry?.id && entry.parentId !== undefined) branch.add(entry.id, entry.parentId);
      size = end;
      if (writer.upTo && entry?.id === writer.upTo) break;
    }
    const kept = branch.ids();
    let model: string | undefined;
    for await (const { entry, end } of entriesIn(file)) {
      if (end > size) return;
      writer.fraction = end / size;
      if (!entry) {
        writer.skip(DAMAGED);
        continue;
      }
      const { id = '', parentId, message, timestamp } = entry;
      const at = Date.parse(timestamp);
      const name = message ? checkpointOf(message) : entry.firstKeptEntryId ? compactionCall(entry) : `${id}@${at}`;
      const call = callIn(message ?? entry, name, at);
      // A compaction names no model. It uses the session's current one.
      if (call) model = call.usage.model ??= model;
      const isKept = parentId === undefined || kept.has(id);
      if (entry.type === 'branch_summary') writer.noteRewind();
      if (isKept) await writer.record(at, () => this.#read(entry));
      if (call && isKept) writer.countCall(call);
      else if (call) writer.countCallOutsideTurn(call);
    }
  }

  async #read({ type, id = randomUUID(), message, content, display }: Entry): Promise<void> {
    const writer = this.#writer;
    if (type === 'message') await this.#message(id, message as StoredMessage);
    else if (type === 'custom_message') await this.#message(id, { role: 'custom', content, display });
    else if (type === 'compaction') writer.notice('The conversation was compacted.');
    else if (type === 'branch_summary') writer.notice('Pi was given a summary of a branch that was left.');
    else if (!METADATA_TYPES.includes(type)) writer.skip(unknownType(type));
  }

  async #message(id: string, message: StoredMessage): Promise<void> {
    const writer = this.#writer;
    const { role, content, stopReason = '', errorMessage = 'The model failed.' } = message;
    switch (role) {
      case 'user': {
        const images = blocksOf(message).flatMap(({ data, mimeType }) =>
          data && mimeType ? { base64: data, mediaType: mimeType } : [],
        );
        writer.addPrompt(id, { text: asTyped(textOf(content)), images }, this.#working);
        return writer.extendTurn(checkpointOf(message));
      }
      case 'assistant': {
        writer.ensureTurn(id);
        this.#root.replied(message);
        this.#working = false;
        const status = STATUSES[stopReason] ?? 'completed';
        return writer.extendTurn(
          checkpointOf(message),
          status,
          status === 'failed' ? failureOf(errorMessage) : undefined,
        );
      }
      case 'toolResult':
        await this.#subagents(id, message);
        this.#root.toolEnded(message);
        this.#working = true;
        return writer.extendTurn(checkpointOf(message));
      case 'bashExecution':
        writer.addPrompt(id, { text: `!${message.command}` }, this.#working);
        writer.notice(message.output ?? '');
        return writer.extendTurn(checkpointOf(message), 'completed');
      case 'custom':
      case 'hookMessage': {
        const text = message.display ? textOf(content).trim() : '';
        if (writer.awaitsReply) return writer.notice(text);
        return writer.noteContinuationCause(id, {
          text: firstLine(text) || 'An extension woke the agent',
          taskIds: [],
        });
      }
      case 'system':
        return;
      default:
        return writer.skip(unknownType(role));
    }
  }

  async #subagents(entryId: string, result: StoredMessage): Promise<void> {
    const writer = this.#writer;
    const { toolName, toolCallId = '', details } = result;
    if (toolName !== 'subagent' || !Array.isArray(details?.results)) return;
    for (const [index, child] of details.results.entries()) {
      // Another extension can have a tool of that name.
      if (!Array.isArray(child?.messages)) continue;
      const id = `${entryId}-${index}`;
      const [title, itemId] = [firstLine(`${child.agent}: ${child.task}`), this.#root.itemIds.get(toolCallId)];
      await writer.subagent({ id, kind: 'subagent', title, detail: child.task, itemId }, 0, async () => {
        const transcript = new Transcript(writer, id);
        for (const [step, message] of child.messages.entries()) {
          await writer.record(message.timestamp, () => {
            if (message.role === 'assistant') transcript.replied(message);
            else if (message.role === 'toolResult') transcript.toolEnded(message);
            // If the result has usage of its own, that already includes its subagents' usage.
            const call = !result.usage && callIn(message, `${checkpointOf(result)}/${id}/${step}`);
            if (call) writer.countCall(call);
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
