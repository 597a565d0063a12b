import type { ItemOf } from '../../../protocol/records.ts';
import { toolLabel } from '../../../protocol/tool-label.ts';
import { shownPath } from '../../common/diff.ts';
import { oneLine } from '../../common/one-line.ts';
import { stringIn, type ToolInput } from './signals.ts';

type ToolView = Pick<ItemOf<'tool'>, 'category' | 'title' | 'input'>;

/** Each tool's category, and the argument that best describes a call of it. */
const TOOLS = new Map<string, [ToolView['category'], string]>([
  ['Bash', ['command', 'command']],
  ['PowerShell', ['command', 'command']],
  ['Monitor', ['command', 'command']],
  ['Read', ['read', 'file_path']],
  ['Edit', ['edit', 'file_path']],
  ['Write', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Glob', ['search', 'pattern']],
  ['Grep', ['search', 'pattern']],
  ['WebFetch', ['web', 'url']],
  ['WebSearch', ['web', 'query']],
  ['Agent', ['subagent', 'description']],
  ['Task', ['subagent', 'description']],
  ['SendMessage', ['subagent', 'summary']],
  ['Skill', ['other', 'skill']],
  ['ToolSearch', ['other', 'query']],
  ['CronCreate', ['other', 'prompt']],
  ['ScheduleWakeup', ['other', 'reason']],
]);

export function viewOf(name: string, input: ToolInput, cwd: string): ToolView {
  const [category, key] = TOOLS.get(name) ?? ['other', 'description'];
  const subject = stringIn(input, key);
  if (subject && category === 'command') return { category, title: oneLine(subject), input: subject };
  const title = subject && key.endsWith('_path') ? shownPath(cwd, subject) : subject;
  // The input is omitted if the title or the diff already shows all of it.
  const plain = Object.keys(input).every((other) => other === key) || name === 'Edit' || name === 'Write';
  const complete = plain && oneLine(title ?? '') === (title ?? '');
  return {
    category,
    title: oneLine(title || toolLabel(name)),
    input: complete ? undefined : JSON.stringify(input, null, 2),
  };
}
