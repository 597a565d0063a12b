// Recognizes what particular agents send beyond the protocol. Each hint is identified by its shape or by the name that
// the agent reports, so it works whichever command was configured.
import type { Activity } from '../../protocol/records.ts';
import { TOOL_SERVER, TOOLS } from '../../protocol/tools.ts';
import { type Fields, fields, string } from '../common/fields.ts';
import { mistakenFolder } from '../common/mistaken-folder.ts';
import { withoutEnvelope } from '../common/model-failure.ts';

/**
 * Tells whether an update ends work that the user or the agent started. claude-agent-acp 0.117 names the origin in the
 * last `usage_update` of each cycle, and CodeBuddy sends `session_end` after a turn that it started itself.
 */
export function workClosedBy(update: Fields): 'user' | 'agent' | undefined {
  if (update.sessionUpdate === 'session_end') return 'agent';
  const { kind } = fields(fields(update._meta)['_claude/origin']);
  if (typeof kind !== 'string') return undefined;
  return /^(task-notification|peer|coordinator|observer)/.test(kind) ? 'agent' : 'user';
}

/** Qwen Code 0.35 sends this notification at the end of a turn that it started itself. */
export const OWN_TURN_ENDED = '_qwencode/end_turn';

export function announcesOwnTurn(update: Fields): boolean {
  const meta = fields(update._meta);
  return 'codebuddy.ai/unsolicitedTurn' in meta || (meta.source === 'background_notification' && !!meta.backgroundTurn);
}

/** Qwen Code 0.35 reports the end of background work as reply text twice: at its end, and when the model is told. */
export function taskNewsIn({ _meta }: Fields): 'first' | 'again' | undefined {
  const { source } = fields(_meta);
  return source === 'background_task_completed' ? 'first' : source === 'background_notification' ? 'again' : undefined;
}

/** CodeBuddy 2 drops a prompt that arrives within 500 ms of a cancel, and reports that prompt as cancelled too. */
export const pauseAfterCancelMs = ({ _meta }: Fields) => ('codebuddy.ai' in fields(_meta) ? 600 : undefined);

const ID_CLOCK_MS = 2 ** 36;
/** A greater age is ignored, so that a random id of the same shape is not mistaken for a timestamp. */
const MAX_MESSAGE_AGE_MS = 10 * 60_000;

/** OpenCode 1.19 starts a message's id with the low 36 bits of the time of its model request. */
export function wasBegunBefore(messageId: string, time: number): boolean {
  const stamp = /^msg_([0-9a-f]{9})[0-9a-f]{3}[0-9A-Za-z]{14}$/.exec(messageId)?.[1];
  const age = stamp ? (time - Number.parseInt(stamp, 16)) % ID_CLOCK_MS : 0;
  return age > 0 && age < MAX_MESSAGE_AGE_MS;
}

/** Explains the problem if `opencode acp` would work in the wrong folder. ACP offers no way to prevent that. */
export function folderProblem(agentName: string | undefined, cwd: string): string | undefined {
  const other = agentName === 'OpenCode' && mistakenFolder(cwd);
  if (!other) return undefined;
  return `Over ACP, OpenCode takes the folder ${cwd} for ${other}. Use the agent "opencode", or take the % out of the folder's name.`;
}

/** Derives from an "always allow" label the rules that claude-agent-acp 0.117 may write into the project. */
export function claudeRulesNamedIn(label: string): string[] {
  const [, named, forCommands] = /^Yes, and don't ask again for (.+?)( commands)?$/s.exec(label) ?? [];
  if (!named || named === 'similar') return [];
  if (!forCommands) return [`WebFetch(domain:${named})`];
  return named.split(/,? and |, /).flatMap((command) => [`Bash(${command})`, `Bash(${command}:*)`]);
}

/** Gemini CLI 0.72 reports a change of mode as reply text. */
export const modeNamedIn = (text: string) => /^\[MODE_UPDATE\] (\w+)$/.exec(text)?.[1];

/** Gemini CLI 0.72 reports a retry as a thought. */
export function retryIn(thought: string, update: Fields): Activity | undefined {
  if (fields(update._meta).retry) return { kind: 'retrying', reason: 'The reply broke off.' };
  const [, attempt, most, reason] = /^\[Retry (\d+)\/(\d+)\] (.*)\. Retrying in \d+s\.\.\.$/s.exec(thought) ?? [];
  if (!reason) return undefined;
  return { kind: 'retrying', reason: withoutEnvelope(reason), attempt: Number(attempt), maxAttempts: Number(most) };
}

const COPILOT = 'Copilot';

/** Copilot CLI 1.0 reports the total tokens of all turns since it opened the session, not those of one turn. */
export const sumsUsage = (agentName?: string) => agentName === COPILOT;

/**
 * Recognizes an error that an agent sends as reply text before it ends the turn normally. OMP 18 does this for API
 * errors, claude-agent-acp 0.117 (protocol 1) when a hook blocks the prompt, and Copilot CLI 1.0 for any error.
 * Copilot's wording is matched only for Copilot, because another agent's model could say the same.
 */
export function errorSaidIn(text: string, agentName?: string): Fields | undefined {
  const reported = agentName === COPILOT && /^Error: (([45]\d\d\b)?.+)/s.exec(text);
  if (reported) return { code: Number(reported[2]) || undefined, message: reported[1] };
  const blocked =
    /^\n\n> \*\*Warning:\*\* ((?:UserPromptSubmit operation blocked|Operation stopped) by hook.*(?:\n> .+)*)/.exec(
      text,
    );
  if (blocked) return { message: blocked[1]?.replaceAll('\n> ', ' ') };
  const [, status, body] = /^([45]\d\d) (\{.*"error".*\})(\n|$)/.exec(text) ?? [];
  return body ? { code: Number(status), message: body } : undefined;
}

/** CodeBuddy 2 repeats a call's arguments as its content, which must not be shown as output or as a reason. */
export const repeatsInput = ({ _meta, rawInput, rawOutput }: Fields) =>
  'codebuddy.ai/toolName' in fields(_meta) && !!rawInput && !rawOutput;

/** After a retry, Gemini CLI sends the interrupted reply again from its start. */
export const restartsReply = (update: Fields) => fields(update._meta).reset === true;

/** ACP does not define a tool's input, but all agents that were tested use the names `command` and `plan`. */
export function commandIn(rawInput: unknown): string | undefined {
  const { command } = fields(rawInput);
  return Array.isArray(command) ? command.join(' ') : string(command);
}

export const planIn = (rawInput: unknown) => string(fields(rawInput).plan);

/**
 * Gemini CLI 0.72 describes an MCP call only in its title, as an unquoted `tool(key: value, key: value)` or as `tool
 * (server MCP Server)`. This parses a call of a delegation tool from that, unless the result is ambiguous.
 */
export function delegationIn(title = ''): { name: string; rawInput: Fields } | undefined {
  const [, name, listed] = new RegExp(`^(\\w+)(?:\\((.*)\\)| \\(${TOOL_SERVER} MCP Server\\))$`, 's').exec(title) ?? [];
  const schema = TOOLS.find((tool) => tool.name === name)?.inputSchema;
  if (!schema) return undefined;
  const keys = Object.keys(schema.properties).join('|');
  const [before, ...parts] = (listed ?? '').split(new RegExp(`(?:^|, )(${keys}): `));
  const rawInput = Object.fromEntries(parts.flatMap((key, at) => (at % 2 ? [] : [[key, parts[at + 1]]])));
  const isClear = !before && 2 * Object.keys(rawInput).length === parts.length;
  if (!isClear || !schema.required.every((key) => key in rawInput)) return undefined;
  return { name: `mcp__${TOOL_SERVER}__${name}`, rawInput };
}
