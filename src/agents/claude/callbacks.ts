// What Claude asks of its host and waits for: permission, and the hooks that show what no frame does.
import path from 'node:path';
import { setImmediate as framesDrained } from 'node:timers/promises';
import type { CanUseTool, HookCallback, PermissionResult } from '@anthropic-ai/claude-agent-sdk';
import type { Decided } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';
import { readWhole } from '../common/files.ts';
import { projectOf } from './folder.ts';
import { rememberOwnRules } from './own-rules.ts';
import { editedFile } from './translate/diffs.ts';
import { projectRulesOf, replyTo } from './translate/requests.ts';
import type { Translator } from './translate/translator.ts';

const GONE: PermissionResult = { behavior: 'deny', message: 'The request was withdrawn.' };

/** The SDK calls back at once but queues frames, so each callback first lets those that came before it through. */
export class Callbacks {
  readonly #translator: Translator;
  readonly #context: AgentContext;
  readonly #open = new Map<string, (answer: Decided) => void>();
  /** No prompt may reach the model any more. */
  closing = false;

  constructor(translator: Translator, context: AgentContext) {
    this.#translator = translator;
    this.#context = context;
  }

  answer(requestId: string, answer: Decided): void {
    this.#open.get(requestId)?.(answer);
  }

  readonly canUseTool: CanUseTool = async (tool, input, { signal, ...about }) => {
    await framesDrained();
    if (signal.aborted) return GONE;
    const { requestId } = about;
    const file = editedFile(tool, input);
    const ask = { ...about, tool, input, before: file && readWhole(path.resolve(this.#context.cwd, file)) };
    const answer = await new Promise<Decided | undefined>((resolve) => {
      this.#open.set(requestId, resolve);
      signal.addEventListener('abort', () => resolve(undefined));
      this.#translator.accept({ type: 'host.asked', ask });
    });
    this.#open.delete(requestId);
    if (answer?.decision === 'allow_always') this.#remember(projectRulesOf(ask));
    if (answer) return replyTo(ask, answer);
    this.#translator.accept({ type: 'host.ask_withdrawn', requestId });
    return GONE;
  };

  #remember(rules: string[]): void {
    const { stateFolder, cwd, log } = this.#context;
    try {
      if (rules.length) rememberOwnRules(stateFolder, projectOf(cwd), rules);
    } catch (error) {
      log('an allowed rule was not recorded, so its folder will ask for trust', error);
    }
  }

  readonly #hook: HookCallback = async (input) => {
    await framesDrained();
    if (input.agent_id) return {};
    if (input.hook_event_name === 'Stop' && input.session_crons) {
      this.#translator.accept({ type: 'host.crons_listed', crons: input.session_crons });
    }
    if (input.hook_event_name !== 'UserPromptSubmit') return {};
    this.#translator.accept({ type: 'host.prompted', prompt: input.prompt });
    const { stopped, refused } = this.#translator.prompts;
    if (this.closing || refused) return { decision: 'block', reason: 'The user stopped this.' };
    if (!stopped.length) return {};
    // A hook can refuse a prompt only as a whole.
    const prompts = stopped.map(({ id, prompt }) => `${id}: ${JSON.stringify(prompt)}`).join('\n');
    const additionalContext = `The user has cancelled these schedules. Do not act on their part of this prompt:\n${prompts}`;
    return { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext } };
  };

  readonly hooks = { UserPromptSubmit: [{ hooks: [this.#hook] }], Stop: [{ hooks: [this.#hook] }] };
}
