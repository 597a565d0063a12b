// Tracks open requests: those that Codex sends, and those that we create when a turn ends with a plan or a question.
import type { Decided } from '../../../protocol/events.ts';
import { type AgentRequest, withProblem } from '../../common/request.ts';
import { MODES } from '../modes.ts';
import type { AsyncQuestion, RequestId, ServerRequest } from '../wire.ts';
import { noteClientId } from './client-ids.ts';
import type { Output } from './output.ts';
import { mcpCallAskedAbout, promptOf } from './prompts.ts';
import type { Transcript } from './transcript.ts';

/** Codex does not wait for an answer to a proposal. The answer starts its next turn. */
export type Proposal = { plan: string } | { questions: AsyncQuestion[] };

export interface Answered {
  mode?: string;
  /** Text to send to Codex as input from the user. */
  note?: { clientId: string; text: string };
  response?: { id: RequestId; result: object };
}

interface Open extends AgentRequest {
  nativeId: RequestId;
  savesGrant: boolean;
  taskId?: string;
  itemId?: string;
}

const MODES_AFTER_PLAN = ['auto', 'read-only', 'full-access'].flatMap((id) => MODES.filter((mode) => mode.id === id));

export class Requests {
  readonly #out: Output;
  readonly #open = new Map<string, Open>();
  #proposal?: Proposal & { id: string };
  #lastNote?: { clientId: string; cause: string };

  constructor(out: Output) {
    this.#out = out;
  }

  open(request: ServerRequest, { tools, taskId }: Transcript, beforeShowing: () => void): boolean {
    const tool = tools.get(request.params.itemId ?? '') ?? mcpCallAskedAbout(request, tools);
    const prompt = promptOf(request, this.#out.to.cwd, tool);
    if (!prompt) return false;
    beforeShowing();
    // Only for a command does Codex write the rule to a file.
    const savesGrant = request.method === 'item/commandExecution/requestApproval';
    this.#show({ ...prompt, nativeId: request.id, savesGrant, taskId, itemId: tool?.id });
    return true;
  }

  resolved(nativeId: RequestId): void {
    for (const [id, open] of this.#open) {
      if (open.nativeId === nativeId && this.#open.delete(id)) this.#out.to.emit({ type: 'request.withdrawn', id });
    }
  }

  propose(proposal: Proposal): void {
    const id = this.#out.freshId();
    this.#proposal = { ...proposal, id };
    if ('plan' in proposal) {
      const request = {
        id,
        kind: 'plan',
        title: 'Carry out this plan?',
        modes: MODES_AFTER_PLAN,
        plan: proposal.plan,
        carriesNote: 'always',
      } as const;
      return this.#out.to.emit({ type: 'request.opened', request });
    }
    const questions = proposal.questions.map(({ title: text, options }, at) => {
      return { id: String(at + 1), text, options: (options ?? []).map((label) => ({ label })), multiple: false };
    });
    const title = questions[0]?.text ?? '';
    this.#out.to.emit({
      type: 'request.opened',
      request: { id, kind: 'question', title, questions, carriesNote: 'always' },
    });
  }

  withdrawProposal(): Proposal | undefined {
    const proposal = this.#proposal;
    this.#proposal = undefined;
    if (proposal) this.#out.to.emit({ type: 'request.withdrawn', id: proposal.id });
    return proposal;
  }

  savesGrant(id: string): boolean {
    return this.#open.get(id)?.savesGrant ?? false;
  }

  answer(id: string, answer: Decided): Answered {
    const open = this.#open.get(id);
    this.#open.delete(id);
    // Codex's response has no field for the reason of a denial, so the reason is sent as a note.
    const reason = this.#note(id, 'You declined', answer.message);
    if (open) {
      const result = open.reply(answer);
      if (typeof result !== 'string') return { note: reason, response: { id: open.nativeId, result } };
      this.#show(open, withProblem(open, result, answer));
      return {};
    }
    const proposal = this.#proposal;
    if (proposal?.id !== id) return {};
    this.#proposal = undefined;
    if (answer.decision === 'deny') return { note: reason };
    const withNote = (...parts: string[]) => [...parts, answer.message].filter(Boolean).join('\n\n');
    if ('plan' in proposal)
      return { mode: answer.mode, note: this.#note(id, 'You approved the plan', withNote('Carry out the plan.')) };
    const lines = proposal.questions.map(({ title }, at) => `${title}\n${answer.answers?.[at + 1]?.join(', ')}`);
    return { note: this.#note(id, 'You answered', withNote(...lines)) };
  }

  /** Returns the cause of a turn that starts with this note. */
  causeOf(clientId: string | null): string | undefined {
    return this.#lastNote?.clientId === clientId ? this.#lastNote.cause : undefined;
  }

  #show(open: Open, request = open.request): void {
    const id = this.#out.freshId();
    const { taskId, itemId } = open;
    this.#open.set(id, open);
    // Codex accepts no input for a subagent, so an answer to one cannot carry a note.
    const carriesNote = taskId ? 'never' : undefined;
    this.#out.to.emit({ type: 'request.opened', request: { ...request, id, taskId, itemId, carriesNote } });
  }

  #note(requestId: string, cause: string, text?: string): Answered['note'] {
    if (!text?.trim()) return undefined;
    const clientId = noteClientId(requestId);
    this.#lastNote = { clientId, cause };
    return { clientId, text };
  }
}
