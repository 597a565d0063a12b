// Pi's session files are a documented interface. Its RPC mode lists none, and gives a session only as one frame.
import { randomUUID } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import type { FoundSession } from '../../protocol/imports.ts';
import type { AgentContext, Importer } from '../adapter.ts';
import { LastBranch } from '../common/branch.ts';
import { DAMAGED, type Past, type PastStatus, unknown } from '../past.ts';
import { checkpointOf, type Message, textOf } from './frames.ts';
import { type Entry, entriesIn } from './session-file.ts';
import { Tools } from './tools.ts';
import { failureOf } from './turn.ts';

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
const CAUSE_CHARS = 120;

export async function openImporter({ launch }: AgentContext): Promise<Importer> {
  return {
    async list() {
      const folder = await sessionFolder(launch);
      const sessions: FoundSession[] = [];
      for (const name of await readdir(folder, { recursive: true }).catch(() => [])) {
        // Extensions keep their subagents' sessions further down.
        const isSession = name.endsWith('.jsonl') && name.split(path.sep).length <= 2;
        const session = isSession && (await describe(path.join(folder, name)).catch(() => undefined));
        if (session) sessions.push(session);
      }
      return sessions;
    },
    read: ({ id }, past) => new Replay(past).run(id),
  };
}

async function sessionFolder({ args, env }: Launch): Promise<string> {
  const flag = (name: string) => (args.includes(name) ? args[args.indexOf(name) + 1] : undefined);
  const expanded = (given: string) => given.replace(/^~(?=$|[/\\])/, () => homedir());
  const own = expanded(flag('--agent-dir') ?? env.PI_CODING_AGENT_DIR ?? '~/.pi/agent');
  const settings = await readFile(path.join(own, 'settings.json'), 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  return expanded(
    flag('--session-dir') ?? env.PI_CODING_AGENT_SESSION_DIR ?? settings?.sessionDir ?? path.join(own, 'sessions'),
  );
}

/** From the start of the file alone, so that a list takes no longer for long sessions. */
async function describe(file: string): Promise<FoundSession | undefined> {
  let cwd: string | undefined;
  let name: string | undefined;
  for await (const { entry } of entriesIn(file)) {
    cwd ??= entry?.cwd;
    name = entry?.name ?? name;
    if (!cwd) return undefined;
    if (entry?.message?.role !== 'user') continue;
    const updatedAt = Math.round((await stat(file)).mtimeMs);
    return { id: file, title: name ?? textOf(entry.message.content), cwd, updatedAt };
  }
  return undefined;
}

class Replay {
  readonly #past: Past;
  readonly #tools: Tools;
  /** The model has results to read, so what comes now joins its turn. */
  #working = false;

  constructor(past: Past) {
    const { cwd, emit, saveAttachment } = past;
    this.#past = past;
    this.#tools = new Tools({ cwd, emit, saveAttachment, newId: randomUUID });
  }

  async run(file: string): Promise<void> {
    const past = this.#past;
    const branch = new LastBranch();
    let size = 0;
    for await (const { entry, end } of entriesIn(file)) {
      if (entry?.id && entry.parentId !== undefined) branch.add(entry.id, entry.parentId);
      size = end;
    }
    const kept = branch.ids();
    for await (const { entry, end } of entriesIn(file)) {
      if (end > size) return;
      past.fraction = end / size;
      if (!entry) past.skip(DAMAGED);
      else if (entry.parentId === undefined || kept.has(entry.id ?? ''))
        await past.record(Date.parse(entry.timestamp), () => this.#tell(entry));
    }
  }

  #tell({ type, id = randomUUID(), message, content, display }: Entry): void {
    const past = this.#past;
    if (type === 'message') this.#message(id, message as Message);
    else if (type === 'custom_message') this.#message(id, { role: 'custom', content, display });
    else if (type === 'compaction') past.notice('The conversation was compacted.');
    else if (type === 'branch_summary') past.notice('Pi was given a summary of a branch that was left.');
    else if (!BOOKKEEPING.includes(type)) past.skip(unknown(type));
  }

  #message(id: string, message: Message): void {
    const past = this.#past;
    const { role, content, stopReason = '', errorMessage = 'The model failed.' } = message;
    const blocks = typeof content === 'string' ? [] : (content ?? []);
    switch (role) {
      case 'user': {
        const images = blocks.flatMap(({ data, mimeType }) =>
          data && mimeType ? { base64: data, mediaType: mimeType } : [],
        );
        past.asked(id, { text: textOf(content), images }, this.#working);
        return past.reached(checkpointOf(message));
      }
      case 'assistant': {
        past.acts(id);
        for (const { type, text, thinking, id: toolCallId = '', name: toolName = '', arguments: args } of blocks) {
          const prose = text
            ? ({ kind: 'text', text } as const)
            : thinking && ({ kind: 'reasoning', text: thinking } as const);
          if (prose) past.emit({ type: 'item.added', item: { id: randomUUID(), status: 'completed', ...prose } });
          if (type === 'toolCall')
            this.#tools.read({ type: 'tool_execution_start', toolCallId, toolName, args }, false);
        }
        this.#working = false;
        const status = STATUSES[stopReason] ?? 'completed';
        return past.reached(checkpointOf(message), status, status === 'failed' ? failureOf(errorMessage) : undefined);
      }
      case 'toolResult': {
        const { toolCallId = '', toolName = '', isError = false, details } = message;
        const file = details?.patch?.match(/^\+\+\+ (.+)/m)?.[1];
        if (file && details?.patch)
          this.#tools.rehearsed({ toolCallId, edit: { path: path.resolve(past.cwd, file), patch: details.patch } });
        this.#tools.read(
          { type: 'tool_execution_end', toolCallId, toolName, isError, result: { content: blocks } },
          false,
        );
        this.#working = true;
        return past.reached(checkpointOf(message));
      }
      case 'bashExecution':
        past.asked(id, { text: `!${message.command}` }, this.#working);
        past.notice(message.output ?? '');
        return past.reached(checkpointOf(message), 'completed');
      case 'custom':
      case 'hookMessage':
        return this.#fromExtension(id, message.display ? textOf(content).trim() : '');
      case 'system':
        return;
      default:
        return past.skip(unknown(role));
    }
  }

  #fromExtension(id: string, text: string): void {
    const past = this.#past;
    if (past.awaitsReply) return past.notice(text);
    past.woken(id, {
      text: text.split('\n', 1)[0]?.slice(0, CAUSE_CHARS) || 'An extension woke the agent',
      taskIds: [],
    });
  }
}
