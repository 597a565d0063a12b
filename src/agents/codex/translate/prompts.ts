// Converts each Codex request to what the user sees, and the user's answer to the format that Codex expects.

import { elicitationOf } from '../../common/form.ts';
import type { AgentRequest } from '../../common/request.ts';
import type { Decision, ServerRequest, ServerRequests } from '../wire.ts';
import { scriptOf } from './tools.ts';
import type { OpenTool } from './transcript.ts';

type CommandParams = ServerRequests['item/commandExecution/requestApproval'];

export function promptOf({ method, params }: ServerRequest, cwd: string, tool?: OpenTool): AgentRequest | undefined {
  const reason = params.reason ?? undefined;
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return commandPrompt(params, cwd);
    case 'item/fileChange/requestApproval': {
      const title = `Change ${tool?.view.title ?? 'files'}`;
      const always = 'Further changes to these files, until Codex is next started';
      return {
        request: { kind: 'approval', title, reason, diffs: tool?.view.diffs, always: tool && always },
        reply: decide('acceptForSession'),
      };
    }
    case 'item/permissions/requestApproval': {
      const permissions = Object.fromEntries(Object.entries(params.permissions).filter(([, wanted]) => wanted));
      const always = 'These permissions, until Codex is next started';
      const input = JSON.stringify(permissions, (_, value) => value ?? undefined, 2);
      return {
        request: { kind: 'approval', title: 'Grant more permissions for this turn', reason, input, always },
        reply: ({ decision }) => ({
          permissions: decision === 'deny' ? {} : permissions,
          scope: decision === 'allow_always' ? 'session' : 'turn',
        }),
      };
    }
    case 'item/tool/requestUserInput': {
      const questions = params.questions.map(({ id, header, question: text, options, isSecret }) => {
        return { id, header, text, options: options ?? [], multiple: false, secret: isSecret || undefined };
      });
      return {
        request: { kind: 'question', title: questions[0]?.text ?? 'A question', questions },
        reply: ({ answers = {} }) => ({
          answers: Object.fromEntries(Object.entries(answers).map(([id, given]) => [id, { answers: given }])),
        }),
      };
    }
    case 'mcpServer/elicitation/request':
      if (params.mode !== 'form' && params.mode !== 'url') return undefined;
      // The approval of an MCP tool call also arrives this way, as a form with no fields.
      return elicitationOf(params, JSON.stringify(params._meta?.tool_params));
    default:
      method satisfies never;
      return undefined;
  }
}

/** Finds the MCP call to approve. Codex 0.177 gives no item id, and names the tool only in the question's text. */
export function mcpCallAskedAbout({ method, params }: ServerRequest, open: Map<string, OpenTool>) {
  if (method !== 'mcpServer/elicitation/request') return undefined;
  const name = `mcp__${params.serverName}__${params.message?.match(/ to run tool "(.+)"\?$/)?.[1]}`;
  const input = JSON.stringify(params._meta?.tool_params);
  return [...open.values()].find(({ view }) => view.name === name && view.input === input);
}

/** A denial sends `decline`, which lets the turn continue. Codex accepts it although it does not list it. */
function decide(always?: Decision): AgentRequest['reply'] {
  return ({ decision }) => ({
    decision: { allow: 'accept', allow_always: always ?? 'accept', deny: 'decline' }[decision],
  });
}

function commandPrompt(params: CommandParams, cwd: string): AgentRequest {
  const { kind, networkApprovalContext: network, additionalPermissions: more } = params;
  const lasting = params.availableDecisions?.find(ruleOf);
  const elsewhere = params.cwd && params.cwd !== cwd ? ` in ${params.cwd}` : '';
  const action = kind === 'writeStdin' ? 'Type into a running command' : `Run a command${elsewhere}${reachOf(params)}`;
  const reasons = [params.reason, more && `With more permissions: ${JSON.stringify(more)}`];
  return {
    request: {
      kind: 'approval',
      title: network ? `Connect to ${network.host}` : action,
      command: params.command ? scriptOf(params.command) : undefined,
      reason: reasons.filter(Boolean).join('\n') || undefined,
      always: lasting && ruleOf(lasting),
    },
    reply: decide(lasting),
  };
}

/**
 * Codex 0.177 uses the same request for a command that leaves the sandbox and for a risky one that stays inside. A
 * reason written by the model shows that it leaves, because Codex accepts a justification only in that case.
 */
function reachOf({ reason, additionalPermissions }: CommandParams): string {
  if (additionalPermissions) return ' with more permissions';
  return reason && !/^`.*` requires approval/s.test(reason) ? ' outside the sandbox' : ', possibly outside the sandbox';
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
