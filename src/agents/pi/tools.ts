import type { ItemOf } from '../../protocol/records.ts';
import { savedImage } from '../common/attachments.ts';
import { diffOfPatch, shownPath } from '../common/diff.ts';
import { addedOutput } from '../common/output.ts';
import { describeCall } from '../common/tool-call.ts';
import { type HeldCall, type Ports, type ToolFrame, type ToolResult, textOf } from './frames.ts';

const CATEGORIES = new Map<string, ItemOf<'tool'>['category']>([
  ['bash', 'command'],
  ['powershell', 'command'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['grep', 'search'],
  ['find', 'search'],
  ['ls', 'search'],
  ['subagent', 'subagent'],
]);

export const categoryOf = (toolName: string) => CATEGORIES.get(toolName) ?? 'other';

type ToolPorts = Pick<Ports, 'cwd' | 'emit' | 'newId' | 'saveAttachment'>;

/** Tracks the tool calls that are running. */
export class Tools {
  readonly #ports: ToolPorts;
  readonly #running = new Map<string, { id: string; output: string }>();

  constructor(ports: ToolPorts) {
    this.#ports = ports;
  }

  /** If `stopped`, the user has cancelled the turn, so a failed call counts as cancelled. */
  read(frame: ToolFrame, stopped: boolean): void {
    const { emit, newId, cwd } = this.#ports;
    const call = this.#running.get(frame.toolCallId);
    if (frame.type === 'tool_execution_start') {
      // The item gets a new id, because some providers restart their call numbering in each reply.
      const id = newId();
      this.#running.set(frame.toolCallId, { id, output: '' });
      const described = describeCall(frame.toolName, categoryOf(frame.toolName), frame.args ?? {}, cwd);
      emit({ type: 'item.added', item: { id, kind: 'tool', status: 'running', ...described } });
    } else if (call && frame.type === 'tool_execution_update') {
      const output = textOf(frame.partialResult?.content);
      const text = addedOutput(call.output, output);
      call.output = output;
      if (text) emit({ type: 'item.appended', id: call.id, text });
    } else if (call && frame.type === 'tool_execution_end') {
      this.#running.delete(frame.toolCallId);
      const failed = stopped ? 'cancelled' : 'failed';
      const patch = { ...this.#outcome(frame.result ?? {}), status: frame.isError ? failed : 'completed' } as const;
      emit({ type: 'item.updated', id: call.id, patch });
    }
  }

  /** Adds the dry run's diff to the call's item, because the result of a `write` has no diff. */
  addDryRunDiff({ toolCallId, edit }: Pick<HeldCall, 'toolCallId' | 'edit'>) {
    const itemId = this.#running.get(toolCallId)?.id;
    const diffs = edit && [diffOfPatch(shownPath(this.#ports.cwd, edit.path), edit.patch)];
    if (itemId && diffs) this.#ports.emit({ type: 'item.updated', id: itemId, patch: { diffs } });
    return { itemId, diffs };
  }

  #outcome({ content = [], structuredContent }: ToolResult) {
    const images = content.flatMap(({ data, mimeType }) =>
      data && mimeType ? savedImage(this.#ports, mimeType, data) : [],
    );
    return {
      output: textOf(content),
      exitCode: structuredContent?.exit_code,
      images: images.length ? images : undefined,
    };
  }
}
