// Tracks the items of one Codex thread, which is the root agent's or a subagent's. Items get new ids, because Codex's
// ids come from the model provider, and some providers restart their numbering in each reply.
import type { NewItem } from '../../../protocol/events.ts';
import { StreamedTexts } from '../../common/streamed-texts.ts';
import type { Delta, PlanUpdate, ToolItem } from '../wire.ts';
import type { Output } from './output.ts';
import { endOf, type ToolView, viewOf } from './tools.ts';

type ProseKind = 'text' | 'reasoning' | 'plan';

export interface OpenTool {
  id: string;
  view: ToolView;
}

const ENTRY_STATUS: Record<string, 'active' | 'done'> = { inProgress: 'active', completed: 'done' };

export class Transcript {
  /** The open tool calls, by Codex's item id. */
  readonly tools = new Map<string, OpenTool>();
  readonly taskId?: string;
  readonly #out: Output;
  readonly #prose = new Map<string, { id: string; part: number }>();
  readonly #texts: StreamedTexts;
  #checklistId?: string;

  constructor(out: Output, taskId?: string) {
    this.#out = out;
    this.#texts = new StreamedTexts(out.to.emit);
    this.taskId = taskId;
  }

  /** Reasoning arrives in numbered parts, which are separated by a blank line. */
  stream(kind: ProseKind, { itemId, delta }: Delta, part = 0): void {
    if (!delta) return;
    const open = this.#prose.get(itemId) ?? { id: this.#out.freshId(), part };
    this.#texts.append({ id: open.id, kind, taskId: this.taskId }, part === open.part ? delta : `\n\n${delta}`);
    open.part = part;
    this.#prose.set(itemId, open);
  }

  finishProse(kind: ProseKind, itemId: string, text?: string): void {
    const id = this.#prose.get(itemId)?.id ?? this.#out.freshId();
    this.#prose.delete(itemId);
    this.#texts.finish({ id, kind, taskId: this.taskId }, text || undefined);
  }

  /** Ends the open text items. Codex never completes text that was cut off by a steering message or an interrupt. */
  cutProse(status: 'completed' | 'cancelled' = 'completed'): void {
    for (const { id } of this.#prose.values()) this.#texts.finish({ id, kind: 'text' }, undefined, status);
    this.#prose.clear();
  }

  /** Drops the open text items, because a retry writes them again. */
  dropProse(): void {
    for (const { id } of this.#prose.values()) this.#texts.drop(id);
    this.#prose.clear();
  }

  addUser(text: string): void {
    this.#add({ id: this.#out.freshId(), kind: 'user', status: 'completed', text, attachments: [] });
  }

  startTool(item: ToolItem): OpenTool {
    const tool = this.tools.get(item.id) ?? { id: this.#out.freshId(), view: viewOf(item, this.#out.to) };
    if (!this.tools.has(item.id)) this.#add({ ...tool.view, id: tool.id, kind: 'tool', status: 'running' });
    this.tools.set(item.id, tool);
    return tool;
  }

  finishTool(item: ToolItem, status = endOf(item)): OpenTool {
    const open = this.tools.get(item.id);
    const tool = { id: open?.id ?? this.#out.freshId(), view: viewOf(item, this.#out.to) };
    this.tools.delete(item.id);
    // The streamed output is kept if the completed item has no output.
    const { output, ...rest } = tool.view;
    const patch = output === undefined ? { ...rest, status } : { ...tool.view, status };
    if (open) this.#out.to.emit({ type: 'item.updated', id: tool.id, patch });
    else this.#add({ ...patch, id: tool.id, kind: 'tool' });
    return tool;
  }

  updateChecklist({ explanation, plan }: PlanUpdate): void {
    const entries = plan.map(({ step, status }) => ({
      text: step,
      status: ENTRY_STATUS[status] ?? ('pending' as const),
    }));
    const patch = { entries, text: explanation ?? undefined };
    if (this.#checklistId) return this.#out.to.emit({ type: 'item.updated', id: this.#checklistId, patch });
    this.#checklistId = this.#out.freshId();
    this.#add({ ...patch, id: this.#checklistId, kind: 'plan', status: 'completed' });
  }

  /** Open tool calls are kept, because their end can still arrive after the turn. */
  turnEnded(completed: boolean): void {
    this.cutProse(completed ? 'completed' : 'cancelled');
    this.#checklistId = undefined;
  }

  #add(item: NewItem): void {
    this.#out.to.emit({ type: 'item.added', item: { ...item, taskId: this.taskId } });
  }
}
