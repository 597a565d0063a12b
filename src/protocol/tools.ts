// The MCP tools that Afterturn gives an agent. They are plain JSON Schema, so that listing them loads no validator.
import { LIMITS } from './limits.ts';

/** A user may have named `afterturn mcp` "afterturn", and agents merge servers that have the same name. */
export const TOOL_SERVER = 'afterturn_threads';

export interface DelegationInputs {
  list_agents: object;
  start_thread: { agent: string; prompt: string; title?: string; model?: string; mode?: string; worktree?: boolean };
  send_message: { threadId: string; text: string; whenBusy?: 'queue' | 'steer' | 'interrupt' };
  wait_for_thread: { threadId: string; seconds?: number };
  read_thread: { threadId: string; turns?: number };
  stop_thread: { threadId: string };
}

export interface ToolInputs extends DelegationInputs {
  add_trigger: {
    note: string;
    command?: string;
    everySeconds?: number;
    file?: string;
    afterSeconds?: number;
    threadId?: string;
    url?: boolean;
    giveUpAfterSeconds?: number;
  };
  start_dev_server: { restart?: boolean };
  read_dev_server: { lines?: number };
  list_triggers: object;
  stop_trigger: { triggerId: string };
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
const seconds = (description: string, max = LIMITS.triggerDays * 86_400) => ({
  type: 'integer',
  minimum: 1,
  maximum: max,
  description,
});
const READ_ONLY: ToolName[] = ['list_agents', 'wait_for_thread', 'read_thread', 'list_triggers', 'read_dev_server'];
const threadId = { type: 'string', pattern: '^[0-9a-f-]{36}$', description: 'From start_thread' };

function tool<Name extends ToolName>(
  name: Name,
  description: string,
  properties: Record<string, object>,
  required: string[],
) {
  const readOnlyHint = READ_ONLY.includes(name);
  const inputSchema = { type: 'object' as const, properties, required, additionalProperties: false };
  return { name, description, inputSchema, annotations: { readOnlyHint } };
}

/** A program outside Afterturn gets only these. */
export const DELEGATION_TOOLS = [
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

export const TOOLS = [
  ...DELEGATION_TOOLS,
  tool(
    'start_dev_server',
    "Start this project's dev server on a port of its own, unless it is up, and get its address and log. Use it in " +
      'place of running the server yourself: the user can see it, and it outlives your process.',
    { restart: { type: 'boolean', description: 'Start it again even if it is up' } },
    [],
  ),
  tool(
    'read_dev_server',
    "The dev server's status, its address and the end of its log.",
    { lines: { type: 'integer', minimum: 1, maximum: 500, description: 'Default: 50' } },
    [],
  ),
  tool(
    'add_trigger',
    'Have Afterturn wake you once when something happens. Use it for a long wait, in place of sleeping or polling: it ' +
      'costs nothing and outlasts restarts. Give exactly one of command, file, afterSeconds, threadId and url.',
    {
      note: string('What to do when you are woken', LIMITS.scheduledChars),
      command: {
        ...string(
          'Wait until this shell command exits with 0. The user may have to allow it',
          LIMITS.triggerCommandChars,
        ),
        pattern: '^[^\\x00]+$',
      },
      everySeconds: seconds('How often to run the command. Default: 30', 86_400),
      file: string('Wait until this file is changed, created or deleted', 4096),
      afterSeconds: seconds('Wait this long'),
      threadId: { ...threadId, description: 'Wait until this thread is done. Not needed for one that you started' },
      url: { type: 'boolean', description: 'Wait for a POST to a secret URL, which is returned' },
      giveUpAfterSeconds: seconds('Wake you then even if it has not happened. Default: 7 days'),
    },
    ['note'],
  ),
  tool('list_triggers', 'Your triggers that are still waiting.', {}, []),
  tool('stop_trigger', 'Cancel one of your triggers.', { triggerId: string('From add_trigger') }, ['triggerId']),
];

/** The tools with a prefix, for agents that list them among their own tools, where short names could clash. */
export const NAMED_TOOLS = TOOLS.map((one) => ({ ...one, fullName: `${TOOL_SERVER}_${one.name}` }));
export type NamedTool = (typeof NAMED_TOOLS)[number];
