import type { ItemOf } from '../../protocol/records.ts';
import { shownPath } from './diff.ts';
import { list, string } from './fields.ts';
import { oneLine } from './one-line.ts';

type Category = ItemOf<'tool'>['category'];

/** Derives a tool call's title and input from the argument names that most agents' tools share. */
export function describeCall(name: string, category: Category, args: Record<string, unknown>, cwd: string) {
  const first = (...keys: string[]) => keys.map((key) => args[key]).find((value) => typeof value === 'string');
  const command = category === 'command' ? first('command') : undefined;
  const file = first('path', 'filePath');
  const subject = command ?? first('pattern', 'url', 'query') ?? (file && shownPath(cwd, file)) ?? first('description');
  const title = oneLine(subject ?? '') || name;
  return { name, category, title, input: command ?? (Object.keys(args).length ? JSON.stringify(args) : undefined) };
}

const PLAN_STATUS = new Map<unknown, 'active' | 'done'>([
  ['in_progress', 'active'],
  ['completed', 'done'],
]);

/** Converts a to-do list in the format that ACP and OpenCode share. */
export function planEntriesOf(entries: unknown): ItemOf<'plan'>['entries'] {
  return list(entries)
    .filter(({ status }) => status !== 'cancelled')
    .map(({ content, status }) => ({ text: string(content) ?? '', status: PLAN_STATUS.get(status) ?? 'pending' }));
}
