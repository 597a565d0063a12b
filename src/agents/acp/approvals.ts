// Translates permission requests. Option ids differ between agents, so options are chosen by their kind.

import { type Fields, fields, list, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import type { AgentRequest } from '../common/request.ts';
import type { Tool } from './tools.ts';

export const UNANSWERED = { outcome: { outcome: 'cancelled' } };

/** An "always allow" option is not offered if its label has only these words, as it does not say what it grants. */
const GENERIC_WORDS =
  /\b(yes|and|allow|approve|accept|always|all|for|during|in|this|the|future|sessions?|do|not|don't|ask|again)\b|[^\p{L}\p{N}]/giu;

/** Returns the tool call that a permission request is about. */
export const callIn = ({ toolCall, subject }: Fields) => fields(toolCall ?? fields(subject).toolCall);

export function approvalOf(params: Fields, tool?: Tool): AgentRequest {
  const options = list(params.options).map(({ optionId, name, kind }) => ({
    id: string(optionId) ?? '',
    label: string(name) ?? String(optionId),
    kind,
  }));
  const ofKind = (wanted: string) => options.filter(({ kind }) => kind === wanted);
  const select = (option?: { id: string }) =>
    option ? { outcome: { outcome: 'selected', optionId: option.id } } : UNANSWERED;
  const denial = select(ofKind('reject_once')[0]);
  const title = oneLine(string(params.title) ?? (tool?.title || 'The agent asks for permission'));
  const [once, lasting] = [ofKind('allow_once'), ofKind('allow_always')];

  const plan = tool?.kind === 'switch_mode' ? tool.plan : undefined;
  if (plan) {
    const ways = [...once, ...lasting];
    return {
      request: { kind: 'plan', title, plan, modes: ways.map(({ id, label }) => ({ id, label })) },
      reply: ({ decision, mode }) => (decision === 'deny' ? denial : select(ways.find(({ id }) => id === mode))),
    };
  }

  const command = string(fields(params.subject).command) ?? (tool?.category === 'command' ? tool.input : undefined);
  // Unless exactly one option allows just this call, the user must choose among all the options.
  if (once.length !== 1) {
    const text = command ?? title;
    const question = { id: 'option', text, options: options.map(({ label }) => ({ label })), multiple: false };
    return {
      request: { kind: 'question', title, questions: [question] },
      reply({ decision, answers }) {
        const chosen = options.find(({ label }) => label === answers?.option?.[0]);
        return decision === 'deny' ? denial : chosen ? select(chosen) : 'Choose one of the options.';
      },
    };
  }

  const always = lasting.find(({ label }) => label.replace(GENERIC_WORDS, ''));
  const diffs = tool?.diffs;
  const input = command || diffs ? undefined : tool?.input;
  const reason = string(params.description) ?? string(tool?.output);
  return {
    request: { kind: 'approval', title, command, diffs, input, reason, always: always?.label },
    reply: ({ decision }) => (decision === 'deny' ? denial : select(decision === 'allow' ? once[0] : always)),
  };
}
