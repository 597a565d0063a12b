// Each of Codex's requests as the user is asked it, and the user's answer as Codex wants it.
import type { Decided } from '../../../protocol/events.ts';
import type { Question, Request } from '../../../protocol/records.ts';
import type { Decision, FormField, ServerRequest, ServerRequests } from '../wire.ts';
import { scriptOf } from './tools.ts';
import type { OpenTool } from './transcript.ts';

type Asked<Kind> = Kind extends unknown ? Omit<Kind, 'id' | 'seq' | 'status' | 'createdAt' | 'answer'> : never;

export interface Prompt {
  asked: Asked<Request>;
  result(answer: Decided): object;
}

export function promptOf({ method, params }: ServerRequest, cwd: string, tool?: OpenTool): Prompt | undefined {
  const reason = params.reason ?? undefined;
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return commandPrompt(params, cwd);
    case 'item/fileChange/requestApproval': {
      const title = `Change ${tool?.view.title ?? 'files'}`;
      const always = 'Further changes to these files, until Codex is next started';
      return {
        asked: { kind: 'approval', title, reason, diffs: tool?.view.diffs, always: tool && always },
        result: decide('acceptForSession'),
      };
    }
    case 'item/permissions/requestApproval': {
      const permissions = Object.fromEntries(Object.entries(params.permissions).filter(([, wanted]) => wanted));
      const always = 'These permissions, until Codex is next started';
      const input = JSON.stringify(permissions, (_, value) => value ?? undefined, 2);
      return {
        asked: { kind: 'approval', title: 'Grant more permissions for this turn', reason, input, always },
        result: ({ decision }) => ({
          permissions: decision === 'deny' ? {} : permissions,
          scope: decision === 'allow_always' ? 'session' : 'turn',
        }),
      };
    }
    case 'item/tool/requestUserInput': {
      const questions = params.questions.map(({ id, header, question: text, options }) => {
        return { id, header, text, options: options ?? [], multiple: false };
      });
      return {
        asked: { kind: 'question', title: questions[0]?.text ?? 'A question', questions },
        result: ({ answers = {} }) => ({
          answers: Object.fromEntries(Object.entries(answers).map(([id, given]) => [id, { answers: given }])),
        }),
      };
    }
    case 'mcpServer/elicitation/request':
      return mcpPrompt(params);
    default:
      method satisfies never;
      return undefined;
  }
}

/** `decline` lets the turn go on, although Codex does not list it. */
function decide(always?: Decision): Prompt['result'] {
  return ({ decision }) => ({
    decision: { allow: 'accept', allow_always: always ?? 'accept', deny: 'decline' }[decision],
  });
}

function commandPrompt(params: ServerRequests['item/commandExecution/requestApproval'], cwd: string): Prompt {
  const { kind, networkApprovalContext: network, additionalPermissions: more } = params;
  const lasting = params.availableDecisions?.find(ruleOf);
  const elsewhere = params.cwd && params.cwd !== cwd ? ` in ${params.cwd}` : '';
  const action = kind === 'writeStdin' ? 'Type into a running command' : `Run a command${elsewhere}`;
  const reasons = [params.reason, more && `With more permissions: ${JSON.stringify(more)}`];
  return {
    asked: {
      kind: 'approval',
      title: network ? `Connect to ${network.host}` : action,
      command: params.command ? scriptOf(params.command) : undefined,
      reason: reasons.filter(Boolean).join('\n') || undefined,
      always: lasting && ruleOf(lasting),
    },
    result: decide(lasting),
  };
}

function ruleOf(decision: Decision): string | undefined {
  if (typeof decision === 'string') return undefined;
  if ('acceptWithExecpolicyAmendment' in decision) {
    const words = decision.acceptWithExecpolicyAmendment?.execpolicy_amendment ?? [];
    const prefix = words.map((word) => (/^[\w./:=@+-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');
    return `Commands that start with \`${prefix}\`, outside the sandbox, in every project`;
  }
  const rule =
    'applyNetworkPolicyAmendment' in decision && decision.applyNetworkPolicyAmendment?.network_policy_amendment;
  return rule && rule.action === 'allow' ? `Connections to ${rule.host}, in every project` : undefined;
}

/** Approval of an MCP tool comes this way too, as a form with no fields. */
function mcpPrompt(params: ServerRequests['mcpServer/elicitation/request']): Prompt | undefined {
  const { serverName, mode, message, url, requestedSchema, _meta } = params;
  if (mode !== 'form' && mode !== 'url') return undefined;
  const fields = Object.entries(requestedSchema?.properties ?? {});
  const title = `${serverName}: ${message}`;
  const input = url ?? JSON.stringify(_meta?.tool_params);
  const questions = fields.map(([id, field]): Question => {
    const options = choicesOf(field).map(({ title: label }) => ({ label }));
    return { id, text: field.description ?? field.title ?? id, options, multiple: field.type === 'array' };
  });
  return {
    asked: fields.length ? { kind: 'question', title, questions } : { kind: 'approval', title, input },
    result({ decision, answers = {} }) {
      if (decision === 'deny') return { action: 'decline' };
      const content = Object.fromEntries(fields.map(([id, field]) => [id, fieldValue(field, answers[id] ?? [])]));
      return { action: 'accept', content: url ? undefined : content };
    },
  };
}

function choicesOf({ type, oneOf, items, enum: values = items?.enum }: FormField): { const: unknown; title: string }[] {
  if (type === 'boolean') return [true, false].map((value) => ({ const: value, title: value ? 'Yes' : 'No' }));
  return oneOf ?? items?.anyOf ?? values?.map((value) => ({ const: value, title: value })) ?? [];
}

function fieldValue(field: FormField, given: string[]): unknown {
  const values = given.map((text) => choicesOf(field).find(({ title }) => title === text)?.const ?? text);
  if (field.type === 'array') return values;
  const isNumber = (field.type === 'number' || field.type === 'integer') && Number.isFinite(Number(values[0]));
  return isNumber ? Number(values[0]) : values[0];
}
