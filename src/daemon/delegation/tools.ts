// The delegation tools. The daemon loads this file at the first tool call.

import { z } from 'zod';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { modesWithin, RANK } from '../../protocol/ranks.ts';
import type { WhenBusy } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { titleFrom } from '../../protocol/title.ts';
import {
  type DelegationInputs,
  TOOLS,
  type ToolAnswer,
  type ToolCall,
  type ToolInputs,
  type ToolName,
  type ToolResult,
} from '../../protocol/tools.ts';
import { statusOf } from '../../thread/status.ts';
import { agentIn } from '../agents/project-defaults.ts';
import { devServerTools } from '../dev-servers/tools.ts';
import { triggerTools } from '../triggers/tools.ts';
import { callerOf, childOf, type Origin, requireRoom } from './callers.ts';
import { consentFor, differences } from './consent.ts';
import type { Parts } from './parts.ts';
import { isUnranked, modeForChild, requireWithin } from './permission.ts';
import { reportOn, transcriptOf, untilIdle } from './reading.ts';

type Tools = { [Name in ToolName]: (input: ToolInputs[Name]) => Answer<Name> | Promise<Answer<Name>> };
type Answer<Name> = Name extends keyof DelegationInputs ? ToolAnswer : object;

/** An error is returned as a result, so that the model reads it. `abandoned` fires when the caller stops waiting. */
export async function runTool(
  parts: Parts,
  origin: Origin,
  call: ToolCall,
  abandoned?: AbortSignal,
): Promise<ToolResult> {
  try {
    const tool = TOOLS.find(({ name }) => name === call.name);
    if (!tool) throw new AfterturnError('not_found', `The tools are: ${TOOLS.map(({ name }) => name).join(', ')}.`);
    const input = z.fromJSONSchema(tool.inputSchema as z.core.JSONSchema.JSONSchema).safeParse(call.input);
    if (!input.success) throw new AfterturnError('invalid_input', firstChars(z.prettifyError(input.error), 1000));
    const answer = await toolsFor(parts, origin, call.id, abandoned)[tool.name](input.data as never);
    return { text: JSON.stringify(answer), isError: false };
  } catch (error) {
    if (!(error instanceof AfterturnError)) throw error;
    // The usual error text would tell the agent to trust the folder or approve the command itself.
    const advice = `Ask the user to look at ${error.findings?.map(({ path }) => path).join(', ')} and allow it in Afterturn.`;
    const cause =
      error.code === 'folder_untrusted'
        ? 'The folder is not trusted.'
        : "The worktree's setup command is not approved.";
    return { text: error.findings ? `${cause} ${advice}` : error.message, isError: true };
  }
}

function toolsFor(parts: Parts, origin: Origin, callId: string, abandoned?: AbortSignal): Tools {
  const { engine, gate, agents, store, calls } = parts;
  const caller = () => callerOf(parts, origin);
  const child = (id: string) => childOf(parts, caller(), id);
  const parentId = 'threadId' in origin ? origin.threadId : undefined;
  const wasSent = (threadId: string) => store.records.find(threadId, 'message', callId) !== undefined;

  function receipt(threadId: string) {
    const next = parentId
      ? 'You are woken with its report when it is done, so carry on or end your turn. There is no need to poll.'
      : 'Use wait_for_thread to get its report.';
    const state = child(threadId);
    const waits = state.requests.length ? 'Tell the user that it waits for their answer in Afterturn. ' : '';
    return { ...reportOn(parts, state), next: waits + next };
  }

  const delegate = (threadId: string, prompt: string, whenBusy: WhenBusy) =>
    gate.admit(threadId, 'delegated', () => wasSent(threadId) || delegateNow(threadId, prompt, whenBusy));

  function delegateNow(threadId: string, prompt: string, whenBusy: WhenBusy): void {
    const sender = caller();
    const { label, ceiling, mark } = sender;
    const state = engine.state(threadId);
    const agent = agents.get(state.head.agent);
    requireWithin(ceiling, agent, state.head);
    if (statusOf(state) === 'idle') requireRoom(parts, sender);
    const consent = consentFor(store, sender, agent, state.head);
    if (consent && statusOf(state) !== 'idle') {
      const reason = "That thread's permission rules differ from yours, and the user has yet to allow that.";
      throw new AfterturnError('forbidden', `${reason} Send this again when the thread is done.`);
    }
    // The first line also keeps a prompt from being a slash command, which could change the agent's settings.
    const text = `${label} delegates this to you, and gets your last message as the report.\n\n${prompt}`;
    const message = { id: callId, text, attachments: [], whenBusy };
    engine.act(threadId, { type: 'delegated', by: mark, message, prompt, consent });
  }

  const toolCaller = { threadId: parentId, callId, mayRunAnything: () => caller().ceiling === RANK.anything };

  return {
    ...devServerTools(parts, toolCaller, abandoned),
    ...triggerTools(parts, toolCaller),

    list_agents() {
      const { ceiling } = caller();
      const listed = agents.list().flatMap(({ name, label, scripted }) => {
        const agent = agents.get(name);
        const modes = modesWithin(ceiling, agent.info);
        return !scripted && (modes.length || isUnranked(agent)) ? { name, label, modes } : [];
      });
      return { agents: listed, note: 'Not every one may be installed. Starting such a one fails, and says so.' };
    },

    async start_thread({ agent, prompt, title, model, mode: asked, worktree }) {
      if (wasSent(callId)) return receipt(callId);
      if (agents.get(agent).info.scripted) throw new AfterturnError('unknown_agent', 'Choose one from list_agents.');
      const sender = caller();
      const { cwd, ceiling } = sender;
      // If some of the parent's rules would not apply to the child, the child gets a mode that asks the user first.
      const usual = differences(sender, agents.get(agent), { cwd }).unbound.length ? RANK.asks : ceiling;
      const mode = modeForChild(agentIn(parts, cwd, agent), { ceiling, usual, asked }) ?? null;
      requireRoom(parts, sender);
      const isNew = !engine.find(callId);
      const named = title?.trim() || titleFrom({ text: prompt, attachments: [] });
      await calls.createThread({ id: callId, agent, cwd, title: named, model, mode, worktree });
      // An outside client chooses the id, and must not be able to take over an existing thread that way.
      if (!isNew && !parentId) child(callId);
      try {
        await delegate(callId, prompt, 'queue');
      } catch (error) {
        await calls.deleteThread({ threadId: callId });
        throw error;
      }
      return receipt(callId);
    },

    async send_message({ threadId, text, whenBusy = 'queue' }) {
      child(threadId);
      await delegate(threadId, text, whenBusy);
      return receipt(threadId);
    },

    async wait_for_thread({ threadId, seconds = LIMITS.toolWaitSeconds }) {
      const turnId = parentId && engine.state(parentId).turn?.id;
      await untilIdle(parts, child(threadId), seconds * 1000, abandoned);
      const report = reportOn(parts, child(threadId));
      if (report.status === 'running') return receipt(threadId);
      const parent = parentId && engine.state(parentId);
      // A turn that has ended, or is being stopped, never reads the answer.
      if (parent && parent.turn?.id === turnId && !parent.head.stop && !abandoned?.aborted)
        engine.act(parent.head.id, { type: 'childHeard', id: threadId });
      return report;
    },

    read_thread({ threadId, turns = 3 }) {
      return {
        ...reportOn(parts, child(threadId)),
        report: undefined,
        turns: transcriptOf(parts, threadId, turns),
      };
    },

    async stop_thread({ threadId }) {
      child(threadId);
      await calls.stop({ threadId, scope: 'all' });
      return { threadId, status: 'stopped' };
    },
  };
}
