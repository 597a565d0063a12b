// Handles the calls that Claude makes and waits for: permission requests, MCP servers' questions, and hooks.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { setImmediate as framesDrained } from 'node:timers/promises';
import type {
  CanUseTool,
  ElicitationResult,
  HookCallback,
  OnElicitation,
  PermissionResult,
} from '@anthropic-ai/claude-agent-sdk';
import type { Decided, Keep } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';
import { readWhole } from '../common/files.ts';
import { elicitationOf } from '../common/form.ts';
import { notice } from '../common/notice.ts';
import { withProblem } from '../common/request.ts';
import { realPath } from '../folders.ts';
import { ConfigGuard } from './config-guard.ts';
import { readDurableSchedules } from './durable-schedules.ts';
import { projectOf } from './folder.ts';
import { scheduleRule } from './folder-rules.ts';
import { rememberOwnRules } from './own-rules.ts';
import { editedFile } from './translate/diffs.ts';
import { projectRulesOf, replyTo } from './translate/requests.ts';
import type { Translator } from './translate/translator.ts';

const WITHDRAWN: PermissionResult = { behavior: 'deny', message: 'The request was withdrawn.' };
const CONFIG_BLOCKED =
  "This folder's hooks, servers or permission rules have changed. Claude loads them with your next message, once you trust them.";

function forSessionOnly(reply: PermissionResult): PermissionResult {
  if (reply.behavior !== 'allow') return reply;
  return {
    ...reply,
    updatedPermissions: reply.updatedPermissions?.map((update) => ({ ...update, destination: 'session' })),
  };
}

/** A change of mode does not count, because it becomes the thread's setting. */
const addsUnsavedRule = (reply: PermissionResult) =>
  reply.behavior === 'allow' &&
  !!reply.updatedPermissions?.some(({ type, destination }) => type === 'addRules' && !destination.endsWith('Settings'));

/** The SDK queues frames but runs callbacks immediately, so each callback first waits for the earlier frames. */
export class Callbacks {
  readonly #translator: Translator;
  readonly #context: AgentContext;
  readonly #open = new Map<string, (answer?: Decided) => void>();
  readonly #openForms = new Set<string>();
  readonly config: ConfigGuard;
  /** Once the connection is closing, no prompt may reach the model. */
  closing = false;
  #hasUnsavedRule = false;
  #shellFolder?: string;

  constructor(translator: Translator, context: AgentContext) {
    this.#translator = translator;
    this.#context = context;
    this.config = new ConfigGuard(context);
  }

  /** A resumed Claude has forgotten the rules that it did not save, and its shell is back in the thread's folder. */
  get keep(): Keep | undefined {
    if (this.#hasUnsavedRule) return 'work';
    return this.#shellFolder && realPath(this.#shellFolder) !== realPath(this.#context.cwd) ? 'state' : undefined;
  }

  answer(requestId: string, answer: Decided): void {
    this.#open.get(requestId)?.(answer);
  }

  readonly canUseTool: CanUseTool = async (tool, input, { signal, ...about }) => {
    await framesDrained();
    if (signal.aborted) return WITHDRAWN;
    const { requestId } = about;
    const file = editedFile(tool, input);
    const ask = { ...about, tool, input, before: file && readWhole(path.resolve(this.#context.cwd, file)) };
    const answering = this.#answerTo(requestId, signal);
    this.#translator.accept({ type: 'host.asked', ask });
    const answer = await answering;
    if (answer?.decision === 'allow_always') {
      // Saving a rule makes Claude reload all its settings without calling a hook, so changed settings forbid saving.
      const maySave = this.config.mayReload();
      const reply = maySave ? replyTo(ask, answer) : forSessionOnly(replyTo(ask, answer));
      this.#hasUnsavedRule ||= addsUnsavedRule(reply);
      if (maySave) this.#remember(projectRulesOf(ask));
      return reply;
    }
    if (answer) return replyTo(ask, answer);
    this.#translator.accept({ type: 'host.ask_withdrawn', requestId });
    return WITHDRAWN;
  };

  readonly onElicitation: OnElicitation = async (elicitation, { signal }) => {
    const { emit } = this.#context;
    const { tasks } = this.#translator;
    const form = elicitationOf(elicitation);
    await framesDrained();
    for (let { request } = form; !signal.aborted; ) {
      const id = randomUUID();
      this.#openForms.add(id);
      emit({ type: 'request.opened', request: { ...request, id, carriesNote: 'never' } });
      const answer = await this.#answerTo(id, signal);
      this.#openForms.delete(id);
      if (answer) {
        const result = form.reply(answer);
        if (typeof result !== 'string') return result as ElicitationResult;
        request = withProblem(form, result, answer);
      } else {
        emit({ type: 'request.withdrawn', id });
        // Claude does not say who made the tool call. If a subagent still runs, it may need the form, so ask again.
        if (!tasks.runningIds.some((taskId) => tasks.isSubagent(taskId))) break;
      }
    }
    return { action: 'cancel' };
  };

  /** The end of a turn closes every request that has no task, which includes the open forms. */
  turnEnded(): void {
    for (const id of this.#openForms) this.#open.get(id)?.();
  }

  #answerTo(requestId: string, signal: AbortSignal): Promise<Decided | undefined> {
    return new Promise<Decided | undefined>((resolve) => {
      this.#open.set(requestId, resolve);
      signal.addEventListener('abort', () => resolve(undefined));
    }).finally(() => this.#open.delete(requestId));
  }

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
    this.#shellFolder = input.cwd;
    if (input.hook_event_name === 'Stop' && input.session_crons) {
      const durable = readDurableSchedules(this.#context.cwd, input.session_id);
      this.#remember(
        (durable ?? []).flatMap(({ isOwn, schedule, prompt }) => (isOwn ? scheduleRule(schedule, prompt) : [])),
      );
      this.#translator.accept({ type: 'host.crons_listed', crons: input.session_crons, durable });
    }
    if (input.hook_event_name !== 'UserPromptSubmit') return {};
    this.#translator.accept({ type: 'host.prompted', prompt: input.prompt });
    const { stopped, refused } = this.#translator.prompts;
    if (this.closing || refused) return { decision: 'block', reason: 'The user stopped this.' };
    if (!stopped.length) return {};
    // A hook can only block a whole prompt, so the model is told which parts to ignore.
    const prompts = stopped.map(({ id, prompt }) => `${id}: ${JSON.stringify(prompt)}`).join('\n');
    const additionalContext = `The user has cancelled these schedules. Do not act on their part of this prompt:\n${prompts}`;
    return { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext } };
  };

  readonly #configChanged: HookCallback = async () => {
    const wasWarned = this.config.hasBlockedReload;
    if (this.config.mayReload()) return {};
    if (!wasWarned && !this.#translator.quiet) this.#context.emit(notice(randomUUID(), 'warning', CONFIG_BLOCKED));
    return { decision: 'block', reason: CONFIG_BLOCKED };
  };

  readonly hooks = { ConfigChange: this.#configChanged, UserPromptSubmit: this.#hook, Stop: this.#hook };
}
