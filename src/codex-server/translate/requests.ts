// Converts Afterturn's requests to Codex's, and the answers of Codex's clients to Afterturn's.
import { z } from 'zod';
import type { Answer, Question, Request } from '../../protocol/records.ts';
import { type CodexItem, fileChangeOf, shellCommand } from './items.ts';

export interface Prompt {
  method: string;
  params: object;
  /** An item that must be started before the request is sent, because the request only refers to it. */
  item?: CodexItem;
}

const [ALLOW, ALWAYS, DENY, KEEP_PLANNING] = ['Allow once', 'Always allow', 'Deny', 'Keep planning'];
/** The terminal UI puts this prefix on typed text, and sends `NO_OPTION` with it when the user chose no option. */
const NOTE = /^user_note: /;
const NO_OPTION = 'None of the above';

export function promptOf(request: Request, cwd: string, asker?: string): Prompt {
  const itemId = request.itemId ?? request.id;
  const from = asker && `Asked by the subagent "${asker}".`;
  if (request.kind !== 'approval' || !(request.command || request.diffs?.length)) {
    const questions = questionsOf(request).map(({ id, header, text, options, multiple, secret = false }) => ({
      id,
      header: header ?? 'Question',
      question: [from, text, multiple && 'To choose several, name the others in a note.'].filter(Boolean).join(' '),
      options: options.length ? options.map(({ label, description = '' }) => ({ label, description })) : null,
      isOther: request.kind === 'question',
      isSecret: secret,
    }));
    return { method: 'item/tool/requestUserInput', params: { itemId, questions, isBlocking: true } };
  }
  const { title, command, diffs = [], always } = request;
  const reason = [from, `${title}.`, request.reason].filter(Boolean).join(' ');
  const params = { itemId, reason, startedAtMs: request.createdAt };
  if (!command)
    return { method: 'item/fileChange/requestApproval', params, item: fileChangeOf(itemId, diffs, 'inProgress', cwd) };
  const availableDecisions = ['accept', ...(always ? ['acceptForSession'] : []), 'decline', 'cancel'];
  return {
    method: 'item/commandExecution/requestApproval',
    params: { ...params, approvalId: request.id, command: shellCommand(command), cwd, availableDecisions },
  };
}

/** Codex has no approval request for a plan or for an arbitrary tool, so those are asked as a question. */
function questionsOf(request: Request): Question[] {
  if (request.kind === 'question') return request.questions;
  const base = { id: request.id, multiple: false };
  if (request.kind === 'plan') {
    const options = [...planChoices(request), { label: KEEP_PLANNING }];
    return [{ ...base, header: 'Plan', text: request.title, options }];
  }
  const { title, reason, input, always } = request;
  const options = [{ label: ALLOW }, ...(always ? [{ label: ALWAYS, description: always }] : []), { label: DENY }];
  return [{ ...base, header: 'Approval', text: [title, reason, input].filter(Boolean).join('\n'), options }];
}

function planChoices({ modes }: Extract<Request, { kind: 'plan' }>) {
  const choices = modes.map(({ id, label, description }) => ({ mode: id, label: `Go ahead: ${label}`, description }));
  return choices.length ? choices : [{ mode: undefined, label: 'Go ahead' }];
}

const Reply = z.object({
  decision: z.unknown().optional(),
  answers: z.record(z.string(), z.object({ answers: z.array(z.string()) })).optional(),
});

/** Anything that is not clearly an approval counts as a denial. `stop` is Codex's "deny, and end the turn". */
export function answerOf(request: Request, result: unknown): Answer | 'stop' {
  const { decision, answers = {} } = Reply.safeParse(result).data ?? {};
  const given = (id: string) => (Object.hasOwn(answers, id) ? (answers[id]?.answers ?? []) : []);
  const words = (id: string) =>
    given(id).flatMap((text) => (text === NO_OPTION ? [] : text.replace(NOTE, '').trim() || []));
  if (decision === 'cancel') return request.taskId ? { decision: 'deny' } : 'stop';
  if (request.kind === 'question') {
    const all = request.questions.map(
      ({ id, multiple }) => [id, multiple ? words(id) : [words(id).join(': ')]] as const,
    );
    return all.every(([, texts]) => texts[0]) ? { answers: Object.fromEntries(all) } : { decision: 'deny' };
  }
  const [chosen] = given(request.id);
  const message = given(request.id)
    .find((text) => NOTE.test(text))
    ?.replace(NOTE, '');
  if (request.kind === 'plan') {
    const choice = planChoices(request).find(({ label }) => label === chosen);
    return choice ? { decision: 'allow', mode: choice.mode } : { decision: 'deny', message };
  }
  if (chosen === ALWAYS) return { decision: request.always ? 'allow_always' : 'allow' };
  const isAllowed = decision === 'accept' || isForSession(result) || chosen === ALLOW;
  return isAllowed ? { decision: 'allow' } : { decision: 'deny', message };
}

export const isForSession = (result: unknown) => Reply.safeParse(result).data?.decision === 'acceptForSession';
