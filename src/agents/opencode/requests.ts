// Handles permission requests and questions from the root session and from subagents.
import type { PermissionRequest, QuestionRequest } from '@opencode-ai/sdk/v2/client';
import type { Decided } from '../../protocol/events.ts';
import type { Ports } from './frames.ts';
import { diffsOf, toolItemId } from './tools.ts';

export type Reply =
  | { kind: 'permission'; reply: 'once' | 'reject'; message?: string }
  /** A reply without answers rejects the question. */
  | { kind: 'question'; answers?: string[][] };

const TITLES = new Map([
  ['bash', 'Run a command'],
  ['edit', 'Edit'],
  ['read', 'Read'],
  ['external_directory', 'Work outside the folder, in'],
  ['doom_loop', 'Go on repeating the same call of'],
]);

export class Requests {
  readonly #ports: Ports;
  readonly #open = new Map<string, PermissionRequest | QuestionRequest>();
  /** "Always" rules are kept here. OpenCode's own would affect all threads in the folder, and beat deny rules. */
  readonly #allowed = new Set<string>();

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  permissionAsked(asked: PermissionRequest, taskId?: string): void {
    const { emit, cwd, allow } = this.#ports;
    const { id, permission, patterns, always, metadata, tool } = asked;
    const itemId = tool && toolItemId(tool);
    const diffs = diffsOf(metadata, cwd);
    if (itemId && diffs) emit({ type: 'item.updated', id: itemId, patch: { diffs } });
    if (always.length && rulesOf(asked).every((rule) => this.#allowed.has(rule))) return allow(id);
    this.#open.set(id, asked);
    const command = typeof metadata.command === 'string' ? metadata.command : undefined;
    const subjects =
      permission === 'bash' ? [] : (diffs?.map(({ path }) => path) ?? patterns.filter((one) => one !== '*'));
    const request = {
      id,
      kind: 'approval' as const,
      title: `${TITLES.get(permission) ?? `Use ${permission}`} ${subjects.join(', ')}`.trim(),
      taskId,
      itemId,
      command,
      diffs,
      input: command || diffs || !Object.keys(metadata).length ? undefined : JSON.stringify(metadata),
      always: always.length ? `Allow ${rulesOf(asked).join(', ')} until this thread's agent is closed` : undefined,
    };
    emit({ type: 'request.opened', request });
  }

  questionAsked(asked: QuestionRequest, taskId?: string): void {
    const questions = asked.questions.map(({ question: text, header, options, multiple = false }, index) => ({
      id: String(index + 1),
      header,
      text,
      options: options.map(({ label, description }) => ({ label, description })),
      multiple,
    }));
    const { id, tool } = asked;
    const title = questions[0]?.text ?? 'A question';
    this.#open.set(id, asked);
    const itemId = tool && toolItemId(tool);
    this.#ports.emit({ type: 'request.opened', request: { id, kind: 'question', title, taskId, itemId, questions } });
  }

  /** OpenCode can close a request by itself. A denial, for example, closes the session's other permission requests. */
  closed(id: string): void {
    if (this.#open.delete(id)) this.#ports.emit({ type: 'request.withdrawn', id });
  }

  /** Closes the session's requests, because OpenCode does not close them after an abort. */
  sessionIdle(sessionId: string): void {
    for (const { id, sessionID } of this.#open.values()) if (sessionID === sessionId) this.closed(id);
  }

  /** A denial always gets a message, because without one OpenCode ends the turn instead of telling the model. */
  reply(id: string, { decision, message, answers }: Decided): Reply | undefined {
    const asked = this.#open.get(id);
    if (!asked) return undefined;
    this.#open.delete(id);
    if ('questions' in asked) {
      const given = asked.questions.map((_, index) => answers?.[index + 1] ?? [`(No answer) ${message}`]);
      return { kind: 'question', answers: decision === 'deny' && !message ? undefined : given };
    }
    if (decision === 'deny') return { kind: 'permission', reply: 'reject', message: message || 'Do not do this.' };
    if (decision === 'allow_always') for (const rule of rulesOf(asked)) this.#allowed.add(rule);
    return { kind: 'permission', reply: 'once' };
  }
}

const rulesOf = ({ permission, always }: PermissionRequest) => always.map((pattern) => `${permission}(${pattern})`);
