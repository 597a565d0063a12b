// Agents report a call of Afterturn's own tools as a name and JSON. This file turns that into text for people.
import type { NewRequest } from './events.ts';
import { LIMITS } from './limits.ts';
import type { Item, ItemOf } from './records.ts';
import { titleFrom } from './title.ts';
import { DELEGATION_TOOLS, type DelegationInputs, TOOL_SERVER, type ToolAnswer } from './tools.ts';

type ToolName = keyof DelegationInputs;
type Call = ItemOf<'tool'>;
type Arguments = Record<string, unknown>;

export interface Names {
  agentLabel(agent: string): string;
  taskTitle(id: string): string | undefined;
}

const VERBS: Record<ToolName, string> = {
  list_agents: 'List the agents to delegate to',
  start_thread: 'Delegate',
  send_message: 'Write to',
  wait_for_thread: 'Wait for',
  read_thread: 'Read',
  stop_thread: 'Stop',
};
const FULL_NAME = new RegExp(`^(?:mcp__${TOOL_SERVER}__|${TOOL_SERVER}_)(\\w+)$`);

function toolOf({ name }: Call): ToolName | undefined {
  const own = FULL_NAME.exec(name)?.[1];
  return own ? DELEGATION_TOOLS.find((tool) => tool.name === own)?.name : undefined;
}

/** Applies `patch` to any tool call, and describes it if it is one of Afterturn's. `startedId` is the thread that it started. */
export function describeCall(names: Names, call: Call, patch: Partial<Call> = {}): { call: Call; startedId?: string } {
  const merged = { ...call, ...patch };
  const tool = toolOf(merged);
  if (!tool) return { call: merged };
  const isDescribed = call.category === 'delegation';
  const { input, output } = isDescribed ? patch : merged;
  const args = parsed<Arguments>(input);
  const worded: Call = { ...merged, category: 'delegation', title: call.title, input: input ?? call.input };
  if (args || !isDescribed) {
    const { title, options, text } = describeArguments(names, tool, args ?? {});
    Object.assign(worded, { title }, args && { input: [options, text].filter(Boolean).join('\n\n') || undefined });
  }
  const answer = merged.status === 'completed' && parsed<ToolAnswer>(output);
  if (!answer) return { call: worded };
  const startedId = tool === 'start_thread' ? String(answer.threadId) : undefined;
  return { call: { ...worded, output: describeAnswer(tool, answer) || undefined }, startedId };
}

/** Uses the request's own arguments and not those of its `call`, since they are what the user approves. */
export function describeApproval(names: Names, request: NewRequest, call?: Item): NewRequest {
  if (request.kind !== 'approval') return request;
  const tool = call?.kind === 'tool' && toolOf(call);
  const args = tool && parsed<Arguments>(request.input ?? '{}');
  if (!tool || !args) return request;
  const { title, options, text } = describeArguments(names, tool, args);
  return { ...request, title, input: text, reason: [options, request.reason].filter(Boolean).join('\n') || undefined };
}

/** Every argument appears in the title, the options or the text, even one that the tool will refuse. */
function describeArguments(names: Names, tool: ToolName, args: Arguments) {
  const left = new Map(Object.entries(args));
  function take(key: string, maxChars: number = LIMITS.titleChars): string | undefined {
    const value = left.get(key);
    return typeof value === 'string' && value.length <= maxChars && left.delete(key) ? value : undefined;
  }
  const text = take(tool === 'start_thread' ? 'prompt' : 'text', Infinity);
  const gist = text && titleFrom({ text, attachments: [] });
  let [whom, about] = ['', gist];
  if (tool === 'start_thread') {
    const agent = take('agent');
    whom = agent ? `to ${names.agentLabel(agent)}` : '';
    about = take('title') ?? gist;
  } else if (tool !== 'list_agents') {
    const id = take('threadId');
    const taskTitle = id && names.taskTitle(id);
    whom = taskTitle ? `"${taskTitle}"` : `the delegated thread ${id ?? ''}`;
  }
  const title = [`${VERBS[tool]} ${whom}`.trim(), about].filter(Boolean).join(': ');
  const options = [...left].map(
    ([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  return { title: title.replace(/\s+/g, ' '), options: options.join(', '), text };
}

/** Returns nothing for a mere receipt, because the task already shows the state of the work. */
function describeAnswer(tool: ToolName, { agents, turns, status, progress, report }: ToolAnswer): string | undefined {
  if (Array.isArray(agents)) return agents.map((agent) => agent?.label).join(', ');
  if (Array.isArray(turns)) return turns.flatMap((turn) => turn?.lines).join('\n');
  if (tool !== 'wait_for_thread') return undefined;
  if (status === 'completed') return report && String(report);
  return [status === 'running' ? 'Still at work.' : `It ${status}.`, progress, report].filter(Boolean).join('\n');
}

function parsed<Shape>(json = ''): Shape | undefined {
  try {
    return json.startsWith('{') ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}
