// This plugin runs inside OpenCode, which loads it as a single file, so it can import only types from this project. The
// file is loaded once, and `afterturn` is called for each folder.
import { createInterface } from 'node:readline';
import type { NamedTool, ToolResult } from '../../protocol/tools.ts';
import type { OWNER_VARIABLE } from '../../system/owner.ts';
import type { ASK_MODE, CALL_PREFIX, PluginFrame } from './facts.ts';

const OWNER: typeof OWNER_VARIABLE = 'AFTERTURN_OWNER';
const ASKING: typeof ASK_MODE = 'ask-first';
const READERS = ['read', 'glob', 'grep', 'list', 'lsp', 'skill', 'todowrite', 'question'];
const PREFIX: typeof CALL_PREFIX = 'afterturn:tool ';

interface Client {
  session: { get(call: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
}

type Table = Record<string, string>;

interface Config {
  permission?: string | Record<string, string | Table>;
  agent?: Record<string, object>;
  mcp?: Record<string, { type?: string; environment?: Record<string, string> }>;
}

interface ToolContext {
  sessionID: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}

const tools: NamedTool[] = JSON.parse(process.env.AFTERTURN_TOOLS ?? '[]');
const npmBounds = process.env.AFTERTURN_NPM_BOUNDS?.split(',').filter(Boolean) ?? [];
for (const name of ['AFTERTURN_TOOLS', 'AFTERTURN_NPM_BOUNDS']) delete process.env[name];

/** With the password, any process that the server starts could answer every thread's approvals. */
const hidePassword = () => delete process.env.OPENCODE_SERVER_PASSWORD;
// `serve` has already read the password. `acp` opens its server later, and without one would open it to anyone.
if (process.argv.includes('serve')) hidePassword();

const waiting = new Map<number, (result: ToolResult) => void>();
let lastId = 0;

const tell = (frame: PluginFrame) => process.stdout.write(`\n${PREFIX}${JSON.stringify(frame)}\n`);

/** Calls go over the server's stdio, which its children lack. The session id comes from OpenCode, not the model. */
async function callHost(name: string, input: Record<string, unknown>, { sessionID, abort }: ToolContext) {
  abort.throwIfAborted();
  if (!lastId) {
    createInterface(process.stdin).on('line', (line) => {
      const { id, result } = JSON.parse(line);
      waiting.get(id)?.(result);
    });
  }
  const id = ++lastId;
  const cancel = () => tell({ id });
  abort.addEventListener('abort', cancel);
  const { text, isError } = await new Promise<ToolResult>((resolve) => {
    waiting.set(id, resolve);
    tell({ id, call: { sessionId: sessionID, name, input } });
  });
  waiting.delete(id);
  abort.removeEventListener('abort', cancel);
  if (isError) throw new Error(text);
  return text;
}

function toolOf({ name, fullName, description }: NamedTool) {
  return {
    description,
    args: {},
    async execute(input: Record<string, unknown>, context: ToolContext) {
      // The user's permission rules apply, as they would to an MCP server's tool.
      await context.ask({ permission: fullName, patterns: ['*'], always: ['*'], metadata: input });
      return { output: '', metadata: { afterturnResult: await callHost(name, input, context) } };
    },
  };
}

/** The last matching entry wins. The user's entries come after ours, but can allow nothing beyond reading. */
function askingRules({ permission = {} }: Config) {
  const free = [
    ...READERS,
    ...tools.flatMap(({ fullName, annotations }) => (annotations.readOnlyHint ? fullName : [])),
  ];
  const mapped = (table: string | Table, change: (action: string) => string) =>
    Object.fromEntries(
      Object.entries(typeof table === 'string' ? { '*': table } : table).map(([key, one]) => [key, change(one)]),
    );
  const users = Object.entries(typeof permission === 'string' ? { '*': permission } : permission)
    .filter(([name, table]) => name !== '*' || table !== 'allow')
    .map(([name, table]) => [
      name,
      mapped(table, (action) => (action === 'allow' && !free.includes(name) ? 'ask' : action)),
    ]);
  // Our keys end in a wildcard, so that a user's entry for the same tool does not replace ours or take its place.
  const ours = (name: string) => `${name.slice(0, -1)}?`;
  return {
    '**': 'ask',
    ...Object.fromEntries(free.map((name) => [ours(name), 'allow'])),
    [ours('read')]: { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' },
    ...Object.fromEntries(users),
    // Subagents are denied, because they would run under their own rules.
    [ours('task')]: 'deny',
  };
}

export default async function afterturn({ client }: { client: Client }) {
  async function rootOf(id: string): Promise<string> {
    const parentId = (await client.session.get({ path: { id } })).data?.parentID;
    return parentId ? rootOf(parentId) : id;
  }

  return {
    async config(config: Config) {
      const description = 'Asks before commands, edits and other tools that can change something. No subagents';
      config.agent = { ...config.agent, [ASKING]: { mode: 'primary', description, permission: askingRules(config) } };
      // Under `acp`, MCP servers start before the first session, while the password is still in the environment.
      for (const server of Object.values(config.mcp ?? {}))
        if (server.type === 'local' && process.env.OPENCODE_SERVER_PASSWORD)
          server.environment = { OPENCODE_SERVER_PASSWORD: '', ...server.environment };
    },

    // Only a call to the server causes a session event, so by then the server has read the password.
    async event({ event }: { event: { type: string } }) {
      if (event.type.startsWith('session.')) hidePassword();
    },

    tool: Object.fromEntries(tools.map((tool) => [tool.fullName, toolOf(tool)])),

    // The JSON schema is set here, because `args` needs zod, or else makes every argument required.
    async 'tool.definition'({ toolID }: { toolID: string }, definition: { jsonSchema?: object }) {
      definition.jsonSchema = tools.find(({ fullName }) => fullName === toolID)?.inputSchema ?? definition.jsonSchema;
    },

    // OpenCode clips long output by lines, which would drop our one-line result. That result is already bounded.
    async 'tool.execute.after'(_call: object, result?: { output: string; metadata?: { afterturnResult?: string } }) {
      if (result?.metadata?.afterturnResult)
        Object.assign(result, { output: result.metadata.afterturnResult, metadata: {} });
    },

    // OpenCode would continue any session that the model names, which would let one thread act as another.
    async 'tool.execute.before'(call: { tool: string; sessionID: string }, { args }: { args: { task_id?: string } }) {
      if (call.tool === 'task' && args.task_id && (await rootOf(args.task_id)) !== (await rootOf(call.sessionID)))
        args.task_id = undefined;
    },

    // Marking commands with their session lets the runner end them without ending the shared server.
    async 'shell.env'({ sessionID }: { sessionID?: string }, { env }: { env: Record<string, string> }) {
      for (const name of npmBounds) env[name] = '';
      if (sessionID) env[OWNER] = `${process.env[OWNER]}/${await rootOf(sessionID)}`;
    },
  };
}
