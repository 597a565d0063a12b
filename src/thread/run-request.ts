// The dev server runs outside the agent's sandbox, and runs code that the agent can edit. So an agent that may not run
// anything asks the user before it starts the server.
import type { Decided } from '../protocol/events.ts';
import { COMMAND_WARNING } from '../protocol/project-commands.ts';
import type { Request } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';
import { openRequest } from './requests.ts';
import type { Head } from './state.ts';
import { permissionOf } from './triggers.ts';

export const RUN_REQUEST_ID = 'dev-server-';

export type RunRequestInput =
  | { type: 'askToRun'; requestId: string; command: string }
  | { type: 'allowedRunFailed'; requestId: string; reason: string };

export const isRunRequest = ({ id }: Pick<Request, 'id'>) => id.startsWith(RUN_REQUEST_ID);

/** A lasting allowance holds only for the agent and the mode to which the user gave it. */
export function mayRunUnasked(head: Head, command: string): boolean {
  return head.runAllowed?.command === command && head.runAllowed.permission === permissionOf(head);
}

export function noteRunRequest(draft: Draft, input: RunRequestInput): void {
  if (input.type === 'allowedRunFailed') {
    const notice = { id: `${input.requestId}-failed`, text: input.reason };
    return addItem(draft, { ...notice, kind: 'notice', status: 'completed', level: 'warning' }, { atOnce: true });
  }
  openRequest(draft, {
    id: input.requestId,
    kind: 'approval',
    title: 'Start the dev server',
    command: input.command,
    reason: COMMAND_WARNING,
    always: 'Let this agent start and restart this command, in this thread and mode',
  });
}

/** The command that the user has allowed by answering this request, if any. */
export function allowedCommand(request: Request): string | undefined {
  const isAllowed = isRunRequest(request) && request.status === 'answered' && request.answer?.decision !== 'deny';
  return isAllowed && request.kind === 'approval' ? request.command : undefined;
}

/** The daemon starts the server when it sees the answer. */
export function answerRunRequest(draft: Draft, request: Request, { decision }: Decided): void {
  if (decision === 'allow_always' && request.kind === 'approval' && request.command)
    draft.edit({ runAllowed: { command: request.command, permission: permissionOf(draft.head) } });
}
