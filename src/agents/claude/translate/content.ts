// Translates the complete messages of the root agent and of subagents, block by block.
import type { Notices } from './notices.ts';
import type { Prose } from './prose.ts';
import type { AssistantFrame, Host, ToolInput } from './signals.ts';
import type { ToolResult, Tools } from './tools.ts';

export class Content {
  readonly #host: Host;
  readonly #prose: Prose;
  readonly #tools: Tools;
  readonly #notices: Notices;
  /** The items created by each frame of the open turn, kept in case Claude retracts the frame. */
  readonly #itemsOf = new Map<string, string[]>();

  constructor(host: Host, parts: { prose: Prose; tools: Tools; notices: Notices }) {
    this.#host = host;
    this.#prose = parts.prose;
    this.#tools = parts.tools;
    this.#notices = parts.notices;
  }

  add(frame: AssistantFrame): void {
    if (this.#itemsOf.has(frame.uuid)) return;
    this.retract(frame.supersedes);
    const ids = frame.message.content.flatMap((block, at) => this.#addBlock(frame, block, `${frame.uuid}-${at}`) ?? []);
    if (!frame.agent_id) this.#itemsOf.set(frame.uuid, ids);
  }

  /** Drops the items of these frames. Claude retracts a refusal when it answers again with another model. */
  retract(frameIds: string[] = []): void {
    for (const id of frameIds.flatMap((uuid) => this.#itemsOf.get(uuid)?.splice(0) ?? [])) {
      this.#host.emit({ type: 'item.dropped', id });
    }
  }

  turnEnded(): void {
    this.#itemsOf.clear();
    this.#prose.reset();
    this.#tools.forget();
  }

  #addBlock(frame: AssistantFrame, block: AssistantFrame['message']['content'][number], id: string) {
    const taskId = frame.agent_id;
    const place = { id, taskId, messageId: frame.message.id, cut: frame.aborted };
    if (block.type === 'text' && frame.local_command_outcome?.kind === 'failed') {
      this.#notices.add(id, 'error', block.text);
    } else if (block.type === 'text') return this.#prose.whole({ ...place, kind: 'text', text: block.text });
    else if (block.type === 'thinking') return this.#prose.whole({ ...place, kind: 'reasoning', text: block.thinking });
    else if (block.type === 'tool_use' || block.type === 'server_tool_use' || block.type === 'mcp_tool_use') {
      this.#tools.start(block.id, { itemId: id, taskId, name: block.name, input: Object(block.input) as ToolInput });
      return id;
    } else if ('tool_use_id' in block) {
      // The API ran this tool itself. Its result has a format specific to the tool, so only its end is reported.
      const result: ToolResult = { tool_use_id: block.tool_use_id };
      this.#tools.finish(result, undefined, false);
    }
    return undefined;
  }
}
