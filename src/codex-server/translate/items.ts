// Converts Afterturn's items and tasks to Codex's items.
import path from 'node:path';
import type { FileChange } from '../../agents/codex/wire.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Diff, Item, ItemOf, Message, Task, TurnRecord } from '../../protocol/records.ts';
import { attachmentPath } from '../../system/attachments.ts';

export interface CodexItem {
  type: string;
  id: string;
  [member: string]: unknown;
}

/** Facts about the thread that are needed to convert its records, and that the records do not contain. */
export interface Place {
  threadId: string;
  cwd: string;
  attachmentsFolder: string;
  /** The id under which the client sent a message. */
  clientIdOf(messageId: string): string;
  subagentIdOf(taskId: string): string;
}

type Tool = ItemOf<'tool'>;

const CUT_MARK = '[Cut short here; `afterturn export` has all of it.]';
const STATUS = { running: 'inProgress', completed: 'completed', failed: 'failed', cancelled: 'failed' } as const;

/** Returns nothing for what Codex shows in another way: a checklist, and the call that starts a subagent. */
export function itemOf(item: Item, place: Place): CodexItem | undefined {
  const { id } = item;
  switch (item.kind) {
    case 'user':
      return { type: 'userMessage', id, clientId: place.clientIdOf(id), content: inputOf(item, place) };
    case 'text':
      return { type: 'agentMessage', id, text: item.text };
    case 'reasoning':
      return { type: 'reasoning', id, summary: item.text ? [item.text] : [], content: [] };
    case 'plan':
      // This is a message, because after a `plan` item the terminal UI would ask for a second approval.
      return item.text ? { type: 'agentMessage', id, text: item.text } : undefined;
    case 'notice':
      return aside(id, item.text);
    case 'tool':
      return item.category === 'subagent' && item.status !== 'failed' ? undefined : toolOf(item, place);
  }
}

/** Codex has no kind of item for a message from the host, so it is shown as a quotation. */
function aside(id: string, text: string): CodexItem {
  return { type: 'agentMessage', id, phase: 'commentary', text: text.replace(/^/gm, '> ') };
}

export function causeOf({ id, cause }: TurnRecord): CodexItem | undefined {
  return cause && aside(`cause-${id}`, `Continuing: ${cause.text}`);
}

export function inputOf({ text, attachments }: Pick<Message, 'text' | 'attachments'>, place: Place): object[] {
  const files = attachments.map(({ id, name, mediaType }) => {
    const file = attachmentPath(place.attachmentsFolder, place.threadId, id);
    return mediaType.startsWith('image/') ? { type: 'localImage', path: file } : { type: 'mention', name, path: file };
  });
  return [...files, { type: 'text', text, text_elements: [] }];
}

/** Such an item must be fetched in full, because a shortened diff would look like the whole change. */
export const hasCutDiff = (item: Item) => Boolean(item.kind === 'tool' && item.clipped && item.diffs);

/** Whether a call's arguments are known. It must wait for them, because clients read them only once. */
export function isDescribed(tool: Tool): boolean {
  if (tool.status !== 'running') return true;
  if (tool.category === 'edit') return Boolean(tool.diffs?.length);
  return tool.input !== undefined || (tool.category !== 'delegation' && tool.title !== tool.name);
}

function toolOf(tool: Tool, { cwd }: Place): CodexItem {
  const { id, category, title, endedAt } = tool;
  const output = markedOutput(tool);
  const status = STATUS[tool.status];
  const durationMs = endedAt === undefined ? null : endedAt - tool.startedAt;
  // Codex has the status `declined` only for commands and file changes.
  const verdict = tool.decision?.outcome === 'denied' && status !== 'inProgress' ? 'declined' : status;
  if (tool.diffs?.length) return fileChangeOf(id, tool.diffs, verdict, cwd);
  if (category === 'web' && status !== 'failed') return { type: 'webSearch', id, query: title };
  if (category === 'command' || category === 'read' || category === 'search') {
    const command = category === 'command' ? (tool.input ?? title) : `${tool.name} ${title}`;
    const action = {
      command: { type: 'unknown', command },
      read: { type: 'read', command, name: title, path: path.resolve(cwd, title) },
      search: { type: 'search', command, query: title },
    }[category];
    // The terminal UI treats a missing exit code as success, so a failed call always gets one.
    const exitCode = tool.exitCode ?? { inProgress: null, completed: 0, failed: 1 }[status];
    const shown = { command: shellCommand(command), commandActions: [action], aggregatedOutput: output ?? null };
    return { type: 'commandExecution', id, cwd, source: 'agent', status: verdict, exitCode, durationMs, ...shown };
  }
  const outcome =
    status === 'failed'
      ? { error: { message: output ?? 'It did not finish.' } }
      : { result: status === 'completed' ? { content: output ? [{ type: 'text', text: output }] : [] } : null };
  const call = { server: 'agent', tool: category === 'delegation' ? title : tool.name, arguments: argumentsOf(tool) };
  return { type: 'mcpToolCall', id, status, durationMs, ...call, ...outcome };
}

/** Marks where output was shortened. Pages keep the end of a command's output, and the start of any other output. */
function markedOutput({ output, category, status, clipped }: Tool): string | undefined {
  if (!clipped || output?.length !== LIMITS.previewChars || status === 'running') return output;
  return category === 'command' ? `${CUT_MARK}\n${output}` : `${output}\n${CUT_MARK}`;
}

function argumentsOf({ input, title }: Tool): unknown {
  try {
    return input === undefined ? title : JSON.parse(input);
  } catch {
    return input;
  }
}

/** Codex's clients split a command into words, and show a script as written only in this form. */
export function shellCommand(script: string): string {
  return `bash -lc '${script.replaceAll("'", `'\\''`)}'`;
}

export function fileChangeOf(id: string, diffs: Diff[], status: string, cwd: string): CodexItem {
  const changes = diffs.map(({ path: file, change, patch }): FileChange => {
    const at = path.resolve(cwd, file);
    if (change === 'edit') return { path: at, kind: { type: 'update' }, diff: patch.replace(/[^\n]$/, '$&\n') };
    const lines = patch.split('\n').filter((line) => line.startsWith(change === 'add' ? '+' : '-'));
    return { path: at, kind: { type: change }, diff: lines.map((line) => `${line.slice(1)}\n`).join('') };
  });
  return { type: 'fileChange', id, changes, status };
}

export const taskItemId = (task: Task) => `task-${task.id}`;

/** A subagent becomes a marker at its start and its end. Other tasks become Codex background terminals. */
export function taskItemOf(task: Task, { cwd, subagentIdOf }: Place): CodexItem {
  const { status, endedAt } = task;
  if (task.kind === 'subagent') {
    const kind = status === 'running' ? 'started' : status === 'completed' ? 'completed' : 'interrupted';
    const agent = { agentThreadId: subagentIdOf(task.id), agentPath: task.title };
    return { type: 'subAgentActivity', id: `${taskItemId(task)}-${kind}-${endedAt ?? task.startedAt}`, kind, ...agent };
  }
  const command = commandOf(task);
  return {
    type: 'commandExecution',
    id: taskItemId(task),
    processId: task.id,
    source: 'unifiedExecStartup',
    command: shellCommand(command),
    commandActions: [{ type: 'unknown', command }],
    cwd,
    status: status === 'running' ? 'inProgress' : status === 'completed' ? 'completed' : 'failed',
    aggregatedOutput: task.output ?? task.summary ?? null,
    exitCode: status === 'running' ? null : Number(status !== 'completed'),
    durationMs: endedAt === undefined ? null : endedAt - task.startedAt,
  };
}

export function commandOf({ kind, detail, title }: Task): string {
  return { shell: detail || title, monitor: title, schedule: title, subagent: title, thread: title, trigger: title }[
    kind
  ];
}
