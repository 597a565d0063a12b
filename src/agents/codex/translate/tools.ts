import type { Diff, ItemOf } from '../../../protocol/records.ts';
import { savedImage } from '../../common/attachments.ts';
import { diffOfNewFile, diffOfPatch, diffOfTexts, shownPath } from '../../common/diff.ts';
import { oneLine } from '../../common/one-line.ts';
import type { CommandItem, FileChange, ToolItem } from '../wire.ts';
import type { Output } from './output.ts';

export type ToolView = Omit<ItemOf<'tool'>, 'id' | 'seq' | 'kind' | 'startedAt' | 'endedAt' | 'status' | 'clipped'>;

const COLLAB_TITLES: Record<string, string> = {
  spawnAgent: 'Start a subagent',
  wait: 'Wait for subagents',
  closeAgent: 'Close a subagent',
  resumeAgent: 'Resume a subagent',
  interruptAgent: 'Interrupt a subagent',
  listAgents: 'List subagents',
};
/** Codex reports only the type of an item, not the tool's name, so these names are shown. */
const NAMES: Partial<Record<ToolItem['type'], string>> = {
  commandExecution: 'Shell',
  fileChange: 'Edit',
  subAgentActivity: 'Subagent',
  webSearch: 'Search',
  imageView: 'View',
  imageGeneration: 'Image',
};
const ACTIVITY_VERBS: Record<string, string> = { started: 'Start', interrupted: 'Interrupt' };

export function viewOf(item: ToolItem, to: Output['to']): ToolView {
  const { cwd } = to;
  const name = NAMES[item.type] ?? item.type;
  switch (item.type) {
    case 'commandExecution': {
      const input = scriptOf(item.command);
      const [output, exitCode] = [item.aggregatedOutput ?? undefined, item.exitCode ?? undefined];
      return { name, category: categoryOf(item), title: oneLine(input), input, output, exitCode };
    }
    case 'fileChange': {
      const diffs = item.changes.map((change) => diffOf(change, cwd));
      return { name, category: 'edit', title: diffs.map(({ path }) => path).join(', '), diffs };
    }
    case 'mcpToolCall': {
      const content = item.result?.content ?? [];
      const images = content.flatMap(({ type, mimeType, data }) =>
        type === 'image' && mimeType && data ? savedImage(to, mimeType, data) : [],
      );
      return {
        name: `mcp__${item.server}__${item.tool}`,
        category: 'other',
        title: `${item.server}: ${item.tool}`,
        input: JSON.stringify(item.arguments),
        output: item.error?.message ?? content.flatMap(({ text }) => text ?? []).join('\n'),
        images: images.length ? images : undefined,
      };
    }
    case 'collabAgentToolCall': {
      const title = COLLAB_TITLES[item.tool] ?? 'Write to a subagent';
      return { name: item.tool, category: 'subagent', title, input: item.prompt ?? undefined };
    }
    case 'subAgentActivity':
      return {
        name,
        category: 'subagent',
        title: `${ACTIVITY_VERBS[item.kind] ?? 'Write to'} ${nameOf(item.agentPath)}`,
      };
    case 'webSearch':
      return { name, category: 'web', title: oneLine(item.query) || 'Search the web' };
    case 'imageView':
      return { name, category: 'read', title: shownPath(cwd, item.path) };
    case 'imageGeneration': {
      const images = item.result ? savedImage(to, 'image/png', item.result) : undefined;
      const input = item.revisedPrompt ?? undefined;
      return { name, category: 'other', title: 'Make an image', input, output: item.savedPath, images };
    }
    case 'sleep':
      return { name, category: 'other', title: `Wait ${Math.ceil(item.durationMs / 1000)} s` };
    default:
      item satisfies never;
      return { name: String(name), category: 'other', title: String(name), input: JSON.stringify(item) };
  }
}

export function endOf(item: ToolItem): 'completed' | 'failed' | 'cancelled' {
  const status = 'status' in item ? item.status : undefined;
  if (status === 'declined' || status === 'interrupted') return 'cancelled';
  return status === 'failed' ? 'failed' : 'completed';
}

export const nameOf = (agentPath: string) => agentPath.replace(/^\/root\//, '');

/** Unwraps the script in `/bin/bash -lc 'script'`. A shell outside the system folders stays visible in full. */
export function scriptOf(command: string): string {
  const [shell] = command.match(/^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c /) ?? [];
  if (!shell) return command;
  const part = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|([^\s'"\\]+)/sy;
  let script = '';
  for (part.lastIndex = shell.length; part.lastIndex < command.length; ) {
    const [whole, single, double, escaped, bare] = part.exec(command) ?? [];
    if (!whole) return command;
    script += single ?? double?.replace(/\\([$`"\\])/g, '$1') ?? escaped ?? bare;
  }
  return script;
}

/** Codex has no read or search tools, but reports when a command only reads or searches. */
function categoryOf({ commandActions }: CommandItem): ToolView['category'] {
  const kinds = commandActions.map(({ type }) => type);
  if (!kinds.length || kinds.some((kind) => !['read', 'search', 'listFiles'].includes(kind))) return 'command';
  return kinds.every((kind) => kind === 'read') ? 'read' : 'search';
}

function diffOf({ path, kind, diff }: FileChange, cwd: string): Diff {
  const file = shownPath(cwd, path);
  if (kind.type === 'add') return diffOfNewFile(file, diff);
  if (kind.type === 'delete') return diffOfTexts(file, 'delete', diff, '');
  if (!kind.move_path) return diffOfPatch(file, diff, 'edit');
  const hunks = diff.replace(/\n\nMoved to: .*$/, '');
  return diffOfPatch(`${file} → ${shownPath(cwd, kind.move_path)}`, hunks, 'edit');
}
