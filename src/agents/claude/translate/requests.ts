// Translates approvals, questions and plans. Claude sends all three as a request for permission to use a tool.
import type {
  PermissionMode,
  PermissionResult,
  PermissionRuleValue,
  PermissionUpdate,
} from '@anthropic-ai/claude-agent-sdk';
import type { AskUserQuestionInput } from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { Decided, NewRequest } from '../../../protocol/events.ts';
import type { Diff } from '../../../protocol/records.ts';
import { toolLabel } from '../../../protocol/tool-label.ts';
import { oneLine } from '../../common/one-line.ts';
import { MODES_AFTER_PLAN } from '../choices.ts';
import { type PermissionRequest, stringIn } from './signals.ts';
import { viewOf } from './tool-view.ts';

const SCOPES: Record<PermissionUpdate['destination'], string> = {
  session: 'while Claude runs in this thread',
  cliArg: 'while Claude runs in this thread',
  localSettings: 'in this project',
  projectSettings: 'for everyone in this project',
  userSettings: 'in every project',
};

const questionsOf = ({ input }: PermissionRequest) => (input as unknown as AskUserQuestionInput).questions;

export function requestOf(
  asked: PermissionRequest,
  cwd: string,
  about: { taskId?: string; itemId?: string; diff?: Diff },
): NewRequest {
  const { tool, input } = asked;
  const { diff, ...place } = about;
  const base = { id: asked.requestId, ...place };
  if (tool === 'AskUserQuestion') {
    const questions = questionsOf(asked).map(({ question, header, options, multiSelect }, at) => ({
      id: String(at + 1),
      header,
      text: question,
      options: options.map(({ label, description }) => ({ label, description })),
      multiple: multiSelect === true,
    }));
    return { ...base, kind: 'question', title: oneLine(questions[0]?.text ?? 'A question'), questions };
  }
  if (tool === 'ExitPlanMode') {
    const plan = stringIn(input, 'plan') || 'Claude asks to leave plan mode, and has written no plan.';
    return { ...base, kind: 'plan', title: 'Go ahead with this plan?', plan, modes: MODES_AFTER_PLAN };
  }
  const view = viewOf(tool, input, cwd);
  const command = view.category === 'command' ? stringIn(input, 'command') : undefined;
  const label = toolLabel(tool);
  const action = view.title === label ? `Use ${label}` : `${label} ${view.title}`;
  const outsideSandbox = input.dangerouslyDisableSandbox === true ? ' outside the sandbox' : '';
  return {
    ...base,
    kind: 'approval',
    title: oneLine(command ? `Run a command${outsideSandbox}` : action),
    command,
    diffs: diff && [diff],
    input: command || diff ? undefined : JSON.stringify(input, null, 2),
    reason: asked.decisionReason,
    always: lastingGrant(asked)?.text,
  };
}

export function replyTo(asked: PermissionRequest, answer: Decided): PermissionResult {
  if (answer.decision === 'deny') return { behavior: 'deny', message: answer.message || 'The user declined this.' };
  const allow = { behavior: 'allow', updatedInput: asked.input } as const;
  if (asked.tool === 'AskUserQuestion') {
    const given = questionsOf(asked).map(({ question }, at) => [question, answer.answers?.[at + 1]?.join(', ') ?? '']);
    return { ...allow, updatedInput: { ...asked.input, answers: Object.fromEntries(given) } };
  }
  if (asked.tool === 'ExitPlanMode') {
    const mode = (answer.mode ?? 'default') as PermissionMode;
    return { ...allow, updatedPermissions: [{ type: 'setMode', mode, destination: 'session' }] };
  }
  return answer.decision === 'allow_always' ? { ...allow, updatedPermissions: lastingGrant(asked)?.updates } : allow;
}

/** Returns the rules that "Always allow" makes Claude write to the project's local settings. */
export function projectRulesOf(asked: PermissionRequest): string[] {
  return (lastingGrant(asked)?.updates ?? []).flatMap((update) =>
    update.type === 'addRules' && update.destination === 'localSettings' ? update.rules.map(ruleText) : [],
  );
}

const ruleText = ({ toolName, ruleContent }: PermissionRuleValue) =>
  ruleContent ? `${toolName}(${ruleContent})` : toolName;

/** What "Always allow" grants. Claude may bundle a rule with a folder or a mode, but only what is shown is granted. */
function lastingGrant(asked: PermissionRequest): { text: string; updates: PermissionUpdate[] } | undefined {
  if (asked.suppressAlwaysAllowRule || asked.autoModeUnchecked) return undefined;
  const { suggestions = [] } = asked;
  const updates = suggestions.flatMap((update) =>
    update.type === 'addRules' && update.behavior === 'allow' && update.rules.length ? update : [],
  );
  const texts = updates.map(({ rules, destination }) => `${rules.map(ruleText).join(', ')} ${SCOPES[destination]}`);
  if (updates.length) return { text: texts.join('; '), updates };
  const [only, ...others] = suggestions;
  if (only?.type !== 'setMode' || only.mode !== 'acceptEdits' || others.length) return undefined;
  return { text: 'All file edits in this thread (the mode "Accept edits")', updates: [only] };
}
