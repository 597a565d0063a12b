// The MCP tools that an agent uses to delegate. They are plain JSON Schema, so that listing them loads no validator.
import { LIMITS } from './limits.ts';

/** A user may have named `afterturn mcp` "afterturn", and agents merge servers that have the same name. */
export const TOOL_SERVER = 'afterturn_threads';

export interface ToolInputs {
  list_agents: object;
  start_thread: { agent: string; prompt: string; title?: string; model?: string; mode?: string; worktree?: boolean };
  send_message: { threadId: string; text: string; whenBusy?: 'queue' | 'steer' | 'interrupt' };
  wait_for_thread: { threadId: string; seconds?: number };
  read_thread: { threadId: string; turns?: number };
  stop_thread: { threadId: string };
}
export type ToolName = keyof ToolInputs;

/** The parts of a tool's JSON result that are shown to the user. */
export interface ToolAnswer {
  threadId?: string;
  status?: string;
  progress?: string;
  report?: string;
  agents?: { label: string }[];
  turns?: { lines: string[] }[];
}

export interface ToolCall {
  /** This is a UUID. A call that is repeated with the same id takes effect only once. */
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

const string = (description: string, maxLength = 200) => ({ type: 'string', pattern: '\\S', maxLength, description });
const threadId = { type: 'string', pattern: '^[0-9a-f-]{36}$', description: 'From start_thread' };

function tool(name: ToolName, description: string, properties: Record<string, object>, required: string[]) {
  const readOnlyHint = name === 'list_agents' || name === 'wait_for_thread' || name === 'read_thread';
  const inputSchema = { type: 'object' as const, properties, required, additionalProperties: false };
  return { name, description, inputSchema, annotations: { readOnlyHint } };
}

export const TOOLS = [
  tool('list_agents', 'The coding agents that start_thread can use, with the permission modes open to you.', {}, []),
  tool(
    'start_thread',
    'Hand work to a coding agent, such as claude or codex, in a thread of its own in this folder. Returns at once. ' +
      'Use it when the user asks for another agent or a separate thread.',
    {
      agent: string('A name from list_agents'),
      prompt: string('The whole task: the agent sees nothing of your conversation', LIMITS.delegatedChars),
      title: string('A few words', LIMITS.titleChars),
      model: string("Default: the agent's own"),
      mode: string('Permission mode; never more than your own'),
      worktree: { type: 'boolean', description: 'Work in a new git worktree of HEAD, without uncommitted changes' },
    },
    ['agent', 'prompt'],
  ),
  tool(
    'send_message',
    'Send a further message to a thread that you started.',
    {
      threadId,
      text: string('The message', LIMITS.delegatedChars),
      whenBusy: { type: 'string', enum: ['queue', 'steer', 'interrupt'], description: 'Default: queue' },
    },
    ['threadId', 'text'],
  ),
  tool(
    'wait_for_thread',
    'Wait until a thread that you started is done, and get its report; or its status, if time runs out.',
    { threadId, seconds: { type: 'integer', minimum: 0, maximum: LIMITS.toolWaitSeconds } },
    ['threadId'],
  ),
  tool(
    'read_thread',
    'Read the newest turns of a thread that you started.',
    { threadId, turns: { type: 'integer', minimum: 1, maximum: 10, description: 'Default: 3' } },
    ['threadId'],
  ),
  tool('stop_thread', 'Stop all work in a thread that you started.', { threadId }, ['threadId']),
];

/** The tools with a prefix, for agents that list them among their own tools, where short names could clash. */
export const NAMED_TOOLS = TOOLS.map((one) => ({ ...one, fullName: `${TOOL_SERVER}_${one.name}` }));
export type NamedTool = (typeof NAMED_TOOLS)[number];
