import type { ItemOf } from './records.ts';

/** Makes an MCP tool's name readable: `mcp__github__get_issue` becomes "github: get_issue". */
export const toolLabel = (name: string) => name.replace(/^mcp__(.+?)__/, '$1: ');

/** The label to show before a tool call's title. It is empty if the title already names the tool. */
export function leadOf({ name, category, title }: ItemOf<'tool'>): string {
  const label = toolLabel(name);
  return category === 'delegation' || title === label ? '' : label;
}
